// Each round launches every entry once, in a shuffled order, so that a slow hour falls on all alike.

#include "tools/suite/runner.hpp"

#include <algorithm>
#include <deque>

#include "core/base/clock.hpp"
#include "core/base/files.hpp"
#include "core/base/progress.hpp"
#include "core/base/random.hpp"
#include "core/base/units.hpp"
#include "core/base/work_folder.hpp"
#include "core/result_format/result_folder.hpp"
#include "core/trace/file/trace_file.hpp"
#include "tools/launch/installation.hpp"
#include "tools/launch/replay.hpp"
#include "tools/suite/member_trace.hpp"
#include "tools/suite/run_folder.hpp"

namespace a2av::suite {
namespace {

/// For a launcher to clear its ranks away, and at the end for the table and the report.
constexpr double closing_s = launch::clearing_s;
constexpr double least_replay_s = 0.1;
constexpr double most_replay_s = 60;
/// Of the time limit. It is not shared out, so that a slow launch near the end leaves none undone.
constexpr double spare_share = 0.1;
constexpr int tries = 2;

/// What the kit fixes cannot be changed, except for more launches.
Requirements agreed_requirements(const Requirements& kit, Requirements asked) {
  if (asked.ranks.empty()) asked.ranks = kit.ranks;
  if (asked.ranks.empty()) fail_usage("--ranks is required, as in --ranks 40,80,160");
  if (kit.ranks_per_node && asked.ranks_per_node && asked.ranks_per_node != kit.ranks_per_node)
    fail_usage("this kit is for {} per node", count_of(*kit.ranks_per_node, "rank"));
  if (!asked.ranks_per_node) asked.ranks_per_node = kit.ranks_per_node;
  if (!asked.launches) asked.launches = kit.launches.value_or(usual_launches);
  if (asked.launches < kit.launches ||
      std::ranges::any_of(kit.ranks, [&](Rank ranks) { return std::ranges::count(asked.ranks, ranks) == 0; }))
    warn("the kit asks for other rank counts or more launches; `suite score` will want them too");
  return asked;
}

void check_launcher(const std::vector<std::string>& launcher, const Requirements& requirements) {
  launch::require_launcher_alone(launcher, "suite run", "mpirun -np {ranks}");
  const std::string line = join(launcher, " ");
  const bool has_nodes = line.find("{nodes}") != std::string::npos;
  if (requirements.ranks.size() > 1 && !has_nodes && line.find("{ranks}") == std::string::npos)
    fail_usage("write {{ranks}} where the launcher takes the number of ranks, as in -- mpirun -np {{ranks}}");
  if (has_nodes && !requirements.ranks_per_node) fail_usage("{{nodes}} needs --ranks-per-node");
}

Requirements checked_requirements(const Kit& kit, const RunOptions& options) {
  Requirements requirements = agreed_requirements(kit.manifest.requirements, options.requirements);
  std::ranges::sort(requirements.ranks);
  check_launcher(options.launcher, requirements);
  for (const Member& member : kit.manifest.members) {
    if (!member.synthetic) static_cast<void>(kit.trace_of(member));
  }
  return requirements;
}

class Runner {
 public:
  Runner(const Kit& kit, const RunOptions& options)
      : kit_(kit),
        options_(options),
        requirements_(checked_requirements(kit, options)),
        folder_(kit, options, requirements_) {}

  RunOutcome run() {
    mark_unfinished(options_.output);
    const SuiteResults earlier = folder_.earlier();
    list_launches(earlier);
    const std::size_t all = entries_.size() * earlier.launches();
    if (queue_.size() < all)
      note(fmt::format("{} has {} of the {} already", options_.output, all - queue_.size(),
                       count_of(all, "launch")));
    for (const Rank ranks : requirements_.ranks) survey(ranks, earlier);
    if (layouts_.empty() && !outcome_.failures.empty()) fail("{}", outcome_.failures[0]);
    for (; !queue_.empty(); queue_.pop_front()) {
      const auto [id, number] = queue_.front();
      if (entries_[id].given_up) continue;
      progress_.show(fmt::format("launch {} of {}: {} on {}, {:.0f} s of at most {:.0f} s",
                                 all - queue_.size() + 1, all, entries_[id].member->name,
                                 count_of(entries_[id].ranks, "rank"),
                                 options_.max_time_s - closing_s - time_left(), options_.max_time_s));
      try {
        if (!layouts_.contains(entries_[id].ranks) || !launch(entries_[id], number)) ++outcome_.launches_left;
      } catch (const launch::Interrupted&) {
        fail("interrupted; the same command, without --force, goes on from here");
      } catch (const Error& error) {
        entries_[id].given_up = true;
        outcome_.failures.push_back(fmt::format("{} on {}: {}", entries_[id].member->name,
                                                count_of(entries_[id].ranks, "rank"), error.what()));
      }
    }
    folder_.save_record();
    if (outcome_.failures.empty() && outcome_.launches_left == 0) {
      folder_.complete();
      mark_finished(options_.output);
    }
    outcome_.folder = folder_.path();
    return std::move(outcome_);
  }

 private:
  struct RunningEntry {
    const Member* member = nullptr;
    Rank ranks = 0;
    bool has_launches = false;
    std::string trace{};  ///< the file, once it is written
    double least_s = 0;   ///< that its replay has been found to need
    bool given_up = false;
  };

  void list_launches(const SuiteResults& earlier) {
    std::vector<const Entry*> found;
    for (const Entry& entry : earlier.entries) {
      if (std::ranges::count(requirements_.ranks, entry.ranks) == 0) continue;
      found.push_back(&entry);
      entries_.push_back({kit_.manifest.find(entry.member), entry.ranks, !entry.platform.launches.empty()});
    }
    std::vector<Id> order = whole_group(static_cast<Id>(entries_.size()));
    Random random(1);
    for (std::uint64_t number = 1; number <= earlier.launches(); ++number) {
      random.shuffle(order);
      for (const Id id : order) {
        if (std::ranges::count(found[id]->platform.launches,
                               folder_.path() + "/" + name_of(entries_[id], number), &Result::folder) == 0)
          queue_.emplace_back(id, number);
      }
    }
  }

  /// A check of the links shows that the launcher works, how it lays the ranks out, and with which settings.
  void survey(Rank ranks, const SuiteResults& earlier) {
    const bool has_work =
        std::ranges::any_of(queue_, [&](const auto& each) { return entries_[each.first].ranks == ranks; });
    // With nothing to launch, one check still tells whether the results there are of this platform.
    if ((!has_work && !(queue_.empty() && layouts_.empty())) || time_left() < least_replay_s + closing_s)
      return;
    progress_.show(fmt::format("the links, on {}", count_of(ranks, "rank")));
    try {
      const WorkFolder draft(options_.output);
      const std::string name = entry_name("links", ranks);
      const auto [ending, outcome, check] =
          replay(ranks, {"--links"}, draft.path() + "/" + name, std::max(time_left() / 2, 20.0));
      if (!check)
        fail("the first launch left no result in {}. It {}\n`a2av doctor -- LAUNCHER...` tries a launcher",
             options_.output, outcome.ending());
      check_layout(ranks, *check, earlier);
      if (const Result* launch = earlier.any_launch()) folder_.require_same_mpi(*launch, *check);
      if (has_work) folder_.add_result(draft.path(), name);
      layouts_[ranks] = ranks_by_host(*check);
      start_up_s_ = std::max(start_up_s_, outcome.seconds);
    } catch (const launch::Interrupted&) {
      throw;
    } catch (const OtherResults&) {
      throw;
    } catch (const Error& error) {
      for (RunningEntry& entry : entries_) entry.given_up = entry.given_up || entry.ranks == ranks;
      outcome_.failures.push_back(fmt::format("on {}: {}", count_of(ranks, "rank"), error.what()));
    }
  }

  void check_layout(Rank ranks, const Result& check, const SuiteResults& earlier) const {
    if (check.ranks != ranks)
      fail("the launcher started {}; write {{ranks}} where it takes their number",
           count_of(check.ranks, "rank"));
    if (requirements_.ranks_per_node &&
        std::ranges::max(ranks_by_host(check)) != std::min(ranks, *requirements_.ranks_per_node))
      fail("the launcher used {}, and there are to be {} per node", layout_text(check),
           *requirements_.ranks_per_node);
    for (const Entry& entry : earlier.entries) {
      if (entry.ranks == ranks && !entry.platform.launches.empty() &&
          layout_text(entry.platform.first()) != layout_text(check))
        fail("the launcher used {}, and the earlier launches had {}; choose another folder",
             layout_text(check), layout_text(entry.platform.first()));
    }
  }

  void write_member_trace(RunningEntry& entry) {
    const Trace trace = member_trace(kit_, *entry.member, layouts_.at(entry.ranks));
    const std::uint64_t identity = trace_identity(trace);
    std::uint64_t& recorded = folder_.record.traffic[entry_name(entry.member->name, entry.ranks)];
    if (entry.has_launches && recorded != identity)
      fail("its earlier launches had other traffic; choose another folder");
    recorded = identity;
    const std::string folder = fmt::format("{}/{}", traces_.path(), entry.ranks);
    make_folder(folder);
    entry.trace = absolute_path(fmt::format("{}/{}.a2av", folder, entry.member->name));
    write_trace(trace, entry.trace);
  }

  /// An equal part of the time that those which need more leave over.
  [[nodiscard]] double fair_share() const {
    std::vector<double> needs;
    for (const auto& [id, number] : queue_) {
      if (!entries_[id].given_up) needs.push_back(entries_[id].least_s);
    }
    std::ranges::sort(needs);
    double left = time_left() - closing_s - spare_share * options_.max_time_s -
                  static_cast<double>(needs.size()) * overhead_s();
    for (; needs.size() > 1 && needs.back() > left / static_cast<double>(needs.size()); needs.pop_back())
      left -= needs.back();
    return std::clamp(left / static_cast<double>(needs.size()), least_replay_s, most_replay_s);
  }

  /// False if there is no time for it. Throws an Error if it keeps failing.
  bool launch(RunningEntry& entry, std::uint64_t number) {
    const std::string name = name_of(entry, number);
    for (int failures = 0;
         time_left() - closing_s - overhead_s() >= std::max(entry.least_s, least_replay_s);) {
      if (entry.trace.empty()) write_member_trace(entry);
      const double seconds = std::max(fair_share(), entry.least_s);
      // A replay cannot stop inside a call, so one that overruns need not hang.
      const double limit_s = 3 * (seconds + start_up_s_) + 10;
      const WorkFolder draft(options_.output);
      const auto [ending, outcome, result] =
          replay(entry.ranks,
                 {entry.trace, "--placement", placement_of(*entry.member), "--seed", std::to_string(number),
                  "--max-time", fmt::format("{:.3f}s", seconds)},
                 draft.path() + "/" + name, limit_s);
      const bool has_result = result.has_value();
      if (has_result && outcome.seconds > seconds) overheads_s_.push_back(outcome.seconds - seconds);
      if (has_result && result->complete) {
        folder_.add_result(draft.path(), name);
        return true;
      }
      if (outcome.timed_out && outcome.seconds < limit_s) break;
      if (!has_result && ++failures == tries) fail("its replay {}", outcome.ending());
      if (has_result || outcome.timed_out) entry.least_s = std::max(2 * seconds, outcome.seconds);
    }
    return false;
  }

  [[nodiscard]] launch::Replayed replay(Rank ranks, std::vector<std::string> flags, const std::string& folder,
                                        double limit_s) const {
    launch::Launch launch{options_.launcher, launch::own_environment()};
    const Rank per_node = requirements_.ranks_per_node.value_or(1);
    for (std::string& word : launch.command) {
      for (const auto& [mark, value] :
           {std::pair("{ranks}", ranks), std::pair("{nodes}", (ranks + per_node - 1) / per_node)}) {
        for (std::size_t at = 0; (at = word.find(mark)) != std::string::npos;)
          word.replace(at, std::string_view(mark).size(), std::to_string(value));
      }
    }
    flags.push_back("--label=" + file_name(options_.output));
    return run_replay(launch, flags, folder, std::min(limit_s, time_left() - closing_s));
  }

  /// What a launch usually takes beyond its replay's own limit.
  [[nodiscard]] double overhead_s() const {
    return overheads_s_.empty() ? std::min(start_up_s_, 0.5) : median(overheads_s_);
  }
  [[nodiscard]] double time_left() const {
    return options_.max_time_s - closing_s - static_cast<double>(monotonic_ns() - began_ns_) / 1e9;
  }
  [[nodiscard]] static std::string name_of(const RunningEntry& entry, std::uint64_t number) {
    return fmt::format("{}/{}", entry_name(entry.member->name, entry.ranks), number);
  }

  std::int64_t began_ns_ = monotonic_ns();
  const Kit& kit_;
  const RunOptions& options_;
  Requirements requirements_;
  RunFolder folder_;
  WorkFolder traces_{options_.output};
  std::vector<RunningEntry> entries_;
  std::deque<std::pair<Id, std::uint64_t>> queue_;  ///< an entry, and the number of its launch
  std::map<Rank, std::vector<Rank>> layouts_;       ///< per rank count, the ranks of each host
  double start_up_s_ = 0;                           ///< the longest check of links
  std::vector<double> overheads_s_;
  Progress progress_;
  RunOutcome outcome_;
};

}  // namespace

RunOutcome run_suite(const Kit& kit, const RunOptions& options) { return Runner(kit, options).run(); }

}  // namespace a2av::suite
