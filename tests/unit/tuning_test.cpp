#include <algorithm>
#include <fstream>
#include <set>
#include <sstream>

#include "core/base/files.hpp"
#include "core/base/random.hpp"
#include "core/base/text.hpp"
#include "core/trace/builder.hpp"
#include "tests/unit/support.hpp"
#include "tools/launch/command_line.hpp"
#include "tools/launch/forwarding.hpp"
#include "tools/tuning/placing.hpp"
#include "tools/tuning/replays.hpp"
#include "tools/tuning/settings_file.hpp"
#include "tools/tuning/tuning_text.hpp"

using namespace a2av;
using namespace a2av::testing;
using namespace a2av::tuning;

namespace {

std::vector<std::string> command_of(std::string_view line) {
  const auto given = words(line);
  return {given.begin(), given.end()};
}

/// Launches of 1 s, whose figures are the product of the candidates' factors and of noise.
struct SimulatedLaunches {
  Search run(double limit_s, std::uint64_t seed) {
    std::vector<Candidate> candidates;
    for (std::size_t id = 0; id < factors.size(); ++id)
      candidates.push_back({"", id < topics.size() ? topics[id] : std::to_string(id), {}, ""});
    Random random(seed);
    left_s = limit_s;
    const auto launch = [&](const Choice& choice, std::uint64_t /*seed*/, double allowed_s) {
      double seconds = std::exp(noise * random.normal());
      for (const Id id : choice) seconds *= factors[id];
      if (fails && fails(choice, ++launches)) {
        left_s -= 0.1;
        return Attempt{unknown, "exit status 1", Attempt::Ending::failed};
      }
      const bool ends = std::isfinite(seconds) && allowed_s >= 1;
      left_s -= ends ? 1 : allowed_s;
      return ends ? Attempt{seconds} : Attempt{unknown, "hangs", Attempt::Ending::stopped};
    };
    return search(
        candidates, first_launch_s,
        {launch, [&] { return left_s; }, [](const std::string&) {}, [&](double) { return paired; }});
  }

  std::vector<double> factors;
  double noise = 0;
  std::vector<std::string> topics{};
  double left_s = 0;
  double first_launch_s = 1;
  std::vector<double> paired{};
  std::function<bool(const Choice&, int launch)> fails{};
  int launches = 0;
};

TEST_CASE("a launcher's failure is not blamed on a candidate") {
  const auto with = [](std::function<bool(const Choice&, int)> fails) {
    return SimulatedLaunches{.factors = {1, 0.5}, .fails = std::move(fails)}.run(60, 1);
  };
  CHECK(contains(error_of([&] { with([](const Choice&, int launch) { return launch > 1; }); }),
                 "the launcher no longer works"));

  const Search refused = with([](const Choice& choice, int) { return !choice.empty(); });
  CHECK((refused.none_ran() && !refused.concludes()));
  const Search one_broken = with([](const Choice& choice, int) { return choice == Choice{1}; });
  CHECK((one_broken.concludes() && !one_broken.helps()));
}

TEST_CASE("a slow first launch does not end the search") {
  const Search found = SimulatedLaunches{.factors = {1, 0.5}, .first_launch_s = 8}.run(30, 1);
  CHECK(found.helps());
  CHECK(found.finalist == Choice{1});
}

std::vector<std::string> candidate_names(const Trace& trace, const std::set<std::string>& variables,
                                         Rank hosts = 1) {
  Survey survey;
  for (const std::string& name : variables) survey.variables[name];
  survey.result.ranks = trace.ranks;
  survey.result.hosts.resize(hosts);
  std::vector<std::string> names;
  for (const Candidate& candidate : candidates_for(trace, survey, "/lib")) names.push_back(candidate.name);
  return names;
}

}  // namespace

TEST_CASE("the search sets together what gains together, and one of each topic") {
  SimulatedLaunches launches{{0.5, 0.6, 0.7, 1, 1, 1.5, INFINITY, 1}, 0.01, {"a", "a"}};
  const Search found = launches.run(90, 1);
  CHECK(found.finalist == Choice{0, 2});
  CHECK((found.helps() && found.ratio.low <= 0.35 && found.ratio.high >= 0.35));
  CHECK(launches.left_s >= 0);
  const auto of = [&](Id id) { return *std::ranges::find(found.contenders, Choice{id}, &Contender::choice); };
  CHECK(of(5).seconds.size() == 1);
  CHECK(of(0).seconds.size() > 3);
  CHECK((of(6).failure == "hangs" && of(6).seconds.size() == 1));
}

TEST_CASE("a candidate that gains nothing within a launch gets none of its own") {
  const Search found = SimulatedLaunches{.factors = {1, 0.5, 0.9}, .paired = {0.99, 0.5, unknown}}.run(60, 1);
  const auto of = [&](Id id) { return *std::ranges::find(found.contenders, Choice{id}, &Contender::choice); };
  CHECK((of(0).seconds.empty() && of(0).launches() == 1 && of(0).ratio == 0.99));
  CHECK((of(1).launches() == of(2).launches() + 1 && found.finalist == Choice{1, 2}));
  CHECK(SimulatedLaunches{.factors = {1, 1}, .paired = {1, 1}}.run(0.5, 1).concludes());
}

TEST_CASE("page faults are blamed for no more than the kernel's time, nor more than they can take") {
  Trace trace = trace_of_matrices(2, {{{0, 1, 8}}});
  trace.processes.assign(2, {.run_ns = 1'000'000'000});
  trace.processes[1].paging = {1'000'000, 200'000'000};
  CHECK(paging_share(trace) == 0.2);
  trace.processes[1].paging = {1000, 200'000'000};
  CHECK(paging_share(trace) == 0.003);
}

TEST_CASE("an unproven setting goes into a file of its own, which goes with the settings") {
  const ScratchFolder folder;
  Tuning tuning{{"t", {"mpirun"}, ""}};
  tuning.launched.ranks = 2;
  tuning.candidates = {{"", "", {{"A", "1"}}, ""}};
  tuning.search = {{}, {0}, {0.5, 0.4, 0.6}, 9};
  CHECK_FALSE(allocator_candidate({}));
  tuning.unproven = allocator_candidate({{}, {{"glibc.malloc.mmap_threshold", ""}}});
  write_settings(folder / "s", tuning, "");
  const auto variables = [&](const char* name) {
    std::ostringstream text;  // `read_text` would make it an input, which nothing replaces
    text << std::ifstream(folder / name).rdbuf();
    return parse_settings(text.str(), name, {}).variables;
  };
  CHECK(variables("s") == launch::Environment{{"A", "1"}});
  CHECK((variables("s.unproven").at("A") == "1" && variables("s.unproven").at("MALLOC_MMAP_MAX_") == "0"));
  CHECK(contains(tuning_text(tuning, "s"), "a2av run s.unproven --confirm 5 -- mpirun PROGRAM"));

  tuning.unproven.reset();
  check_settings_output(folder / "s", true);
  write_settings(folder / "s", tuning, "");
  CHECK_FALSE(path_exists(folder / "s.unproven"));
  write_file(folder / "s.unproven", "mine");
  CHECK(contains(error_of([&] { check_settings_output(folder / "s", true); }), "s.unproven"));
}

TEST_CASE("luck is not reported as gain, and does not flatter one") {
  int false_gains = 0;
  int found_gains = 0;
  double log_ratios = 0;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    SimulatedLaunches launches{std::vector<double>(10, 1), 0.15};
    false_gains += launches.run(60, seed).helps() ? 1 : 0;
    launches.factors[7] = 0.5;
    const Search found = launches.run(60, seed);
    found_gains += found.helps() ? 1 : 0;
    log_ratios += std::log(found.ratio.value);
  }
  CHECK(false_gains <= 6);
  CHECK(found_gains >= 285);
  CHECK(near(std::exp(log_ratios / 300), 0.5, 0.02));
}

TEST_CASE("a candidate that is too quick for the clocks has a figure, and not a flattering one") {
  Result result;
  result.groups = {{0, 1}};
  result.patterns.resize(3);
  result.conditions.emplace_back().exchange = "alltoallv";
  result.replay()->clock_error = 10;
  result.cases = {{.pattern = 0, .form = "", .weight = 1, .time = {900}, .transfer = {100}},
                  {.pattern = 1, .form = "", .weight = 2, .time = {900}},
                  {.pattern = 2, .form = "", .weight = 1, .time = {5}}};
  CHECK(transfer_at_most(result) == 100 + 2 * 20 + 5);
}

TEST_CASE("a search without time has no conclusion") {
  SimulatedLaunches launches{{0.5, 1}, 0.01};
  const Search found = launches.run(GENERATE(0.5, 3.0, 8.5), 1);
  CHECK_FALSE((found.helps() || found.concludes()));
  CHECK(launches.left_s >= 0);
}

TEST_CASE("a search that had no time for some candidates does not say that nothing helps") {
  CHECK_FALSE(SimulatedLaunches{{1, 1, 1, 1, 1, 1, 0.5}, 0.001}.run(12, 1).concludes());
  CHECK(SimulatedLaunches{{1, 1, 1, 1, 1, 1, 1}, 0.001}.run(30, 1).concludes());
}

TEST_CASE("candidates are those that the library has, and that the trace can feel") {
  Trace trace = trace_of_matrices(2, {{{0, 1, 10'000}, {1, 0, 10'000}}});
  const std::vector<std::string> ours{"exchange ialltoallv", "exchange sparse", "exchange pairwise"};
  CHECK(candidate_names(trace, {"glibc.malloc.mmap_threshold"}) == ours);
  trace.notes.push_back("in call 0" + std::string(trusted_senders_note));
  const std::set<std::string> limits{"btl_vader_eager_limit", "btl_tcp_eager_limit"};
  CHECK(candidate_names(trace, limits) == std::vector<std::string>{"eager to 32 KiB on a node"});
  CHECK(candidate_names(trace, limits, 2).empty());
  trace.notes.clear();
  trace.calls[0].form.in_place = true;
  CHECK(candidate_names(trace, {"coll_tuned_alltoallv_algorithm"}).empty());
}

TEST_CASE("candidates are those that the parts at work read") {
  std::vector<Cell> cells;
  for (Rank peer = 1; peer < 8; ++peer) cells.push_back({0, peer, 20'000});
  const Trace trace = trace_of_matrices(8, {cells});
  const auto variables = [&](const char* mpi, const char* transport, const char* component) {
    Survey survey;
    for (const char* name :
         {"btl_vader_eager_limit", "coll_tuned_alltoallv_algorithm", "coll_hcoll_enable", "coll_ucc_enable",
          "coll_han_priority", "UCX_RNDV_SCHEME", "MPIR_CVAR_ALLTOALL_THROTTLE"})
      survey.variables[name];
    survey.variables["UCX_RNDV_THRESH"] = "intra:auto,inter:auto";
    survey.result.ranks = 8;
    survey.result.hosts.resize(2);
    survey.result.mpi = mpi;
    survey.result.transport = transport;
    survey.result.collectives = component;
    std::string all;
    for (const Candidate& candidate : candidates_for(trace, survey, "/lib")) {
      for (const Assignment& each : candidate.assignments) all += each.name + "=" + each.value + " ";
    }
    return all;
  };
  const std::string usual = variables("Open MPI v4.1.4", "ob1", "tuned");
  CHECK((contains(usual, "btl_vader") && contains(usual, "coll_tuned") && !contains(usual, "UCX_")));
  CHECK(
      (contains(usual, "hcoll_enable=1") && contains(usual, "ucc_enable=1") && !contains(usual, "coll_han")));
  CHECK((contains(usual, "window-2") && !contains(usual, "window-8")));
  const std::string vendors = variables("Open MPI v4.1.4", "ucx", "hcoll");
  CHECK((!contains(vendors, "btl_") && !contains(vendors, "coll_tuned") &&
         !contains(vendors, "hcoll_enable=1")));
  CHECK((contains(vendors, "hcoll_enable=0") && contains(vendors, "_SCHEME") && contains(vendors, "intra:")));
  CHECK(contains(variables("Open MPI v6.0.0", "ucx", "han"), "coll_han_priority=0"));
  const std::string cray = variables("MPI VERSION    : CRAY MPICH version 8.1", "ofi", "");
  CHECK((contains(cray, "MPICH_ALLTOALLV_THROTTLE") && contains(cray, "FI_CXI_RX_MATCH_MODE")));
  CHECK((!contains(cray, "I_MPI") && !contains(cray, "MPIR_CVAR") && !contains(cray, "UCX_")));
}

TEST_CASE("a setting that the library does not take is found out") {
  Candidate candidate{"", "", {{"OMPI_MCA_limit", "32k"}}, ""};
  candidate.listed_as = "limit";
  const Survey before{{}, {{"limit", "4096"}}};
  const ReadBack changed = read_back(candidate, before, {{}, {{"limit", "32768"}}});
  CHECK((changed.took_effect && changed.text == "limit=32768"));
  CHECK_FALSE(read_back(candidate, before, before).took_effect);
  CHECK(read_back(candidate, before, {}).text.empty());

  Survey after;
  after.result.collectives = "tuned";
  candidate.component = "ucc";
  CHECK_FALSE(read_back(candidate, before, after).took_effect);
  candidate.drops_component = true;
  CHECK(read_back(candidate, before, after).took_effect);
}

TEST_CASE("a placement takes the place of the launcher's own options for that") {
  const auto [variable, given, wanted] = GENERATE(table<std::string, std::string, std::string>({
      {"SLURM_HOSTFILE", "srun -N 2 -n 4 --ntasks-per-node=2 app -N 3", "srun -n 4 app -N 3"},
      {"SLURM_HOSTFILE", "srun -N2 -n4 --distribution block app", "srun -n4 app"},
      {"A2AV_RANKFILE", "mpirun --map-by node -np 4 app", "mpirun --map-by rankfile:file=f -np 4 app"},
      {"A2AV_MACHINEFILE", "mpiexec -ppn 2 -n 4 app", "mpiexec -machinefile f -n 4 app"},
      {"OTHER", "srun -N 2 app", "srun -N 2 app"},
  }));
  CHECK(join(placing_command(command_of(given), {{variable, "f"}}), " ") == wanted);
  CHECK(contains(error_of([] {
                   placing_command({"./job.sh"}, {{"A2AV_RANKFILE", "f"}});
                 }),
                 "rankfile:file=f"));
}

TEST_CASE("a rank that is not where the placement says is named") {
  const ScratchFolder folder;
  write_file(folder / "f", "a\nb\na\n");
  const auto fault = [&](std::initializer_list<Id> hosts) {
    std::vector<Process> processes;
    for (const HostId host : on_hosts(hosts)) processes.push_back({host});
    return misplacement({{"SLURM_HOSTFILE", folder / "f"}}, {"a.cluster", "b.cluster"}, processes);
  };
  CHECK(fault({0, 1, 0}).empty());
  CHECK(contains(fault({0, 0, 1}), "rank 1 ran on a.cluster"));
}

TEST_CASE("a placement is given to each launcher in its own way") {
  const Trace trace = trace_of_matrices(4, {{{0, 2, 1000}, {1, 3, 1000}}});
  Result launched;
  launched.ranks = 4;
  launched.hosts = {"a", "b"};
  for (const HostId host : on_hosts({0, 0, 1, 1})) launched.processes.push_back({host});
  const auto [mpi, launcher, variable, file] =
      GENERATE(table<std::string, std::string, std::string, std::string>({
          {"Open MPI v4.1.4", "mpirun", "OMPI_MCA_rmaps_rank_file_path", "slot=3-5\n"},
          {"Open MPI v5.0.3", "mpirun", "A2AV_RANKFILE", "slot=3-5\n"},
          {"Intel(R) MPI Library", "mpiexec", "A2AV_MACHINEFILE", "a\nb\na\n"},
          {"Open MPI v5.0.3", "srun", "SLURM_HOSTFILE", "a\nb\na\n"},
          {"MPICH Version: 4", "mpiexec", "HYDRA_HOST_FILE", "a\nb\na\n"},
      }));
  launched.mpi = mpi;
  const auto candidate = placement_candidate(trace, launched, {launcher}, 3);
  REQUIRE(candidate);
  CHECK(candidate->assignments[0].name == variable);
  CHECK(contains(candidate->file, file));
  CHECK_FALSE(
      placement_candidate(trace_of_matrices(4, {{{0, 1, 1000}, {2, 3, 1000}}}), launched, {launcher}, 1));
}

TEST_CASE("settings are read as users type them") {
  const std::string text =
      GENERATE("export A=1\nexport B=x", "A=1\r\n\r\nB=x\r\n", "EXPORT A = 1 ;\n\texport B=\"x\" # why\n",
               "A=1\nB='x'\nexport A B\n", "export A=2 B=x\nexport A=1");
  CHECK(parse_settings(text, "s", {}).variables == launch::Environment{{"A", "1"}, {"B", "x"}});
}

TEST_CASE("a settings file that is not plain data is refused, with its line") {
  const std::string line =
      GENERATE("export A='x", "export A=$(id)", "export A=${B:=x}", "export A=a b", "export 1A=x", "unset A",
               "export A=x\\", "export A=$1", "export A=x|y", "export A=${B:+'x'}");
  CHECK(contains(error_of([&] { parse_settings("\n" + line, "s", {}); }), "s, line 2"));
}

TEST_CASE("values cannot grow without end") {
  std::string text = "A=xx\n";
  for (int line = 0; line < 60; ++line) text += "A=$A$A\n";
  CHECK(contains(error_of([&] { parse_settings(text, "s", {}); }), "longer than"));
}

TEST_CASE("a written file gives its values back, whatever they and its comments hold") {
  const ScratchFolder folder;
  const std::string odd = "/a b/it's $(x) `y` \"z\"";
  Tuning tuning{{"t\nexport EVIL=1", {}, ""}};
  tuning.launched.mpi = GENERATE("Open MPI v4.1.4, package", "Open MPI v5.0.1, package");
  tuning.launched.ranks = 8;
  tuning.launched.hosts = {"a", "b"};
  tuning.candidates = {{"", "", {{"A", odd}, {"LD_PRELOAD", "ours.so", ':'}}, "two\nlines"}};
  tuning.search = {{}, {0}, {0.5, 0.4, 0.6}, 9};
  write_settings(folder / "s", tuning, tuning_summary(tuning));
  const std::string text = read_text(folder / "s");
  const Settings settings = parse_settings(text, "s", {{"LD_PRELOAD", "theirs.so"}});
  CHECK(settings.variables == launch::Environment{{"A", odd}, {"LD_PRELOAD", "theirs.so:ours.so"}});
  CHECK((settings.ranks == 8 && settings.mpi == tuning.launched.mpi.substr(0, 15)));
  if (contains(tuning.launched.mpi, "v4")) {
    CHECK(read_text(folder / "s.forward") == "-x A\n-x LD_PRELOAD\n");
    CHECK(contains(text, folder / "s.forward"));
  } else {
    CHECK(contains(text, "OMPI_*},A,LD_PRELOAD"));
  }
}

TEST_CASE("settings pass a launcher's narrowing, and their preload goes last") {
  const ScratchFolder folder;
  const auto [given, wanted] = GENERATE(table<std::string, std::string>({
      {"srun --export=NONE app", "srun --export=A,LD_PRELOAD app"},
      {"mpiexec -genvnone app", "mpiexec -genvlist A,LD_PRELOAD app"},
      {"mpirun -x LD_PRELOAD=x app", "mpirun -x LD_PRELOAD=x:ours app"},
      {"mpirun app LD_PRELOAD=x", "mpirun app LD_PRELOAD=x"},
  }));
  const launch::Launch launch =
      with_settings({command_of(given), {}}, {{{"A", "1"}, {"LD_PRELOAD", "ours"}}}, folder / "");
  CHECK(join(launch.command, " ") == wanted);
  CHECK(read_text(launch.environment.at(launch::tune_files_variable)) == "-x A\n-x LD_PRELOAD\n");
}

TEST_CASE("a launch line tells its number of ranks, or nothing") {
  const auto [line, ranks] = GENERATE(table<std::string, std::uint64_t>({{"mpirun -np 4 app -n 3", 4},
                                                                         {"srun -N 2 -n8 app", 8},
                                                                         {"time srun --ntasks=6 app", 6},
                                                                         {"mpiexec -n 2 a : -n 3 b", 5},
                                                                         {"mpiexec -n 2 a : b", 0},
                                                                         {"mpirun app", 0},
                                                                         {"nice -n 5 app", 0},
                                                                         {"mpirun -np", 0}}));
  CHECK(launch::processes_asked_for(launch::split_command(command_of(line))).value_or(0) == ranks);
}

TEST_CASE("runs are compared in pairs, so that a drift does not hide a gain") {
  Confirmation runs;
  for (const double mood : {1.0, 2.0, 3.0, 4.0, 5.0}) {
    runs.with.push_back({0.8 * mood, (0.5 + mood / 1000) * mood, 9});
    runs.without.push_back({mood, mood, 9});
  }
  judge(runs);
  CHECK((near(runs.run.ratio.value, 0.8) && runs.run.verdict == Verdict::faster));
  CHECK(near(runs.transfer.ratio.value, 0.503));
  runs.without[2].run = unknown;
  judge(runs);
  CHECK((runs.of_command && runs.run.verdict == Verdict::same));
}

TEST_CASE("what makes the calls faster and the whole job slower is not set") {
  Tuning tuning{{"t", {"mpirun"}, ""}};
  tuning.candidates = {{"quick", "", {{"A", "1"}}, ""}};
  tuning.search = {{}, {0}, {0.5, 0.4, 0.6}, 9};
  tuning.job_ratio = {0.9, 0.85, 0.95};
  CHECK((tuning.chosen().size() == 1 && tuning.predicted_run_ratio() == 0.9));
  tuning.job_ratio = {1.03, 1.02, 1.04};
  CHECK((tuning.chosen().empty() && tuning.predicted_ratio().value == 1));
  CHECK(contains(tuning_text(tuning, "s"), "the whole job then takes 1.03 times as long.\nNothing is set."));
}
