#pragma once

#include <span>
#include <string>
#include <vector>

namespace a2av::figures {

inline constexpr double sheet_width = 720;
inline constexpr std::string_view ink = "#1c2027";
inline constexpr std::string_view soft_ink = "#5c636e";
inline constexpr std::string_view rule_ink = "#dedcd5";

/// As the content of an element or attribute.
std::string xml_text(std::string_view text);
/// At 12 px, a little more than most fonts need.
double text_width(std::string_view text);
double widest_text(std::span<const std::string> texts);
/// Cut in the middle, since names often differ only at their ends.
std::string shortened(const std::string& text, double room);

struct Point {
  double x = 0;
  double y = 0;
};

struct Swatch {
  std::string label;
  std::string_view colour;
};

/// An SVG drawing that grows downwards.
class Sheet {
 public:
  /// Where the next part goes.
  double top = 0;

  /// `y` is the middle of the line.
  void text(Point at, std::string_view text, std::string_view anchor = "start", std::string_view more = "");
  void box(Point from, Point to, std::string_view fill, std::string_view more = "");
  void dot(Point at, double radius, std::string_view fill);
  void line(std::span<const Point> points, std::string_view stroke, double width = 1);
  void area(std::span<const Point> points, std::string_view fill, double opacity = 1);

  // These go at `top`, in as many lines as they need, and move it down.
  void paragraph(std::string_view text, double size = 12);
  void legend(std::span<const Swatch> swatches);

  [[nodiscard]] std::string svg(std::string_view title) const;

 private:
  std::string shapes_;
};

}  // namespace a2av::figures
