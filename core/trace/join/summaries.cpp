#include "core/trace/join/summaries.hpp"

#include "core/base/error.hpp"
#include "core/trace/builder.hpp"
#include "core/trace/validate.hpp"

namespace a2av {
namespace {

rank_log::Counter counter_of(const RankLog& log, std::uint64_t key) {
  const auto found = std::ranges::find(log.counters, key, &rank_log::Counter::key);
  return found == log.counters.end() ? rank_log::Counter{} : *found;
}

std::int64_t nanoseconds_in(const RankLog& log, std::uint64_t ticks) {
  const double time_ns = static_cast<double>(ticks) * nanoseconds_per_tick(log);
  if (time_ns >= static_cast<double>(max_time_ns) / 4) fail("a time is out of range");
  return static_cast<std::int64_t>(time_ns);
}

struct ThreadSums {
  std::array<rank_log::Counter, rank_log::accounts> times{};
  std::uint64_t actions = 0;

  [[nodiscard]] double sum(std::uint64_t rank_log::Counter::*field) const {
    double all = 0;
    for (const rank_log::Counter& time : times) all += static_cast<double>(time.*field);
    return all;
  }
};

std::map<std::uint32_t, ThreadSums> thread_sums(const RankLog& log) {
  std::map<std::uint32_t, ThreadSums> threads;
  for (const rank_log::Counter& counter : log.counters) {
    const auto thread = static_cast<std::uint32_t>(counter.key >> 8);
    if (counter.key == rank_log::actions_key(thread)) threads[thread].actions = counter.count;
    for (std::size_t each = 0; each < rank_log::accounts; ++each) {
      if (counter.key == rank_log::time_key(static_cast<rank_log::Account>(each), thread))
        threads[thread].times[each] = counter;
    }
  }
  return threads;
}

/// The thread that a rank's run hangs on. One that only listens is inside MPI all the time, and one that
/// hardly takes part says nothing. So of those that do take part, it is the one that computes most.
std::uint32_t leading_thread(const std::map<std::uint32_t, ThreadSums>& threads) {
  constexpr std::uint64_t least_part_of_most = 10;
  std::uint64_t most = 0;
  for (const auto& [thread, sums] : threads) most = std::max(most, sums.actions);
  return std::ranges::min_element(threads, {},
                                  [&](const auto& entry) {
                                    const ThreadSums& sums = entry.second;
                                    return std::tuple(sums.sum(&rank_log::Counter::count) == 0,
                                                      sums.actions * least_part_of_most < most,
                                                      sums.sum(&rank_log::Counter::sum));
                                  })
      ->first;
}

/// Threads that took turns are added up. If they were inside MPI at once, the leading one's time is the
/// rank's.
RestTimes times_of(const RankLog& log) {
  const std::map<std::uint32_t, ThreadSums> threads = thread_sums(log);
  const bool overlap = !threads.empty() && counter_of(log, rank_log::overlaps_key).count > 0;
  const std::uint32_t leader = overlap ? leading_thread(threads) : 0;
  RestTimes times{
      {}, {}, counter_of(log, rank_log::one_sided_key).sum, counter_of(log, rank_log::management_key).count};
  for (std::size_t each = 0; each < rank_log::accounts; ++each) {
    rank_log::Counter all{};
    for (const auto& [thread, sums] : threads) {
      all.key |= sums.times[each].key;
      all.count += sums.times[each].count;
      if (!overlap || thread == leader) all.sum += sums.times[each].sum;
    }
    if (each < rest_classes) times.classes[each] = {all.count, nanoseconds_in(log, all.sum)};
    if (each == rest_classes && all.key != 0) times.all_to_all_ns = nanoseconds_in(log, all.sum);
  }
  return times;
}

}  // namespace

std::int64_t summed_until_ns(const RankLog& log) {
  return nanoseconds_in(log, counter_of(log, rank_log::latest_key).count);
}

double nanoseconds_per_tick(const RankLog& log) {
  const auto [key, ticks, time_ns] = counter_of(log, rank_log::clocks_key);
  return ticks == 0 ? 0 : static_cast<double>(time_ns) / static_cast<double>(ticks);
}

void Summaries::add(const RankLog& log) {
  if (log.counters.empty()) return;
  ++summed_;
  rest_.times.resize(ranks_);
  rest_.whole = rest_.whole && counter_of(log, rank_log::left_out_key).count == 0;
  rest_.times[log.header.rank] = times_of(log);
  for (const auto& [number, name] : log.functions) {
    const auto [key, calls, ticks] = counter_of(log, rank_log::function_key(number));
    const Id id = interned(functions_, name, rest_.functions, name);
    rest_.times[log.header.rank].functions.resize(rest_.functions.size());
    rest_.times[log.header.rank].functions[id] = {calls, nanoseconds_in(log, ticks)};
  }
  for (const rank_log::Counter& counter : log.counters) add_traffic(log, counter);
}

void Summaries::add_traffic(const RankLog& log, const rank_log::Counter& counter) {
  if (const auto target = static_cast<Rank>(counter.key >> 8);
      counter.key == rank_log::target_key(target) && target < ranks_)
    rest_.one_sided.push_back({log.header.rank, target, counter.count, counter.sum});
  const std::uint64_t code = counter.key >> 48;
  if (code == 0 || code > rest_functions || counter.count == 0) return;
  const auto function = static_cast<RestFunction>(code - 1);
  const auto subject = static_cast<std::uint32_t>(counter.key);
  const bool on_device = (counter.key & rank_log::device_flag) != 0;
  if (is_message(function)) {
    if (subject >= ranks_) fail("it has a message to a rank that is out of range");
    return rest_.messages.push_back(
        {function, log.header.rank, subject, counter.count, counter.sum, on_device});
  }
  if (subject >= log.groups.size()) return;  // the log is cut off before the group's record
  const RankRuns& runs = log.groups[subject];
  const auto root = position_in(runs, log.header.rank);
  if (!root) fail("it lists a communicator that its rank is not in");
  const auto [group, added] = groups_.try_emplace(runs, static_cast<Id>(groups_.size()));
  if (added) rest_.groups.push_back(ranks_of(runs));
  rest_.collectives.push_back({function, group->second, *root, counter.count, counter.sum, on_device});
}

std::optional<Rest> Summaries::finish() {
  if (summed_ == 0) return std::nullopt;
  rest_.whole = rest_.whole && summed_ == ranks_;
  for (RestTimes& times : rest_.times) times.functions.resize(rest_.functions.size());
  std::ranges::sort(rest_.one_sided);
  normalise(rest_);
  return std::move(rest_);
}

}  // namespace a2av
