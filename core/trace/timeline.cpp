#include "core/trace/timeline.hpp"

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <utility>

#include "core/base/bytes.hpp"
#include "core/base/machine.hpp"
#include "core/trace/validate.hpp"

namespace a2av {
namespace {

constexpr int computing_unit_bits = 6;
constexpr int duration_unit_bits = 10;

/// Keeps a third of the bits of a number of nanoseconds, and at least 3.
std::uint64_t rounded(std::int64_t time_ns, int unit_bits) {
  const auto value = static_cast<std::uint64_t>(std::max<std::int64_t>(time_ns, 0));
  const auto width = static_cast<int>(std::bit_width(value));
  const int dropped = std::max(unit_bits, width - std::max(3, width / 3));
  return (value + (std::uint64_t{1} << (dropped - 1))) >> dropped << (dropped - unit_bits);
}

/// What a step's numbers are told apart from, so that a loop's steps encode alike.
struct Expected {
  std::unordered_map<std::uint64_t, Id> messages;  ///< so far, by partner and direction
  Id call = 0;

  Id next_message(const Step& step) {
    return messages[2 * std::uint64_t{step.subject} + (step.kind.action == Action::send ? 0 : 1)]++;
  }
};

std::uint64_t difference(Id value, Id expected) {
  return zigzag(static_cast<std::int32_t>(value - expected));
}
Id sum_with(std::uint64_t difference, Id expected) {
  return expected + static_cast<Id>(unzigzag(difference));
}

}  // namespace

double Timeline::share_of_run() const {
  std::int64_t kept_ns = 0;
  for (const Excerpt& excerpt : excerpts) kept_ns += excerpt.end_ns - excerpt.begin_ns;
  return static_cast<double>(kept_ns) / static_cast<double>(run_ns);
}

double Timeline::weight_of(const Excerpt& excerpt) const {
  if (&excerpt == excerpts.data()) return 1;
  return static_cast<double>(run_ns - excerpts[0].end_ns) / static_cast<double>(excerpts.size() - 1) /
         static_cast<double>(excerpt.end_ns - excerpt.begin_ns);
}

std::string encode_steps(std::span<const Step> steps) {
  ByteWriter fields;
  ByteWriter computing;
  ByteWriter durations;
  Expected expected;
  std::int64_t exit_ns = 0;
  for (Id index = 0; const Step& step : steps) {
    const Action action = step.kind.action;
    fields.varint(code_of(step.kind));
    fields.varint(step.kind.continues ? 0 : std::uint64_t{step.site + 1} + 1);
    if (step.is_message() || action == Action::collective) {
      fields.varint(step.subject);
      fields.varint(step.bytes);
      fields.varint(step.is_message() ? difference(step.number, expected.next_message(step)) : step.number);
    }
    if (action == Action::collective) fields.varint(static_cast<std::uint64_t>(step.function));
    if (action == Action::call)
      fields.varint(difference(step.subject, std::exchange(expected.call, step.subject)));
    if (action == Action::wait) fields.varint(index - step.subject);
    if (action == Action::poll && step.kind.described) fields.varint(step.bytes);
    // A duration takes up what rounding has lost, so that exits do not drift.
    const std::uint64_t work = rounded(step.computing_ns, computing_unit_bits);
    exit_ns += static_cast<std::int64_t>(work << computing_unit_bits);
    const std::uint64_t duration = rounded(step.exit_ns - exit_ns, duration_unit_bits);
    exit_ns += static_cast<std::int64_t>(duration << duration_unit_bits);
    computing.varint(work);
    durations.varint(duration);
    ++index;
  }
  ByteWriter all;
  all.varint(steps.size());
  for (const ByteWriter* column : {&fields, &computing, &durations}) all.text(column->bytes());
  return all.take();
}

std::vector<Step> decode_steps(std::string_view bytes) {
  ByteReader all(bytes);
  const std::uint32_t count = all.length();
  require_memory(static_cast<double>(count) * sizeof(Step), "the timeline");
  std::vector<Step> steps(count);
  ByteReader fields(all.text());
  ByteReader computing(all.text());
  ByteReader durations(all.text());
  Expected expected;
  std::int64_t exit_ns = 0;
  const auto pass = [&](ByteReader& column, int unit_bits) {
    const std::uint64_t units = column.varint();
    if (units >= static_cast<std::uint64_t>(max_time_ns - exit_ns) >> unit_bits)
      fail("a time is out of range");
    exit_ns += static_cast<std::int64_t>(units << unit_bits);
    return static_cast<std::int64_t>(units << unit_bits);
  };
  for (Id index = 0; Step & step : steps) {
    step.kind = step_kind_of(fields.below(step_codes));
    const Action action = step.kind.action;
    if (static_cast<std::uint8_t>(action) >= actions) fail("a step is of an unknown kind");
    const Id site = fields.below(no_id);
    step.kind.continues = site == 0 && index > 0;
    step.site = step.kind.continues ? steps[index - 1].site : std::max<Id>(site, 1) - 2;
    if (action == Action::poll && step.kind.described) step.bytes = fields.below(no_id);
    if (step.is_message() || action == Action::collective) {
      step.subject = fields.below(no_id);
      step.bytes = fields.varint();
      step.number = step.is_message() ? sum_with(fields.varint(), expected.next_message(step))
                                      : fields.below(max_ranks);
    }
    if (action == Action::collective) step.function = static_cast<RestFunction>(fields.below(rest_functions));
    if (action == Action::call) step.subject = expected.call = sum_with(fields.varint(), expected.call);
    if (action == Action::wait) {
      step.subject = index - fields.below(std::uint64_t{index} + 1);
      if (!steps[step.subject].is_joint() || !steps[step.subject].kind.starts) fail("a wait is for no start");
    }
    step.computing_ns = pass(computing, computing_unit_bits);
    pass(durations, duration_unit_bits);
    step.exit_ns = exit_ns;
    ++index;
  }
  return steps;
}

void change_steps(Timeline& timeline, void (*change)(Step&)) {
  for (Excerpt& excerpt : timeline.excerpts) {
    for (std::string& bytes : excerpt.steps) {
      std::vector<Step> steps = decode_steps(bytes);
      std::ranges::for_each(steps, change);
      bytes = encode_steps(steps);
    }
  }
}

}  // namespace a2av
