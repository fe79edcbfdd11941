#include "replay/rest/rest_plan.hpp"

#include <algorithm>
#include <cmath>

#include "base/bytes.hpp"

namespace a2av::replay {
namespace {

/// Past these, time grows with the bytes alone.
constexpr double most_message_bytes = 8 << 20;
constexpr double most_gathered_bytes = 1 << 30;

enum class PlanEntry : std::uint8_t { send, receive, collective };

}  // namespace

std::vector<StepTerms> terms_of(const Rest& rest, std::span<const RestStep> steps) {
  std::vector<StepTerms> terms;
  for (const RestStep& step : steps) {
    double factor = 1;
    for (const Cell& cell : step.cells)
      factor = std::max(factor, static_cast<double>(cell.bytes) / most_message_bytes);
    for (const RestCollective& part : step.parts) {
      const double block = static_cast<double>(part.bytes) / static_cast<double>(part.calls);
      const double blocks =
          has_block_per_rank(step.function) ? static_cast<double>(rest.groups[part.group].size()) : 1;
      factor = std::max({factor, block / most_message_bytes, blocks * block / most_gathered_bytes});
    }
    terms.push_back({step.function, step.split, step.weight, factor, step.on_device});
  }
  return terms;
}

std::vector<std::string> rest_plans(const Rest& rest, std::span<const RestStep> steps,
                                    std::span<const ProcessId> process_of_rank) {
  std::vector<ByteWriter> writers(process_of_rank.size());
  const std::vector<StepTerms> terms = terms_of(rest, steps);
  for (Id id = 0; id < steps.size(); ++id) {
    const auto put = [&](Rank rank, PlanEntry entry, Bytes bytes, auto... numbers) {
      ByteWriter& writer = writers[number_of(process_of_rank[rank])];
      writer.varint(id);
      writer.varint(static_cast<std::uint64_t>(entry));
      writer.varint(static_cast<std::uint64_t>(std::round(static_cast<double>(bytes) / terms[id].shrunk_by)));
      (writer.varint(numbers), ...);
    };
    for (const auto& [src, dst, bytes] : steps[id].cells) {
      put(src, PlanEntry::send, bytes, number_of(process_of_rank[dst]));
      put(dst, PlanEntry::receive, bytes, number_of(process_of_rank[src]));
    }
    for (const auto& [function, group, root, calls, bytes, on_device] : steps[id].parts) {
      for (Rank position = 0; const Rank rank : rest.groups[group])
        put(rank, PlanEntry::collective, bytes / calls, group, position++, root, calls);
    }
  }
  std::vector<std::string> plans;
  for (ByteWriter& writer : writers) plans.push_back(writer.take());
  return plans;
}

RestPlan decode_rest_plan(std::string_view bytes, std::span<const StepTerms> terms) {
  RestPlan plan{{}, std::vector<OwnStep>(terms.size())};
  for (const StepTerms& step : terms) {
    if (!is_message(step.function))
      plan.seats.resize(std::max<std::size_t>(plan.seats.size(), step.split + 1));
  }
  for (ByteReader reader(bytes); !reader.done();) {
    const Id id = reader.below(terms.size());
    OwnStep& step = plan.steps[id];
    const auto entry = static_cast<PlanEntry>(reader.varint());
    const auto size = static_cast<int>(reader.varint());
    if (entry != PlanEntry::collective) {
      (entry == PlanEntry::send ? step.sends : step.receives)
          .push_back({ProcessId{reader.below(max_ranks)}, size});
      continue;
    }
    plan.seats[terms[id].split] = {reader.below(no_id), reader.below(max_ranks)};
    step.block = size;
    step.root = static_cast<int>(reader.varint());
    step.calls = reader.varint();
  }
  return plan;
}

}  // namespace a2av::replay
