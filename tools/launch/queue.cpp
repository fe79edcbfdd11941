#include "tools/launch/queue.hpp"

#include <algorithm>

#include "core/base/files.hpp"
#include "core/base/random.hpp"
#include "core/base/work_folder.hpp"
#include "core/result_format/result_folder.hpp"
#include "tools/launch/installation.hpp"

namespace a2av::launch {
namespace {

/// For a launcher to clear its ranks away, once it has been told to end.
constexpr double clearing_s = 1.2;
constexpr double least_replay_s = 0.1;
/// Of the time limit. It is not shared out, so that a slow launch near the end leaves none undone.
constexpr double spare_share = 0.1;

double before_clearing(double limit_s) { return std::max({limit_s - clearing_s, limit_s / 2, 0.01}); }

Replayed run_once(const Launch& launch, const std::string& folder, double limit_s) {
  using enum Replayed::Ending;
  remove_folder(folder);
  Outcome outcome = run_for_output(launch, before_clearing(limit_s), clearing_s);
  if (outcome.timed_out) return {stopped, std::move(outcome)};
  // 3 and 4 are the replay's own findings: a slow host, and too little time.
  const bool in_order = outcome.status == 0 || outcome.status == 3 || outcome.status == 4;
  if (!in_order || !is_result_folder(folder))
    return {outcome.status == 0 ? no_result : failed, std::move(outcome)};
  Stored stored = read_stored(folder);
  if (auto* check = std::get_if<LinkCheck>(&stored))
    return {measured, std::move(outcome), {}, std::move(*check)};
  Result& result = std::get<Result>(stored);
  return {has_total(result) ? measured : no_total, std::move(outcome), std::move(result)};
}

}  // namespace

bool Queue::has_time(double replay_s) const {
  return before_clearing(time_left()) - overhead_s() >= std::max(replay_s, least_replay_s);
}

double Queue::replay_time_within(double limit_s) const {
  // A replay cannot stop inside a call.
  const double seconds = before_clearing(limit_s);
  return std::max(0.9 * seconds - std::max(overhead_s(), std::min(longest_s_, 2.0)), seconds / 2);
}

void Queue::show(std::string_view status) {
  progress_.show(
      fmt::format("{}, {:.0f} s of at most {:.0f} s", status, max_time_s_ - time_left(), max_time_s_));
}

Replayed Queue::run(Launch launcher, const std::vector<std::string>& arguments, const std::string& folder,
                    double limit_s) {
  std::vector<std::string>& command = launcher.command;
  command.push_back(installed_path("bin/a2av-replay"));
  command.insert(command.end(), arguments.begin(), arguments.end());
  command.insert(command.end(), {"-o", absolute_path(folder)});
  limit_s = std::min(limit_s, time_left());
  Replayed made = run_once(launcher, folder, limit_s);
  if (made.ending == Replayed::Ending::failed && 2 * made.outcome.seconds < before_clearing(limit_s))
    made = run_once(launcher, folder, limit_s - made.outcome.seconds);
  if (std::isinf(longest_s_) && (made.result || made.check)) longest_s_ = made.outcome.seconds;
  return made;
}

double Queue::overhead_s() const {
  return overheads_s_.empty() ? std::min(longest_s_, 0.5) : median(overheads_s_);
}

/// An equal part of the time that those which need more leave over.
double Queue::fair_share(std::span<const Series> all) const {
  std::vector<double> needs;
  for (const Series& series : all)
    needs.insert(needs.end(), series.failure.empty() ? series.missing.size() : 0, series.least_s);
  std::ranges::sort(needs);
  double left = before_clearing(time_left()) - spare_share * max_time_s_ -
                static_cast<double>(needs.size()) * overhead_s();
  for (; needs.size() > 1 && needs.back() > left / static_cast<double>(needs.size()); needs.pop_back())
    left -= needs.back();
  return left / static_cast<double>(needs.size());
}

void Queue::make_one(Series& series, std::uint64_t number, const std::string& folder,
                     const std::function<double()>& share) {
  using enum Replayed::Ending;
  const std::string name = series.prefix + std::to_string(number);
  for (int hangs = 0; has_time(series.least_s);) {
    std::vector<std::string> arguments = series.arguments(number);
    const double seconds = std::max({share(), series.least_s, least_replay_s});
    arguments.insert(arguments.end(), {"--max-time", fmt::format("{:.3f}s", seconds)});
    // A replay cannot stop inside a call, so one that overruns need not hang.
    const double limit_s = 3 * (seconds + longest_s_) + 10;
    const bool is_last_chance = limit_s >= time_left();
    const WorkFolder draft(folder);
    auto [ending, outcome, result, check] =
        run(series.launcher, arguments, draft.path() + "/" + name, limit_s);
    if (result && outcome.seconds > seconds) overheads_s_.push_back(outcome.seconds - seconds);
    if (result && series.suffices(*result)) {
      series.keep(std::move(*result), draft.path(), name);
      series.missing.erase(number);
      return;
    }
    if (ending == stopped && is_last_chance) return;
    if (ending == no_result)
      fail("its replay left no result. Give the launcher alone, and a folder that all hosts share. It {}",
           outcome.ending());
    if (ending == failed || (ending == stopped && ++hangs == 2)) fail("its replay {}", outcome.ending());
    series.least_s =
        std::max(2 * seconds, ending == stopped ? outcome.seconds : outcome.seconds - overhead_s());
  }
}

void Queue::make(std::span<Series> all, const std::string& folder, double most_replay_s) {
  std::set<std::uint64_t> rounds;
  std::size_t launches = 0;
  for (const Series& series : all) {
    rounds.insert(series.missing.begin(), series.missing.end());
    launches += series.missing.size();
  }
  std::vector<Id> order = whole_group(static_cast<Id>(all.size()));
  Random random(1);
  for (std::size_t begun = 0; const std::uint64_t number : rounds) {
    random.shuffle(order);
    for (const Id id : order) {
      // A series has no gaps, so that the next command knows where to go on.
      if (all[id].missing.empty() || *all[id].missing.begin() != number || !all[id].failure.empty()) continue;
      show(fmt::format("launch {} of {}: {}", ++begun, launches, all[id].title));
      try {
        make_one(all[id], number, folder, [&] { return std::min(fair_share(all), most_replay_s); });
      } catch (const Interrupted&) {
        throw;
      } catch (const Error& error) {
        all[id].failure = error.what();
      }
    }
  }
}

std::set<std::uint64_t> numbers_between(std::uint64_t first, std::uint64_t last) {
  std::set<std::uint64_t> numbers;
  while (first <= last) numbers.insert(first++);
  return numbers;
}

}  // namespace a2av::launch
