#include "core/trace/rest_steps.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "core/trace/trace.hpp"

namespace a2av {
namespace {

/// A step takes the sizes that have at least this part of the largest count that is left.
constexpr std::uint64_t least_part_of_most = 4;
/// Messages beyond a step's weight are folded into it, if they are at most this part of it.
constexpr std::uint64_t folded_part = 16;

/// Each pair's largest size with at least `least` messages left.
std::vector<RestMessages*> fronts_of(std::vector<RestMessages>& left, std::uint64_t least) {
  std::vector<RestMessages*> fronts;
  for (RestMessages& entry : left) {
    if (entry.messages >= least &&
        (fronts.empty() || fronts.back()->src != entry.src || fronts.back()->dst != entry.dst))
      fronts.push_back(&entry);
  }
  return fronts;
}

/// Each group gets the first split in which all its ranks are free.
std::vector<Id> splits_of(const std::vector<Group>& groups, Rank ranks) {
  std::vector<std::vector<bool>> taken;
  std::vector<Id> splits;
  for (const Group& group : groups) {
    auto split = std::ranges::find_if(taken, [&](const std::vector<bool>& own) {
      return std::ranges::none_of(group, [&](Rank rank) { return own[rank]; });
    });
    if (split == taken.end()) split = taken.emplace(split, ranks);
    for (const Rank rank : group) (*split)[rank] = true;
    splits.push_back(static_cast<Id>(split - taken.begin()));
  }
  return splits;
}

}  // namespace

Bytes RestStep::mean_bytes() const {
  Bytes sum = bytes_of(cells);
  for (const RestCollective& part : parts) sum += part.bytes / part.calls;
  return sum / (cells.size() + parts.size());
}

std::vector<RestStep> message_steps(const Rest& rest, RestFunction function) {
  std::vector<RestMessages> left;
  std::ranges::copy_if(rest.messages, std::back_inserter(left),
                       [&](const RestMessages& each) { return each.function == function; });
  std::vector<RestStep> steps;
  std::vector<Cell> left_over;
  while (!left.empty()) {
    const std::uint64_t most = std::ranges::max(left, {}, &RestMessages::messages).messages;
    const std::vector<RestMessages*> fronts = fronts_of(left, (most - 1) / least_part_of_most + 1);
    RestStep& step = steps.emplace_back(
        RestStep{function, std::ranges::min(fronts, {}, &RestMessages::messages)->messages});
    for (RestMessages* entry : fronts) {
      const bool is_last = entry->messages - step.weight <= step.weight / folded_part;
      const Bytes size = entry->bytes / (is_last ? step.weight : entry->messages);
      step.cells.push_back({entry->src, entry->dst, size});
      step.on_device |= entry->on_device;
      entry->bytes -= size * step.weight;
      entry->messages = is_last ? 0 : entry->messages - step.weight;
      if (is_last) left_over.push_back({entry->src, entry->dst, entry->bytes});
    }
    std::erase_if(left, [](const RestMessages& entry) { return entry.messages == 0; });
  }
  normalise(left_over);
  if (!left_over.empty()) steps.push_back({function, 1, std::move(left_over)});
  return steps;
}

std::vector<RestStep> rest_steps(const Rest& rest, Rank ranks) {
  std::vector<RestStep> steps = message_steps(rest, RestFunction::send);
  std::ranges::move(message_steps(rest, RestFunction::collective_send), std::back_inserter(steps));
  const std::vector<Id> splits = splits_of(rest.groups, ranks);
  std::map<std::tuple<Id, RestFunction, int>, RestStep> collectives;
  for (const RestCollective& part : rest.collectives) {
    RestStep& step =
        collectives[{splits[part.group], part.function, rest_size_class(part.bytes / part.calls)}];
    step.function = part.function;
    step.split = splits[part.group];
    step.weight = std::max(step.weight, part.calls);
    step.on_device |= part.on_device;
    step.parts.push_back(part);
  }
  for (auto& [key, step] : collectives) steps.push_back(std::move(step));
  return steps;
}

}  // namespace a2av
