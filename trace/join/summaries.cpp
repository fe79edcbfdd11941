#include "trace/join/summaries.hpp"

#include "base/error.hpp"
#include "trace/model/validate.hpp"

namespace a2av {
namespace {

rank_log::Counter counter_of(const RankLog& log, std::uint64_t key) {
  const auto found = std::ranges::find(log.counters, key, &rank_log::Counter::key);
  return found == log.counters.end() ? rank_log::Counter{} : *found;
}

std::int64_t nanoseconds_in(const RankLog& log, std::uint64_t ticks) {
  const auto [key, all_ticks, all_ns] = counter_of(log, rank_log::clocks_key);
  if (all_ticks == 0) return 0;
  const double time_ns =
      static_cast<double>(ticks) * static_cast<double>(all_ns) / static_cast<double>(all_ticks);
  if (time_ns >= static_cast<double>(max_time_ns) / 4) fail("a time is out of range");
  return static_cast<std::int64_t>(time_ns);
}

}  // namespace

std::int64_t summed_until_ns(const RankLog& log) {
  return nanoseconds_in(log, counter_of(log, rank_log::latest_key).count);
}

void Summaries::add(const RankLog& log) {
  if (log.counters.empty()) return;
  ++summed_;
  rest_.times.resize(ranks_);
  rest_.whole = rest_.whole && counter_of(log, rank_log::left_out_key).count == 0;
  for (std::size_t each = 0; each < rest_classes; ++each) {
    const rank_log::Counter time = counter_of(log, rank_log::time_key(static_cast<RestClass>(each)));
    rest_.times[log.header.rank][each] = {time.count, nanoseconds_in(log, time.sum)};
  }
  for (const rank_log::Counter& counter : log.counters) add_traffic(log, counter);
}

void Summaries::add_traffic(const RankLog& log, const rank_log::Counter& counter) {
  const std::uint64_t code = counter.key >> 48;
  if (code == 0 || code > rest_functions || counter.count == 0) return;
  const auto function = static_cast<RestFunction>(code - 1);
  const auto subject = static_cast<std::uint32_t>(counter.key);
  if (is_message(function)) {
    if (subject >= ranks_) fail("it has a message to a rank that is out of range");
    return rest_.messages.push_back({function, log.header.rank, subject, counter.count, counter.sum});
  }
  if (subject >= log.groups.size()) return;  // the log is cut off before the group's record
  const RankRuns& runs = log.groups[subject];
  const auto root = position_in(runs, log.header.rank);
  if (!root) fail("it lists a communicator that its rank is not in");
  const auto [group, added] = groups_.try_emplace(runs, static_cast<Id>(groups_.size()));
  if (added) rest_.groups.push_back(ranks_of(runs));
  rest_.collectives.push_back({function, group->second, *root, counter.count, counter.sum});
}

std::optional<Rest> Summaries::finish() {
  if (summed_ == 0) return std::nullopt;
  rest_.whole = rest_.whole && summed_ == ranks_;
  normalise(rest_);
  return std::move(rest_);
}

}  // namespace a2av
