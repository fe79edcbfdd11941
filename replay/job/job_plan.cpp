#include "replay/job/job_plan.hpp"

#include <algorithm>
#include <climits>

#include "core/base/bytes.hpp"

namespace a2av::replay {
namespace {

/// Of MPICH's 2,048, what the all-to-all calls leave.
constexpr std::size_t most_job_communicators = 200;
constexpr int anchor_unit_bits = 10;

double bytes_between_ranks(const Trace& trace) {
  double bytes = 0;
  for (const RestMessages& each : trace.rest->messages)
    bytes += each.src == each.dst ? 0 : static_cast<double>(each.bytes);
  for (const RestCollective& each : trace.rest->collectives) {
    const std::size_t ranks = trace.rest->groups[each.group].size();
    bytes += static_cast<double>(ranks) * bytes_of_member(each.function, each.bytes, ranks);
  }
  const std::vector<std::uint64_t> weights = weights_of(trace);
  for (Id pattern = 0; pattern < weights.size() && !trace.rest->stands_in; ++pattern) {
    for (const Cell& cell : trace.patterns[pattern].cells)
      bytes +=
          cell.src == cell.dst ? 0 : static_cast<double>(cell.bytes) * static_cast<double>(weights[pattern]);
  }
  return bytes;
}

}  // namespace

std::vector<AnchoredSteps> anchor_steps(const Trace& trace, const Excerpt& excerpt, Interrupts& interrupts) {
  LinkedExcerpt linked = link_steps(trace, excerpt);
  detach_buffered_sends(linked);
  std::vector<std::int64_t> anchors_ns;
  for (const Joint& joint : linked.joints) {
    const Step& step = linked.step(joint.last);
    if (step.bytes > (INT_MAX - 8) / (has_block_per_rank(step.function) ? joint.members : 1))
      throw Unplayable{"the job has a message or a collective of over 2 GiB"};
    anchors_ns.push_back(linked.enter_ns(joint.last));
  }
  interrupts.take_off(excerpt, linked);
  std::vector<AnchoredSteps> ranks;
  for (LinkedSteps& own : linked.ranks) {
    AnchoredSteps& anchored = ranks.emplace_back(AnchoredSteps{std::move(own.steps), {}});
    for (std::size_t index = 0; const Id joint : own.joints) {
      anchored.anchors_ns.push_back(joint == no_id ? anchored.steps[index].exit_ns : anchors_ns[joint]);
      ++index;
    }
    own = {};
  }
  return ranks;
}

JobPlans::JobPlans(const Trace& trace, std::size_t placements) {
  const Timeline& timeline = *trace.timings.timeline;
  totals = {timeline.run_ns, bytes_between_ranks(trace)};
  std::vector<std::vector<JobCommunicator>> communicators(trace.ranks);
  for (Id id = 0; const Group& group : timeline.communicators) {
    Id split = 0;
    for (const Rank rank : group) {
      if (!communicators[rank].empty()) split = std::max(split, communicators[rank].back().split + 1);
      if ((communicators[rank].size() + 1) * placements > most_job_communicators)
        throw Unplayable{"the job's collectives are on too many sets of ranks"};
    }
    for (Rank position = 0; const Rank rank : group)
      communicators[rank].push_back({id, split, position++, static_cast<Rank>(group.size())});
    totals.splits = std::max(totals.splits, split + 1);
    ++id;
  }
  std::vector<Id> probing_sites;
  for (Id site = 0; site < timeline.sites.size(); ++site) {
    if (timeline.sites[site].function.ends_with("probe")) probing_sites.push_back(site);
  }
  std::vector<ByteWriter> writers(trace.ranks);
  for (Rank rank = 0; rank < trace.ranks; ++rank) {
    writers[rank].varint(probing_sites.size());
    for (const Id site : probing_sites) writers[rank].varint(site);
    writers[rank].varint(communicators[rank].size());
    for (const auto [id, split, position, ranks] : communicators[rank]) {
      for (const Id number : {id, split, position, ranks}) writers[rank].varint(number);
    }
  }
  Interrupts interrupts(trace);
  for (const Excerpt& excerpt : timeline.excerpts) {
    excerpts.push_back({excerpt.begin_ns, excerpt.end_ns});
    for (Rank rank = 0; const auto& [steps, anchors_ns] : anchor_steps(trace, excerpt, interrupts)) {
      ByteWriter& writer = writers[rank++];
      writer.text(encode_steps(steps));
      for (std::int64_t last = 0; const std::int64_t anchor_ns : anchors_ns) {
        const std::int64_t anchor = anchor_ns >> anchor_unit_bits;
        writer.varint(zigzag(anchor - std::exchange(last, anchor)));
      }
      totals.steps += static_cast<double>(std::ranges::count_if(steps, &Step::is_joint));
      for (const Step& step : steps)
        totals.calls += step.kind.action == Action::poll ? static_cast<double>(step.bytes)
                        : step.kind.continues            ? 0
                                                         : 1;
    }
  }
  totals.interrupts = interrupts.totals();
  for (double* count : {&totals.steps, &totals.calls}) *count /= timeline.share_of_run() * trace.ranks;
  for (ByteWriter& writer : writers) encoded.push_back(writer.take());
}

JobPlan decode_job_plan(std::string_view bytes, Bytes most_bytes) {
  ByteReader reader(bytes);
  JobPlan plan;
  plan.probing_sites.resize(reader.length());
  for (Id& site : plan.probing_sites) site = reader.below(no_id);
  plan.communicators.resize(reader.length());
  for (JobCommunicator& each : plan.communicators)
    each = {reader.below(no_id), reader.below(no_id), reader.below(no_id), reader.below(no_id)};
  while (!reader.done()) {
    AnchoredSteps& own = plan.excerpts.emplace_back();
    own.steps = decode_steps(reader.text());
    for (Step& step : own.steps) {
      if (step.is_joint()) step.bytes = std::min(step.bytes, most_bytes);
    }
    for (std::int64_t anchor = 0; own.anchors_ns.size() < own.steps.size();)
      own.anchors_ns.push_back((anchor += unzigzag(reader.varint())) << anchor_unit_bits);
  }
  return plan;
}

}  // namespace a2av::replay
