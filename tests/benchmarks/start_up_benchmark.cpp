// start_up_benchmark TRACE: the replay's own planning and distribution, for as many processes as the trace
// has ranks, under the launched and a random placement. Files stand in for the network, so that process 0
// runs alone and its memory can be read. The others then run one after another.

#include <sys/resource.h>

#include <chrono>
#include <deque>
#include <map>

#include "core/base/files.hpp"
#include "core/trace/file/trace_file.hpp"
#include "replay/job/job_plan.hpp"
#include "replay/plan/scatter.hpp"
#include "replay/record/result_draft.hpp"

namespace {

using namespace a2av;
using namespace a2av::replay;

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

struct Sent {
  Id plan = 0;
  ProcessId to{};
  std::string file;
};

std::vector<Sent> run_root(const Workload& workload) {
  Cluster cluster;
  for (Id process = 0; process < workload.trace.ranks; ++process) {
    if (process % 64 == 0) cluster.hosts.push_back(fmt::format("node{}", process / 64));
    cluster.host_of_process.push_back(HostId{process / 64});
  }
  DesignOptions options;
  options.placements = {"launched", "random"};
  const Design design = design_for(options, workload, cluster);
  LaunchPlanner planner(workload.trace, design);
  ResultDraft draft({}, workload, design, planner.whole());
  std::vector<Sent> sent;
  for (Id plan = 0; plan < design.planned.size(); ++plan) {
    const auto send = [&](ProcessId to, std::string_view bytes) {
      write_file(sent.emplace_back(Sent{plan, to, fmt::format("message-{}", sent.size())}).file, bytes);
    };
    scatter(ProcessId{0}, workload.trace.ranks,
            [&](ProcessId process) { return encode_plan(planner.plan_for(plan, process)); }, {send, {}});
    draft.add_ranks(planner.rank_figures(plan));
  }
  return sent;
}

struct Totals {
  double bytes = 0;
  int steps = 0;  ///< the longest chain of messages that wait for each other
};

Totals run_others(std::span<const Sent> from_root, Id processes, Id plan) {
  Totals totals;
  std::vector<std::deque<std::pair<std::string, int>>> inboxes(processes);
  std::vector<int> steps(processes);
  const auto deliver = [&](Id from, ProcessId to, std::string_view bytes) {
    inboxes[number_of(to)].emplace_back(bytes, ++steps[from]);
    totals.bytes += static_cast<double>(bytes.size());
    totals.steps = std::max(totals.steps, steps[from]);
  };
  for (const Sent& message : from_root) {
    if (message.plan == plan) deliver(0, message.to, read_file(message.file));
  }
  for (Id own = 1; own < processes; ++own) {
    const auto receive = [&](ProcessId /*from*/) {
      auto [bytes, arrival] = std::move(inboxes[own].at(0));
      inboxes[own].pop_front();
      steps[own] = std::max(steps[own], arrival);
      return bytes;
    };
    const auto send = [&](ProcessId to, std::string_view bytes) { deliver(own, to, bytes); };
    if (decode_plan(scatter(ProcessId{own}, processes, {}, {send, receive})).calls.empty())
      fail("process {} has no calls", own);
  }
  return totals;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const double began = seconds_now();
  const Workload workload =
      workload_of(read_trace(argv[1]), {argv[1], ReplayMode::trace, false, {}}, {}, true);
  const std::vector<Sent> sent = run_root(workload);
  if (workload.trace.timings.timeline) {
    const JobPlans plans(workload.trace, 2);
    fmt::print("{} steps, {} bytes a rank; ", workload.trace.timings.timeline->calls,
               plans.encoded[0].size());
  }
  const double root_s = seconds_now() - began;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const Totals launched = run_others(sent, workload.trace.ranks, 0);
  const Totals random = run_others(sent, workload.trace.ranks, 1);
  fmt::print("process 0: {:.3f} s, {:.0f} MB; all in turn: {:.3f} s; {:.2f} MB sent, in {} steps a plan\n",
             root_s, static_cast<double>(usage.ru_maxrss) * 1024 / 1e6, seconds_now() - began,
             (launched.bytes + random.bytes) / 1e6, std::max(launched.steps, random.steps));
}
