#include "report/text/site_text.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace a2av {
namespace {

std::string_view last_part(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace

std::string frame_text(const Frame& frame) {
  // A C++ name is cut before its parameters, which can run to several lines.
  std::string_view function = frame.function;
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  if (const std::size_t at = function.substr(0, function.find(')') + 3).find(anonymous);
      at != std::string_view::npos) {
    function.remove_prefix(at + anonymous.size());
  }
  function = function.substr(0, function.find('('));
  if (!frame.file.empty())
    return std::string(trim(fmt::format("{} ({}:{})", function, last_part(frame.file), frame.line)));
  if (!function.empty()) return fmt::format("{} ({})", function, last_part(frame.module));
  return fmt::format("{}+{:#x}", last_part(frame.module), frame.address);
}

std::string site_text(const Site& site, std::size_t depth) {
  std::vector<std::string> frames;
  for (const Frame& frame : std::span(site).first(std::min(depth, site.size())))
    frames.push_back(frame_text(frame));
  return join(frames, " < ");
}

}  // namespace a2av
