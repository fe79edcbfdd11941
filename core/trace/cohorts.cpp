#include "core/trace/cohorts.hpp"

#include <array>
#include <bit>
#include <map>

namespace a2av {
namespace {

/// Sizes of one class are within a factor of 1.5.
Id size_class(Bytes bytes) {
  const auto width = static_cast<Id>(std::bit_width(bytes));
  return 2 * width + (width < 2 ? 0 : static_cast<Id>(bytes >> (width - 2) & 1));
}

}  // namespace

Cohorts cohorts_of(const Trace& trace, std::span<const CallKind> kinds) {
  std::map<std::array<Id, 6>, Id> numbers;
  std::vector<const Id*> found;
  for (const CallKind& kind : kinds) {
    const Pattern& pattern = trace.patterns[kind.pattern];
    found.push_back(
        &numbers[{pattern.point, pattern.group, form_code(kind.form), kind.first_side,
                  size_class(pattern.cells.bytes()), static_cast<Id>(std::bit_width(pattern.cells.size()))}]);
  }
  Cohorts cohorts;
  for (auto& [key, number] : numbers) number = cohorts.count++;
  for (const Id* number : found) cohorts.of_kind.push_back(*number);
  return cohorts;
}

}  // namespace a2av
