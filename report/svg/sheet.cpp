#include "report/svg/sheet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"

namespace a2av::figures {
namespace {

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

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

double text_width(std::string_view text) {
  const auto is_one_of = [](char letter, std::string_view letters) {
    return letters.find(letter) != letters.npos;
  };
  double width = 0;
  for (const char letter : text) {
    // The first byte of a character in UTF-8 tells how far from ASCII it is.
    const auto byte = static_cast<unsigned char>(letter);
    if (is_one_of(letter, " ijlftrI.,:;'()-/")) {
      width += 3.8;
    } else if (is_one_of(letter, "mwMW%@") || byte >= 0xe0) {
      width += 11;
    } else if (!continues_character(letter)) {
      width += std::isupper(byte) != 0 ? 8.6 : 6.8;
    }
  }
  return width;
}

double widest_text(std::span<const std::string> texts) {
  double widest = 0;
  for (const std::string& text : texts) widest = std::max(widest, text_width(text));
  return widest;
}

std::string shortened(const std::string& text, double room) {
  std::string shorter = text;
  for (std::size_t half = std::min<std::size_t>(text.size() / 2, 150); half > 0 && text_width(shorter) > room;
       --half) {
    std::size_t head = half;
    std::size_t tail = text.size() - half;
    while (head > 0 && continues_character(text[head])) --head;
    while (continues_character(text[tail])) ++tail;
    shorter = text.substr(0, head) + "…" + text.substr(tail);
  }
  return shorter;
}

void Sheet::text(Point at, std::string_view text, Colour fill, std::string_view anchor,
                 std::string_view more) {
  shapes_ += fmt::format("<text x='{:.1f}' y='{:.1f}' fill='{}' text-anchor='{}' {}>{}</text>\n", at.x,
                         at.y + 4, fill.light, anchor, more, xml_text(text));
}

void Sheet::boxes(std::span<const Box> all, Colour fill, std::string_view more) {
  std::string path;
  for (const auto& [from, to] : all)
    path += fmt::format("M{0:.5g} {1:.4g}H{2:.5g}V{3:.4g}H{0:.5g}z", from.x, from.y, to.x, to.y);
  shapes_ += fmt::format("<path d='{}' fill='{}' {}/>\n", path, fill.light, more);
}

void Sheet::dot(Point at, double radius, Colour fill) {
  shapes_ +=
      fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='{:.1f}' fill='{}'/>\n", at.x, at.y, radius, fill.light);
}

void Sheet::line(std::span<const Point> points, Colour stroke, double thickness) {
  shapes_ += fmt::format("<polyline points='{}' fill='none' stroke='{}' stroke-width='{:.2f}'/>\n",
                         points_text(points), stroke.light, thickness);
}

void Sheet::area(std::span<const Point> points, Colour fill, double opacity) {
  shapes_ += fmt::format("<polygon points='{}' fill='{}' opacity='{}'/>\n", points_text(points), fill.light,
                         opacity);
}

void Sheet::paragraph(std::string_view text, double size) {
  std::vector<std::string> lines;
  for (const std::string_view word : words(text)) {
    if (lines.empty() ||
        (text_width(lines.back()) + text_width(word)) * (size > 12 ? size / 10.5 : 1) + 4 > width) {
      lines.emplace_back(word);
    } else {
      lines.back().append(" ").append(word);
    }
  }
  for (const std::string& each : lines) {
    this->text({0, top + size / 2}, each, size > 12 ? ink : soft_ink, "start",
               size > 12 ? fmt::format("font-size='{}' font-weight='bold'", size) : "");
    top += 1.4 * size;
  }
}

void Sheet::legend(std::span<const Swatch> swatches) {
  double x = 0;
  for (const auto& [label, colour] : swatches) {
    if (x > 0 && x + 15 + text_width(label) > width) {
      x = 0;
      top += 18;
    }
    shapes_ += fmt::format("<rect x='{:.1f}' y='{:.1f}' width='10' height='10' rx='2' fill='{}'/>\n", x,
                           top + 3, colour.light);
    text({x + 15, top + 8}, shortened(label, width - 15), soft_ink);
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
      width + 32, top + 32, ink.light, xml_text(title), shapes_);
}

std::string Sheet::svg() const {
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {:.0f} {:.0f}' aria-hidden='true' "
      "font-family='Arial, Helvetica, sans-serif'>{}</svg>",
      width, top, shapes_);
}

}  // namespace a2av::figures
