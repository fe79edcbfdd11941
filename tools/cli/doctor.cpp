#include <algorithm>

#include "core/base/files.hpp"
#include "core/base/json.hpp"
#include "core/base/units.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/doctor_trial.hpp"
#include "tools/launch/installation.hpp"
#include "tools/launch/linked_mpi.hpp"

namespace a2av::cli {
namespace {

Usage doctor_usage() {
  return {
      "a2av doctor [options] [-- LAUNCHER...]",
      "Says what this build can do. Given a launcher, it makes a small capture and replay through it,\nand "
      "names what is wrong and the remedy. The exit status is then 1.",
      "a2av doctor -- srun --mpi=pmix -N 2 -n 4",
      {{"patterns", "", "print only the folder of the shipped traces and inputs"},
       {"json", "", "print JSON"},
       {"log-dir", "FOLDER", "where the ranks are to log (default: the working directory)"},
       {"timeout", "TIME", "for each of the three launches (default: 60s)"}}};
}

struct Build {
  std::vector<std::string> recorders = launch::installed_recorders();
  bool has_replay = path_exists(installed_path("bin/a2av-replay"));
  std::optional<launch::LinkedMpi> mpi = launch::linked_mpi(installed_path("bin/a2av-replay"));
  bool simgrid = path_exists(installed_path("bin/a2av-simgrid"));
  bool scotch = A2AV_HAS_SCOTCH != 0;
  bool symbols = A2AV_HAS_DW != 0;
};

std::vector<Check> faults_of(const Build& build) {
  std::vector<Check> faults;
  try {
    if (build.has_replay) launch::library_folder();
  } catch (const Error& error) {
    faults.push_back({"library", false, error.what(), "install a2av again, whole"});
  }
  if (build.mpi && !build.mpi->found) {
    faults.push_back({"mpi", false,
                      "a2av-replay needs " + build.mpi->library + ", which the loader does not find",
                      "load your MPI's module, or put its lib on LD_LIBRARY_PATH; Open MPI needs the openmpi "
                      "archive, and the others mpich"});
  }
  return faults;
}

std::string doctor_text(const Build& build, const std::vector<Check>& checks) {
  constexpr auto families = std::to_array<Named<std::string_view>>(
      {{"openmpi", "Open MPI"}, {"mpich", "MPICH's ABI"}, {"standard", "MPI 5's standard ABI"}});
  std::vector<std::string> recorders;
  for (const std::string& abi : build.recorders) recorders.emplace_back(row_named(families, abi).value);
  std::string replay = build.has_replay ? "yes" : "no: built without MPI";
  if (build.mpi)
    replay =
        build.mpi->found ? build.mpi->version + "\n               " + build.mpi->library : build.mpi->library;

  std::string text = fmt::format(
      "a2av {} in {}\n  recorders    {}\n  replay       {}\n  SimGrid      {}\n  Scotch       {}\n  symbols  "
      "    {}\n",
      A2AV_VERSION, installed_path("."), recorders.empty() ? "none" : join(recorders, ", "), replay,
      build.simgrid ? "yes" : "no: `a2av simulate` reads no SimGrid platform files",
      build.scotch ? "yes" : "no: the optimised placement only refines simple ones",
      build.symbols ? "yes" : "no: call sites have addresses only");
  if (!checks.empty()) text += "\n";
  for (const Check& check : checks) {
    text += fmt::format("{:<6}{:<14}{}\n", check.ok ? "ok" : "FAIL", check.name, check.detail);
    if (!check.ok) text += fmt::format("      Remedy: {}\n", check.remedy);
  }
  if (checks.empty()) text += "\nTo try a launcher too: a2av doctor -- mpirun -np 2\n";
  std::string clean;
  for (Lines lines(text); lines.next();) clean += printable(lines.line()) + "\n";
  return clean;
}

std::string doctor_json(const Build& build, const std::vector<Check>& checks, bool ok) {
  Json json{{"version", A2AV_VERSION},
            {"ok", ok},
            {"recorders", build.recorders},
            {"replay_mpi", nullptr},
            {"simulator", true},
            {"simgrid", build.simgrid},
            {"scotch", build.scotch},
            {"symbols", build.symbols},
            {"checks", Json::array()}};
  if (build.mpi) {
    json["replay_mpi"] = {{"library", build.mpi->library},
                          {"found", build.mpi->found},
                          {"version", build.mpi->version},
                          {"abi", build.mpi->abi}};
  }
  for (const Check& check : checks)
    json["checks"].push_back(
        {{"name", check.name}, {"ok", check.ok}, {"detail", check.detail}, {"remedy", check.remedy}});
  return json_text(json);
}

int run_doctor(const Arguments& arguments) {
  if (arguments.has("patterns")) {
    write_file("-", installed_path("share/a2av/patterns") + "\n");
    return 0;
  }
  const double limit_s = arguments.get("timeout", above_zero(parse_time)).value_or(60);
  const Build build;
  std::vector<Check> checks = faults_of(build);
  if (!arguments.operands().empty() && !build.has_replay)
    checks.push_back({"replay", false, "a2av-replay is not installed", "build a2av with MPI"});
  if (!arguments.operands().empty() && checks.empty())
    checks = try_launcher(arguments.operands(), arguments.text("log-dir").value_or("."), limit_s);
  const bool ok = std::ranges::all_of(checks, &Check::ok);
  write_file("-", arguments.has("json") ? doctor_json(build, checks, ok) : doctor_text(build, checks));
  return ok ? 0 : 1;
}

}  // namespace

const Command doctor_command{"doctor", "check this build, and a launcher, before a real job", doctor_usage,
                             run_doctor};

}  // namespace a2av::cli
