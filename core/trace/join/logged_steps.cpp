#include "core/trace/join/logged_steps.hpp"

#include <algorithm>

#include "core/base/bytes.hpp"
#include "core/trace/validate.hpp"

namespace a2av {
namespace {

class StepReader {
 public:
  StepReader(const LoggedTimeline& timeline, Rank ranks, const LoggedBlock& first)
      : timeline_(timeline), ranks_(ranks) {
    found.from_start = first.number == 1;
    // It takes up the time before.
    found.steps.push_back(
        {{.exit_ns = static_cast<std::int64_t>(static_cast<double>(first.begin_ns) * timeline.clock_rate)}});
  }

  void read(const LoggedBlock& block) {
    auto exit_ns = static_cast<double>(block.begin_ns);
    for (ByteReader reader(block.bytes); !reader.done();) {
      LoggedStep logged{{step_kind_of(reader.below(step_codes))}};
      const Id site = reader.below(timeline_.sites.size() + 1);
      logged.step.kind.continues = site == 0;
      logged.step.site = site == 0 ? found.steps.back().step.site : timeline_.sites[site - 1];
      const double computing_ns = static_cast<double>(reader.varint()) * timeline_.nanoseconds_per_tick;
      exit_ns += computing_ns + static_cast<double>(reader.varint()) * timeline_.nanoseconds_per_tick;
      if (exit_ns >= static_cast<double>(max_time_ns) / 4) fail("a time is out of range");
      logged.step.computing_ns = static_cast<std::int64_t>(computing_ns);
      logged.step.exit_ns = static_cast<std::int64_t>(exit_ns * timeline_.clock_rate);
      read_fields(reader, logged);
      if (logged.step.kind.starts) started_.push_back(next());
      found.steps.push_back(logged);
    }
  }

  LoggedSteps found;

 private:
  [[nodiscard]] Id next() const { return static_cast<Id>(found.steps.size()); }

  void read_message(ByteReader& reader, std::vector<LoggedMessage>& list, Id step) const {
    list.push_back({reader.below(ranks_), static_cast<std::uint32_t>(reader.fixed(4)), step});
  }

  void read_fields(ByteReader& reader, LoggedStep& logged) {
    Step& step = logged.step;
    switch (step.kind.action) {
      case Action::send:
        read_message(reader, found.sent, next());
        step.bytes = reader.varint();
        break;
      case Action::receive:
        if (!step.kind.starts) read_message(reader, found.received, next());
        break;
      case Action::collective:
        step.subject = timeline_.groups[reader.below(timeline_.groups.size())];
        logged.lineage = static_cast<std::uint32_t>(reader.fixed(4));
        logged.sequence = static_cast<std::uint32_t>(reader.varint());
        step.function = static_cast<RestFunction>(reader.below(rest_functions));
        if (step.kind.described) step.bytes = reader.varint();
        break;
      case Action::call:
        step.subject = timeline_.channels[reader.below(timeline_.channels.size())];
        logged.sequence = static_cast<std::uint32_t>(reader.varint());
        break;
      case Action::wait: {
        const std::uint64_t back = reader.varint();
        step.subject = back > 0 && back <= started_.size() ? started_[started_.size() - back] : no_id;
        if (step.kind.described) read_message(reader, found.received, step.subject);
        break;
      }
      case Action::poll: step.bytes = step.kind.described ? reader.below(no_id) : 0; break;
      case Action::pause: break;
      default: fail("a step is of an unknown kind");
    }
  }

  const LoggedTimeline& timeline_;
  Rank ranks_;
  std::vector<Id> started_;
};

}  // namespace

LoggedSteps logged_steps(const LoggedTimeline& timeline, Rank ranks, std::int64_t begin_ns,
                         std::int64_t end_ns) {
  auto block = std::ranges::lower_bound(timeline.blocks, begin_ns, {}, &LoggedBlock::end_ns);
  if (block == timeline.blocks.end()) return {};
  StepReader reader(timeline, ranks, *block);
  for (std::uint64_t number = block->number;
       block != timeline.blocks.end() && block->begin_ns <= end_ns && block->number == number++; ++block)
    reader.read(*block);
  for (auto* messages : {&reader.found.sent, &reader.found.received})
    std::ranges::stable_sort(*messages, {}, &LoggedMessage::partner);
  return std::move(reader.found);
}

}  // namespace a2av
