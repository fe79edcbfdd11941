#include "tools/suite/runner.hpp"

#include <algorithm>

#include "core/base/files.hpp"
#include "core/base/units.hpp"
#include "core/base/work_folder.hpp"
#include "core/result_format/result_folder.hpp"
#include "core/trace/file/trace_file.hpp"
#include "core/trace/traffic.hpp"
#include "tools/launch/installation.hpp"
#include "tools/launch/queue.hpp"
#include "tools/suite/member_trace.hpp"
#include "tools/suite/run_folder.hpp"

namespace a2av::suite {
namespace {

/// For the table and the report.
constexpr double closing_s = 1.2;
constexpr double most_replay_s = 60;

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
    for (const MemberFile& file : member.files) static_cast<void>(kit.trace_of(file));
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

  RunOutcome run() try {
    mark_unfinished(options_.output);
    const SuiteResults earlier = folder_.earlier();
    std::size_t all = 0;
    std::size_t missing = 0;
    std::map<Rank, std::vector<launch::Series>> wanted;
    for (const Entry& entry : earlier.entries) {
      if (std::ranges::count(requirements_.ranks, entry.ranks) == 0) continue;
      all += earlier.launches();
      missing += wanted[entry.ranks].emplace_back(series_of(entry, earlier.launches())).missing.size();
    }
    if (missing < all)
      note(fmt::format("{} has {} of the {} already", options_.output, all - missing,
                       count_of(all, "launch")));
    std::vector<launch::Series> ready;
    for (auto& [ranks, series] : wanted) {
      const bool has_work =
          std::ranges::any_of(series, [](const launch::Series& each) { return !each.missing.empty(); });
      // With nothing to launch, one check still tells whether the results there are of this platform.
      if ((has_work || (missing == 0 && layouts_.empty())) && !survey(ranks, earlier, has_work)) continue;
      std::ranges::move(series, std::back_inserter(ready));
    }
    if (layouts_.empty() && !outcome_.failures.empty()) fail("{}", outcome_.failures[0]);
    queue_.make(ready, options_.output, most_replay_s);
    for (const launch::Series& series : ready) {
      if (!series.failure.empty()) outcome_.failures.push_back(series.title + ": " + series.failure);
      if (series.failure.empty()) outcome_.launches_left += series.missing.size();
    }
    folder_.save_record();
    if (outcome_.failures.empty() && outcome_.launches_left == 0) {
      folder_.complete();
      mark_finished(options_.output);
    }
    outcome_.folder = folder_.path();
    return std::move(outcome_);
  } catch (const launch::Interrupted&) {
    fail("interrupted; the same command, without --force, goes on from here");
  }

 private:
  launch::Series series_of(const Entry& entry, std::uint64_t launches) {
    const Member& member = *kit_.manifest.find(entry.member);
    const std::string prefix = entry_name(member.name, entry.ranks) + "/";
    std::set<std::uint64_t> missing = launch::numbers_between(1, launches);
    std::erase_if(missing, [&](std::uint64_t number) {
      return std::ranges::count(entry.platform.launches,
                                fmt::format("{}/{}{}", folder_.path(), prefix, number), &Result::folder) > 0;
    });
    const auto arguments = [&](std::uint64_t number) -> std::vector<std::string> {
      return {member_file(member, entry), "--placement", placement_of(member), "--seed",
              std::to_string(number),     label()};
    };
    const auto keep = [this](const Result& /*result*/, const std::string& draft, const std::string& name) {
      folder_.add_result(draft, name);
    };
    return {fmt::format("{} on {}", member.name, count_of(entry.ranks, "rank")),
            launcher_for(entry.ranks),
            missing,
            arguments,
            keep,
            prefix};
  }

  /// A check of the links shows that the launcher works, how it lays the ranks out, and with which settings.
  /// False if it does not. Without time for it there is none for a launch either.
  bool survey(Rank ranks, const SuiteResults& earlier, bool has_work) try {
    if (!queue_.has_time()) return true;
    queue_.show(fmt::format("the links, on {}", count_of(ranks, "rank")));
    const WorkFolder draft(options_.output);
    const std::string name = entry_name("links", ranks);
    const auto [ending, outcome, result, check] =
        queue_.run(launcher_for(ranks), {"--links", label()}, draft.path() + "/" + name,
                   std::max(queue_.time_left() / 2, 20.0));
    if (!check)
      fail("the first launch left no result in {}. It {}\n`a2av doctor -- LAUNCHER...` tries a launcher",
           options_.output, outcome.ending());
    check_layout(ranks, *check, earlier);
    if (const Result* launch = earlier.any_launch()) folder_.require_same_mpi(*launch, *check);
    if (has_work) folder_.add_result(draft.path(), name);
    layouts_[ranks] = ranks_by_host(*check);
    return true;
  } catch (const launch::Interrupted&) {
    throw;
  } catch (const OtherResults&) {
    throw;
  } catch (const Error& error) {
    outcome_.failures.push_back(fmt::format("on {}: {}", count_of(ranks, "rank"), error.what()));
    return false;
  }

  void check_layout(Rank ranks, const LinkCheck& check, const SuiteResults& earlier) const {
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

  /// It is written when it is first needed.
  std::string member_file(const Member& member, const Entry& entry) {
    std::string path = absolute_path(fmt::format("{}/{}/{}.a2av", traces_.path(), entry.ranks, member.name));
    if (path_exists(path)) return path;
    const Trace trace = member_trace(kit_, member, layouts_.at(entry.ranks));
    const std::uint64_t identity = trace_identity(trace);
    std::uint64_t& recorded = folder_.record.traffic[entry_name(member.name, entry.ranks)];
    if (!entry.platform.launches.empty() && recorded != identity)
      fail("its earlier launches had other traffic; choose another folder");
    recorded = identity;
    if (share_between_ranks(trace) < kit_.manifest.least_between_ranks)
      folder_.record.uncounted.insert(entry_name(member.name, entry.ranks));
    make_folder(parent_folder(path));
    write_trace(trace, path);
    return path;
  }

  [[nodiscard]] launch::Launch launcher_for(Rank ranks) const {
    launch::Launch launch{options_.launcher, launch::own_environment()};
    const Rank per_node = requirements_.ranks_per_node.value_or(1);
    for (std::string& word : launch.command) {
      for (const auto& [mark, value] :
           {std::pair("{ranks}", ranks), std::pair("{nodes}", (ranks + per_node - 1) / per_node)}) {
        for (std::size_t at = 0; (at = word.find(mark)) != std::string::npos;)
          word.replace(at, std::string_view(mark).size(), std::to_string(value));
      }
    }
    return launch;
  }

  [[nodiscard]] std::string label() const { return "--label=" + file_name(options_.output); }

  const Kit& kit_;
  const RunOptions& options_;
  Requirements requirements_;
  launch::Queue queue_{
      {options_.limit.seconds - closing_s, options_.limit.is_default},
      static_cast<double>(requirements_.ranks.size() * (requirements_.launches.value_or(1) + 2))};
  RunFolder folder_;
  WorkFolder traces_{options_.output};
  std::map<Rank, std::vector<Rank>> layouts_;  ///< per rank count, the ranks of each host
  RunOutcome outcome_;
};

}  // namespace

RunOutcome run_suite(const Kit& kit, const RunOptions& options) { return Runner(kit, options).run(); }

}  // namespace a2av::suite
