#include "report/svg/sheet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace a2av::figures {
namespace {

std::string points_text(std::span<const Point> points) {
  std::string text;
  for (const auto& [x, y] : points) text += fmt::format("{:.1f},{:.1f} ", x, y);
  return text;
}

}  // namespace

std::string xml_text(std::string_view text) {
  std::string escaped;
  // Anything but printable ASCII or valid UTF-8 would make the whole file unreadable as XML.
  for (const char c : valid_utf8(printable(text))) {
    escaped += c == '<' || c == '>' || c == '&' || c == '"' ? fmt::format("&#{};", static_cast<int>(c))
                                                            : std::string(1, c);
  }
  return escaped;
}

double text_width(std::string_view text) { return 6.6 * static_cast<double>(text.size()); }

double widest_text(std::span<const std::string> texts) {
  double widest = 0;
  for (const std::string& text : texts) widest = std::max(widest, text_width(text));
  return widest;
}

std::string shortened(const std::string& text, double room) {
  if (text_width(text) <= room) return text;
  const auto half = static_cast<std::size_t>(std::max(1.0, room / text_width("..") - 1));
  return text.substr(0, half) + "…" + text.substr(text.size() - half);
}

void Sheet::text(Point at, std::string_view text, std::string_view anchor, std::string_view more) {
  shapes_ += fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\" {}>{}</text>\n", at.x, at.y + 4,
                         anchor, more, xml_text(text));
}

void Sheet::box(Point from, Point to, std::string_view fill, std::string_view more) {
  shapes_ +=
      fmt::format("<rect x=\"{:.2f}\" y=\"{:.2f}\" width=\"{:.2f}\" height=\"{:.2f}\" fill=\"{}\" {}/>\n",
                  std::min(from.x, to.x), std::min(from.y, to.y), std::abs(to.x - from.x),
                  std::abs(to.y - from.y), fill, more);
}

void Sheet::dot(Point at, double radius, std::string_view fill) {
  shapes_ += fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"{:.1f}\" fill=\"{}\"/>\n", at.x, at.y,
                         radius, fill);
}

void Sheet::line(std::span<const Point> points, std::string_view stroke, double width) {
  shapes_ += fmt::format("<polyline points=\"{}\" fill=\"none\" stroke=\"{}\" stroke-width=\"{:.2f}\"/>\n",
                         points_text(points), stroke, width);
}

void Sheet::area(std::span<const Point> points, std::string_view fill, double opacity) {
  shapes_ += fmt::format("<polygon points=\"{}\" fill=\"{}\" opacity=\"{}\"/>\n", points_text(points), fill,
                         opacity);
}

void Sheet::paragraph(std::string_view text, double size) {
  std::vector<std::string> lines;
  for (const std::string_view word : words(text)) {
    if (lines.empty() ||
        (text_width(lines.back()) + text_width(word)) * (size > 12 ? size / 10 : 1) > sheet_width) {
      lines.emplace_back(word);
    } else {
      lines.back().append(" ").append(word);
    }
  }
  for (const std::string& each : lines) {
    this->text({0, top + size / 2}, each, "start",
               size > 12 ? fmt::format(R"(font-size="{}" font-weight="bold")", size)
                         : fmt::format(R"(fill="{}")", soft_ink));
    top += 1.4 * size;
  }
}

void Sheet::legend(std::span<const Swatch> swatches) {
  double x = 0;
  for (const auto& [label, colour] : swatches) {
    if (x > 0 && x + 15 + text_width(label) > sheet_width) {
      x = 0;
      top += 18;
    }
    box({x, top + 3}, {x + 10, top + 13}, colour);
    text({x + 15, top + 8}, shortened(label, sheet_width - 15));
    x += 29 + text_width(label);
  }
  top += swatches.empty() ? 0 : 24;
}

std::string Sheet::svg(std::string_view title) const {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" viewBox="-16 -16 {0:.0f} {1:.0f}" )"
      R"(font-family="Helvetica, Arial, sans-serif" font-size="12" fill="{2}">)"
      "\n<title>{3}</title>\n"
      R"(<rect x="-16" y="-16" width="100%" height="100%" fill="#fff"/>)"
      "\n{4}</svg>\n",
      sheet_width + 32, top + 32, ink, xml_text(title), shapes_);
}

}  // namespace a2av::figures
