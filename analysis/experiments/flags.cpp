#include "analysis/experiments/flags.hpp"

#include <algorithm>

#include "core/base/units.hpp"
#include "core/placement/policies/policies.hpp"

namespace a2av {
namespace {

template <class Parse>
auto list_of(Parse parse) {
  return [parse](std::string_view text) {
    const std::string lower = lowercase(text);
    const auto items = words(lower, ", ");
    if (items.empty()) fail("the list is empty");
    std::vector<decltype(parse(text))> values;
    for (const std::string_view item : items) {
      if (std::ranges::count(items, item) > 1) fail("{} is there twice", excerpt(item));
      values.push_back(parse(item));
    }
    return values;
  };
}

/// Files keep their letter case and their blanks.
std::vector<std::string> parse_placements(std::string_view text) {
  std::vector<std::string> names;
  for (const std::string_view item : words(text, ",")) {
    names.push_back(placement_name(item));
    if (std::ranges::count(names, names.back()) > 1) fail("{} is there twice", excerpt(item));
  }
  if (names.empty()) fail("the list is empty");
  return names;
}

}  // namespace

Id parse_exchange(std::string_view name) {
  return static_cast<Id>(&row_named(exchange::catalogue(), name) - exchange::catalogue().data());
}

DesignOptions design_options(const Arguments& arguments) {
  DesignOptions design;
  design.exchanges = arguments.get("exchange", list_of(parse_exchange)).value_or(design.exchanges);
  design.placements = arguments.get("placement", parse_placements).value_or(design.placements);
  design.arrivals = arguments.get("arrival", list_of(parse_arrival)).value_or(design.arrivals);
  design.buffers = arguments.get("buffers", list_of(one_of(buffer_names))).value_or(design.buffers);
  design.explain = arguments.has("explain");
  design.fabric = fabric_source(arguments);
  design.seed = arguments.get("seed", parse_count).value_or(1);
  return design;
}

OutputOptions output_options(const Arguments& arguments, std::span<const std::string> words) {
  return {shell_line(words), arguments.text("output").value_or(""), arguments.text("label").value_or(""),
          arguments.has("force")};
}

}  // namespace a2av
