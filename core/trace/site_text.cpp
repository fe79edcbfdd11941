#include "core/trace/site_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/base/text.hpp"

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

std::vector<std::string> distinct_site_texts(std::span<const Site> sites) {
  const auto same_text = [](const Frame& a, const Frame& b) { return frame_text(a) == frame_text(b); };
  const auto same_place = [](const Frame& a, const Frame& b) {
    return a.module == b.module && a.address == b.address;
  };
  std::vector<std::string> texts;
  for (const Site& site : sites) {
    // By depth: whether it takes the frame's address too.
    std::map<std::size_t, bool> needed{{0, false}, {1, false}};
    for (const Site& other : sites) {
      auto parting = std::ranges::mismatch(site, other, same_text).in1;
      const bool by_address = parting == site.end();
      if (by_address) parting = std::ranges::mismatch(site, other, same_place).in1;
      needed[static_cast<std::size_t>(parting - site.begin())] |= by_address;
    }
    std::vector<std::string> frames;
    for (const auto& [depth, with_address] : needed) {
      if (depth >= site.size()) break;
      if (depth > 0 && !needed.contains(depth - 1)) frames.emplace_back("…");
      frames.push_back(frame_text(site[depth]) +
                       (with_address ? fmt::format(" at {:#x}", site[depth].address) : ""));
    }
    texts.push_back(join(frames, " < "));
  }
  return texts;
}

Site named_part(const Site& site) {
  const auto named = std::ranges::find_if(site, [](const Frame& frame) { return !frame.function.empty(); });
  const bool in_same_module = named != site.end() && named->module == site[0].module;
  return {in_same_module ? named : site.begin(), site.end()};
}

std::vector<std::string> step_site_texts(const Trace& trace, std::size_t depth) {
  std::vector<std::string> texts;
  for (const StepSite& each : trace.timings.timeline.value().sites)
    texts.push_back(each.site == no_id ? "" : site_text(named_part(trace.sites[each.site]), depth));
  return texts;
}

std::string site_text(const Site& site, std::size_t depth) {
  std::vector<std::string> frames;
  for (const Frame& frame : std::span(site).first(std::min(depth, site.size())))
    frames.push_back(frame_text(frame));
  return join(frames, " < ");
}

}  // namespace a2av
