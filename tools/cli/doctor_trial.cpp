#include "tools/cli/doctor_trial.hpp"

#include <algorithm>
#include <set>

#include "core/base/files.hpp"
#include "core/base/units.hpp"
#include "core/base/work_folder.hpp"
#include "core/trace/file/trace_file.hpp"
#include "core/trace/join/join.hpp"
#include "generators/families/families.hpp"
#include "tools/launch/command_line.hpp"
#include "tools/launch/forwarding.hpp"
#include "tools/launch/installation.hpp"
#include "tools/launch/linked_mpi.hpp"
#include "tools/launch/queue.hpp"

namespace a2av::cli {
namespace {

/// Each process prints its host, and what it can do. $1 is the trial's folder, and $2 a2av-replay.
/// It uses only what the shell has built in, since the launcher may leave it no PATH.
constexpr const char* probe_script =
    "read -r host </proc/sys/kernel/hostname; can=; "
    "while read -r line; do case $line in *liba2av_capture*) can=preload;; esac; done </proc/$$/maps; "
    "[ -x \"$2\" ] && can=\"$can installation\"; "
    "[ -e \"$1/trace.a2av\" ] && (: >\"$1/probe-$host\") 2>/dev/null && can=\"$can folder\"; "
    "echo \"a2av-probe $host $can\"";

class Trial {
 public:
  Trial(std::vector<std::string> launcher, const std::string& folder, double limit_s)
      : launcher_(std::move(launcher)), work_(folder, "--log-dir"), limit_s_(limit_s) {}

  std::vector<Check> run() {
    write_trace(generate(row_named(families(), "uniform"), {.ranks = 2, .bytes = 64}),
                folder_ + "/trace.a2av");
    if (probe() && passed("installation") && replay() && passed("preload") && passed("folder"))
      capture_replay();
    return std::move(checks_);
  }

 private:
  [[nodiscard]] launch::Launch launch_of(const std::vector<std::string>& program, bool captured) const {
    launch::Launch launch{launcher_, launch::own_environment()};
    launch.command.insert(launch.command.end(), program.begin(), program.end());
    return captured ? with_capture(launch, launch::library_folder(),
                                   launch::default_capture_settings(folder_ + "/logs"))
                    : launch;
  }

  [[nodiscard]] launch::Replayed run_replay(bool captured) const {
    return launch::Queue({limit_s_})
        .run(launch_of({}, captured),
             {folder_ + "/trace.a2av", "--rescale", "--samples", "3", "--sync", "barrier"},
             folder_ + "/result", limit_s_);
  }

  [[nodiscard]] bool passed(std::string_view name) const {
    return std::ranges::find(checks_, name, &Check::name)->ok;
  }

  bool probe() {
    if (launch::find_program(launcher_[0]).empty()) {
      checks_.push_back(
          {"launcher", false, "there is no program " + excerpt(launcher_[0]), "load your MPI's module"});
      return false;
    }
    const launch::Outcome outcome =
        run_for_output(launch_of({"/bin/sh", "-c", probe_script, "sh", folder_, replay_}, true), limit_s_);
    std::vector<std::vector<std::string_view>> answers;
    std::set<std::string_view> hosts;
    for (Lines lines(outcome.output); lines.next();) {
      const std::size_t start = lines.line().find("a2av-probe ");  // a launcher may label its lines
      if (start == std::string_view::npos || lines.line().find("$host") != std::string_view::npos) continue;
      answers.push_back(words(lines.line().substr(start)));
      hosts.insert(answers.back().at(1));
    }
    processes_ = answers.size();
    if (!outcome.succeeded() || answers.empty()) {
      checks_.push_back(
          {"launcher", false, "a shell under it " + outcome.ending(),
           outcome.timed_out
               ? "run this inside an allocation, or raise --timeout"
               : "give the launcher and its options alone, as in: a2av doctor -- mpirun -np 2"});
      return false;
    }
    checks_.push_back(
        {"launcher", true,
         fmt::format("starts {} on {}", count_of(processes_, "process"), count_of(hosts.size(), "host"))});

    const auto check_all = [&](const char* name, const std::string& holds, const std::string& fails,
                               const char* remedy) {
      std::set<std::string> without;
      for (const auto& answer : answers) {
        if (std::count(answer.begin() + 2, answer.end(), name) == 0) without.emplace(answer[1]);
      }
      std::vector<std::string> named(without.begin(), without.end());
      if (constexpr std::size_t most = 8; named.size() > most) {
        named.resize(most);
        named.push_back(fmt::format("and {} more", without.size() - most));
      }
      checks_.push_back(without.empty() ? Check{name, true, holds}
                                        : Check{name, false, fails + " " + join(named, ", "), remedy});
    };
    const std::string folder = folder_.substr(0, folder_.rfind('/'));
    check_all("installation", "every host sees a2av", replay_ + " is not on",
              "install a2av on a file system that all hosts share, at one path");
    check_all("preload", "reaches every process", "does not reach",
              passed("installation") ? "something between the launcher and the program drops LD_PRELOAD; "
                                       "preload by hand inside it (docs/capture.md)"
                                     : "mend the installation first");
    check_all("folder", "every host can write in " + folder,
              folder + " is not shared with, or cannot be written by,",
              "give --log-dir a folder on a shared file system, here and to `a2av capture`");
    return true;
  }

  [[nodiscard]] std::string remedy_for_replay() const {
    const auto mpi = launch::linked_mpi(replay_);
    if (mpi && !mpi->found) return "load the module of an MPI that has " + mpi->library;
    const std::string library = mpi ? mpi->version : "its MPI library";
    for (const launch::CommandPart& part : launch::split_command(launcher_)) {
      if (part.tool != launch::Tool::srun) continue;
      return fmt::format(
          "a2av-replay uses {}, for which srun needs --mpi={}; `srun --mpi=list` shows what it has", library,
          mpi && mpi->abi == "mpich" ? "pmi2" : "pmix");
    }
    return fmt::format(
        "a2av-replay uses {}; use that library's launcher, or an a2av that was built for this one", library);
  }

  /// Rank 0 alone reads the trace and writes the result, so this needs no shared folder.
  bool replay() {
    const auto [ending, outcome, result, check] = run_replay(false);
    const bool ran = result.has_value();
    const std::size_t ranks = ran ? result->ranks : 0;
    if (ranks == processes_) {
      checks_.push_back(
          {"replay", true, fmt::format("runs on {}, and every byte arrives", count_of(ranks, "rank"))});
      return true;
    }
    checks_.push_back(
        {"replay", false,
         ran ? fmt::format("ran on {}, not {}", count_of(ranks, "rank"), processes_) : outcome.ending(),
         passed("folder") ? remedy_for_replay() : "mend the folder first"});
    return false;
  }

  void capture_replay() {
    const launch::Outcome outcome = run_replay(true).outcome;
    const std::string logs = folder_ + "/logs";
    const auto launches =
        sort_into_launches(is_folder(logs) ? find_rank_logs(logs) : std::vector<std::string>());
    if (!outcome.succeeded() || launches.size() != 1) {
      checks_.push_back(
          {"capture", false,
           fmt::format("logged {}, and {}", count_of(launches.size(), "launch"), outcome.ending()),
           "see a2av's warning above; without a recorder, build a2av against this MPI"});
      return;
    }
    const Trace trace = join_logs(launches[0], false);
    const bool whole = trace.complete && !trace.calls.empty() && trace.notes.empty();
    checks_.push_back({"capture", whole,
                       whole ? fmt::format("records {} of {}", count_of(trace.calls.size(), "call"),
                                           count_of(trace.ranks, "rank"))
                             : join(trace.notes, "; "),
                       whole ? "" : "see docs/troubleshooting.md"});
  }

  std::vector<std::string> launcher_;
  WorkFolder work_;
  std::string folder_ = work_.path();
  double limit_s_;
  std::string replay_ = installed_path("bin/a2av-replay");
  std::size_t processes_ = 0;
  std::vector<Check> checks_;
};

}  // namespace

std::vector<Check> try_launcher(const std::vector<std::string>& launcher, const std::string& folder,
                                double limit_s) {
  return Trial(launcher, folder, limit_s).run();
}

}  // namespace a2av::cli
