#include "tools/launch/queue.hpp"

#include <algorithm>
#include <deque>

#include "core/base/files.hpp"
#include "core/base/named.hpp"
#include "core/base/random.hpp"
#include "core/base/units.hpp"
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

/// A launcher that is quicker changes no plan.
constexpr double least_slow_start_up_s = 3;
/// What the first launch may take beyond a default limit.
constexpr double longest_start_up_s = 600;

Replayed found_in(const std::string& folder, Outcome outcome) {
  using enum Replayed::Ending;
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

std::vector<std::string> within(std::vector<std::string> arguments, double seconds) {
  arguments.insert(arguments.end(), {"--max-time", fmt::format("{:.3f}s", seconds)});
  return arguments;
}

/// An Error ends the series.
void guarded(Series& series, const std::function<void()>& work) {
  try {
    work();
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& error) {
    series.failure = error.what();
  }
}

/// Those that are still to be made, where series share them.
double launches_left(std::span<const Series> all) {
  std::set<std::pair<std::vector<std::string>, std::uint64_t>> launches;
  for (const Series& series : all) {
    for (const std::uint64_t number : series.failure.empty() ? series.missing : std::set<std::uint64_t>())
      launches.emplace(series.launcher.command, number);
  }
  return static_cast<double>(launches.size());
}

}  // namespace

TimeLimit time_limit(const Arguments& arguments, double default_s) {
  return {arguments.get("max-time", above_zero(parse_time)).value_or(default_s), !arguments.has("max-time")};
}

double Queue::slow_start_up() const { return start_up_s_ >= least_slow_start_up_s ? *start_up_s_ : 0; }

void Queue::learn_start_up(double seconds) {
  if (start_up_s_ || !(seconds >= 0)) return;
  start_up_s_ = seconds;
  if (!limit_.is_default || slow_start_up() == 0) return;
  limit_.seconds += launches_ * seconds;
  note(fmt::format("a launch takes {} to start, so this may take up to {:.0f} min; --max-time sets a limit",
                   format_time(seconds), std::ceil(limit_.seconds / 60)));
}

Outcome Queue::launch(Launch launcher, const Replays& replays, double limit_s) {
  std::vector<std::string>& command = launcher.command;
  for (const auto& [arguments, folder] : replays) {
    remove_folder(folder);
    command.push_back(&folder == &replays[0].second ? installed_path("bin/a2av-replay") : "--then");
    command.insert(command.end(), arguments.begin(), arguments.end());
    command.insert(command.end(), {"-o", absolute_path(folder)});
  }
  return run_for_output(
      launcher, before_clearing(limit_s) + (limit_.is_default && !start_up_s_ ? longest_start_up_s : 0),
      clearing_s);
}

bool Queue::has_time(double replay_s) const {
  return before_clearing(time_left()) - overhead_s() >= std::max(replay_s, least_replay_s);
}

double Queue::replay_time_within(double limit_s) const {
  // A replay cannot stop inside a call.
  const double seconds = before_clearing(limit_s);
  return std::max(0.9 * seconds - std::max(overhead_s(), std::min(longest_s_, 2.0)), seconds / 2);
}

void Queue::show(std::string_view status) {
  progress_.show(fmt::format("{}, {:.0f} s of at most {:.0f} s", status, elapsed(), max_time()));
}

Replayed Queue::run(const Launch& launcher, const std::vector<std::string>& arguments,
                    const std::string& folder, double limit_s) {
  const Replays replays{{arguments, folder}};
  limit_s = std::min(limit_s, time_left());
  Replayed made = found_in(folder, launch(launcher, replays, limit_s));
  if (made.ending == Replayed::Ending::failed && 2 * made.outcome.seconds < before_clearing(limit_s))
    made = found_in(folder, launch(launcher, replays, limit_s - made.outcome.seconds));
  if (!made.result && !made.check) return made;
  if (std::isinf(longest_s_)) longest_s_ = made.outcome.seconds;
  learn_start_up(made.outcome.seconds - (made.result ? made.result->elapsed_s : made.check->elapsed_s));
  return made;
}

double Queue::overhead_s() const {
  return std::max(slow_start_up(), overheads_s_.empty() ? std::min(longest_s_, 0.5) : median(overheads_s_));
}

/// An equal part of the time that those which need more leave over. Where launches are slow to start, it is
/// better to make only some of them.
double Queue::fair_share(std::span<const Series> all) const {
  std::vector<double> needs;
  for (const Series& series : all)
    needs.insert(needs.end(), series.failure.empty() ? series.missing.size() : 0, series.least_s);
  std::ranges::sort(needs);
  double left = before_clearing(time_left()) - spare_share * max_time();
  const double launches = launches_left(all);
  if (slow_start_up() > 0 && left < 1.2 * launches * overhead_s()) {
    left = before_clearing(time_left());
    const double fewer = std::clamp(std::floor(left / (1.5 * overhead_s())), 1.0, launches);
    return 0.8 * (left / fewer - overhead_s()) * launches / static_cast<double>(needs.size());
  }
  left -= launches * overhead_s();
  for (; needs.size() > 1 && needs.back() > left / static_cast<double>(needs.size()); needs.pop_back())
    left -= needs.back();
  return left / static_cast<double>(needs.size());
}

void Queue::make_one(Series& series, std::uint64_t number, const std::string& folder,
                     const std::function<double()>& share) {
  using enum Replayed::Ending;
  const std::string name = series.prefix + std::to_string(number);
  for (int hangs = 0; has_time(series.least_s);) {
    const double seconds = std::max({share(), series.least_s, least_replay_s});
    const std::vector<std::string> arguments = within(series.arguments(number), seconds);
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

/// What goes wrong here is left to a launch of its own, which shows whose fault it was.
void Queue::make_together(std::span<Series*> alike, std::uint64_t number, const std::string& folder,
                          double seconds) {
  std::deque<WorkFolder> drafts;
  Replays replays;
  std::vector<Series*> ready;
  double all_s = 0;
  for (Series* series : alike) {
    guarded(*series, [&] {
      const double own_s = std::max({seconds, series->least_s, least_replay_s});
      if (!has_time(all_s + own_s)) return;
      std::vector<std::string> arguments = within(series->arguments(number), own_s);
      replays.emplace_back(std::move(arguments), fmt::format("{}/{}{}", drafts.emplace_back(folder).path(),
                                                             series->prefix, number));
      ready.push_back(series);
      all_s += own_s;
    });
  }
  if (ready.size() < 2) return;
  launch(alike[0]->launcher, replays, std::min(time_left(), 3 * (all_s + longest_s_) + 10));
  for (std::size_t each = 0; each < ready.size(); ++each) {
    Series& series = *ready[each];
    guarded(series, [&] {
      if (!is_result_folder(replays[each].second)) return;
      Result result = read_result(replays[each].second);
      if (!series.suffices(result)) return;
      series.keep(std::move(result), drafts[each].path(), series.prefix + std::to_string(number));
      series.missing.erase(number);
    });
  }
}

void Queue::make_round(std::span<Series*> alike, std::uint64_t number, const std::string& folder,
                       const std::function<double()>& share) {
  if (alike.size() > 1) make_together(alike, number, folder, share());
  for (Series* series : alike) {
    if (series->failure.empty() && series->missing.contains(number))
      guarded(*series, [&] { make_one(*series, number, folder, share); });
  }
}

void Queue::make(std::span<Series> all, const std::string& folder, double most_replay_s) {
  std::set<std::uint64_t> rounds;
  for (const Series& series : all) rounds.insert(series.missing.begin(), series.missing.end());
  const double launches = launches_left(all);
  std::vector<Id> order = whole_group(static_cast<Id>(all.size()));
  Random random(1);
  bool warned = false;
  for (std::size_t begun = 0; const std::uint64_t number : rounds) {
    random.shuffle(order);
    std::vector<std::vector<Series*>> groups;
    for (const Id id : order) {
      // A series has no gaps, so that the next command knows where to go on.
      if (all[id].missing.empty() || *all[id].missing.begin() != number || !all[id].failure.empty()) continue;
      const auto same = std::ranges::find_if(
          groups, [&](const auto& group) { return group[0]->launcher.command == all[id].launcher.command; });
      (same == groups.end() ? groups.emplace_back() : *same).push_back(&all[id]);
    }
    for (std::vector<Series*>& alike : groups) {
      if (const double needed_s = 1.5 * launches_left(all) * slow_start_up();
          needed_s > 1.25 * time_left() && slow_start_up() > 0 && !std::exchange(warned, true))
        warn(fmt::format(
            "a launch takes {} to start, so not all will fit. They need --max-time {:.0f}min, or none",
            format_time(slow_start_up()), std::ceil((elapsed() + needed_s) / 60)));
      show(fmt::format("launch {} of {:.0f}: {}{}", ++begun, launches, alike[0]->title,
                       alike.size() > 1 ? fmt::format(", and {} more", alike.size() - 1) : ""));
      make_round(alike, number, folder, [&] { return std::min(fair_share(all), most_replay_s); });
    }
  }
}

std::set<std::uint64_t> numbers_between(std::uint64_t first, std::uint64_t last) {
  std::set<std::uint64_t> numbers;
  while (first <= last) numbers.insert(first++);
  return numbers;
}

}  // namespace a2av::launch
