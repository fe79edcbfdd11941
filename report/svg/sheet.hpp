#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/svg/colours.hpp"

namespace a2av::figures {

/// As the content of an element or attribute.
std::string xml_text(std::string_view text);
/// In Helvetica at 12 px, or a little more.
double text_width(std::string_view text);
double widest_text(std::span<const std::string> texts);
/// Cut in the middle, since names often differ only at their ends.
std::string shortened(const std::string& text, double room);

struct Point {
  double x = 0;
  double y = 0;
};

struct Box {
  Point from;
  Point to;
};

struct Swatch {
  std::string label;
  Colour colour;
};

/// An SVG drawing that grows downwards.
class Sheet {
 public:
  explicit Sheet(double its_width) : width(its_width) {}

  double width;
  /// Where the next part goes.
  double top = 0;
  /// Where each row of a figure's table is drawn: the corners of its bar, or the ends of its line.
  std::vector<Box> marks;

  /// `y` is the middle of the line.
  void text(Point at, std::string_view text, Colour fill, std::string_view anchor = "start",
            std::string_view more = "");
  void box(const Box& box, Colour fill, std::string_view more = "") { boxes({&box, 1}, fill, more); }
  void boxes(std::span<const Box> all, Colour fill, std::string_view more = "");
  void dot(Point at, double radius, Colour fill);
  void line(std::span<const Point> points, Colour stroke, double thickness = 1);
  void area(std::span<const Point> points, Colour fill, double opacity = 1);

  // These go at `top`, in as many lines as they need, and move it down.
  void paragraph(std::string_view text, double size = 12);
  void legend(std::span<const Swatch> swatches);

  /// As a file, with a margin.
  [[nodiscard]] std::string svg(std::string_view title) const;
  /// As a part of a page.
  [[nodiscard]] std::string svg() const;

 private:
  std::string shapes_;
};

}  // namespace a2av::figures
