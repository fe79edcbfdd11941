#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "report/page/sections/sections.hpp"
#include "report/text/comparison_text.hpp"
#include "report/text/findings.hpp"
#include "report/text/rest_text.hpp"

namespace a2av::page {
namespace {

std::string cost_answer(const Cost& cost) {
  if (cost.shared_cores || !std::isnan(cost.share_of_run())) return cost_sentences(cost)[0];
  if (std::isnan(cost.spent))
    return "The trace says what its all-to-all calls sent, but not how long they took.";
  return fmt::format(
      "A rank spends up to {} in all-to-all calls. The trace does not say how long the whole run was.",
      format_time(cost.spent));
}

std::string unevenness(const PatternMetrics& metrics) {
  const bool sends = metrics.send_imbalance >= metrics.recv_imbalance;
  const Rank active = sends ? metrics.senders : metrics.receivers;
  return fmt::format("{}the busiest rank {} {:.1f} times the mean",
                     active < metrics.ranks ? fmt::format("the bytes {} only {} of the {} ranks, and ",
                                                          sends ? "come from" : "go to", format_count(active),
                                                          format_count(metrics.ranks))
                                            : "",
                     sends ? "sends" : "receives", std::max(metrics.send_imbalance, metrics.recv_imbalance));
}

/// Empty unless the trace says where the rest of its run went.
std::string rest_sentence(const Profile& profile) {
  if (!profile.breakdown || std::isnan(profile.breakdown->run) || !profile.breakdown->whole) return {};
  std::vector<std::string> parts;
  for (const auto& [part, seconds] : parts_of(*profile.breakdown)) {
    if (part != JobPart::all_to_all && seconds >= least_share_of_run * profile.breakdown->run)
      parts.push_back(
          fmt::format("{} to {}", run_percent(seconds / profile.breakdown->run), part_name(part)));
  }
  return parts.empty() ? "" : fmt::format("The run also gives {}.", listed(parts));
}

void add_cause(const TraceInput& input, Answer& answer) {
  const CauseText cause = likely_cause(input);
  answer.sentences.insert(answer.sentences.end(), {costliest_sentence(input.profile), cause.sentence});
  answer.advice = cause.advice;
  const double waiting = input.profile.waiting_share;
  if (const std::string late = lateness_sentence(input); !late.empty() && waiting > 0.05) {
    answer.sentences.push_back(!input.findings.ranked.empty() &&
                                       input.findings.ranked[0].cause == Cause::late_ranks
                                   ? late
                                   : fmt::format("Waiting for late ranks is {} of the calls' time. {}",
                                                 format_percent(waiting), late));
  }
}

}  // namespace

std::string costliest_sentence(const Profile& profile) {
  const auto words = [](const auto& part) {
    return fmt::format("{} most, with {}.", std::isnan(part.time_share) ? "moves" : "costs",
                       shares_text(part.byte_share, part.time_share));
  };
  if (!profile.varied) {
    const PatternProfile& pattern = *costliest_first(profile.patterns)[0];
    if (profile.patterns.size() == 1) return "The calls have one pattern, or matrix of bytes.";
    return fmt::format("The calls have {} patterns, or matrices of bytes. Pattern {} {}",
                       format_count(profile.patterns.size()), pattern.id, words(pattern));
  }
  const CohortProfile& cohort = *costliest_first(profile.cohorts)[0];
  return fmt::format("The calls seldom repeat a matrix, so similar ones are grouped. Cohort {}, of {}, {}",
                     cohort.id, count_of(cohort.calls, "call"), words(cohort));
}

CauseText likely_cause(const TraceInput& input) {
  const Profile& profile = input.profile;
  const NextCommands next{input.path, input.trace.ranks};
  const std::string try_settings = "Give a2av your launcher, without the program: " + next.tune();
  for (const Finding& finding : input.findings.ranked) {
    switch (finding.cause) {
      case Cause::shared_cores:
        return {"No cause can be told, since the ranks shared cores.",
                "Capture again with a core for each rank, or replay this traffic: " +
                    next.replay("--mode patterns")};
      case Cause::late_ranks:
        return {fmt::format("{}: {} of the time is waiting for the last rank to arrive.",
                            finding.saving > 0.5 ? "The cause is not the network"
                                                 : "The largest saving is in late ranks",
                            format_percent(finding.saving)),
                "Even out the work before the calls. To see who is late: " + next.a2av("info", "--late")};
      case Cause::page_faults:
        return {fmt::format("The likely cause is memory: the application allocates its buffers anew, so the "
                            "calls take {} page faults.",
                            format_count(*profile.page_faults)),
                "Settings of the allocator can stop the page faults. " + try_settings};
      case Cause::algorithm:
        return {"The likely cause is the MPI library's algorithm." +
                    predicted_saving_text(finding, "Sending all messages at once"),
                "A setting can change that. " + try_settings};
      case Cause::imbalance:
        return {fmt::format("The traffic is uneven, which is likely to slow it: {}.{}",
                            profile.varied ? fmt::format("the busiest rank moves {:.1f} times the mean",
                                                         profile.cohorts[finding.subject].imbalance)
                                           : unevenness(profile.patterns[finding.subject].metrics),
                            predicted_saving_text(finding, "Balancing it")),
                "Measure what balancing, another placement or another algorithm would save: " +
                    next.replay("--explain")};
      case Cause::off_node:
        if (!input.findings.savings) continue;
        return {"The likely cause is the network between the nodes." +
                    predicted_saving_text(finding, "Doing without it"),
                "See what another placement would save: " +
                    next.a2av("simulate", "--placement launched,optimised")};
      default: continue;
    }
  }
  return {fmt::format("Nothing stands out in that traffic, so its cost is mostly that of moving {}.",
                      profile.to_self > profile.total_bytes / 5 * 3 ? "bytes within each rank's own memory"
                                                                    : "the messages"),
          "See whether a setting of MPI makes that faster. " + try_settings};
}

Answer trace_answer(const TraceInput& input) {
  const Profile& profile = input.profile;
  if (const Sweep& sweep = input.trace.sweep; !sweep.names.empty()) {
    return {Topic::trace,
            input.name,
            {fmt::format("This is a sweep over {}, with {}. It has no times yet.", join(sweep.names, " and "),
                         count_of(sweep.points.size(), "point"))},
            "Measure it, and report the result: " +
                NextCommands{input.path, input.trace.ranks}.replay("-o results/sweep"),
            file_name(input.path)};
  }
  Answer answer{Topic::trace, input.name, {cost_answer(profile.cost)}, "", file_name(input.path)};
  if (const std::string rest = rest_sentence(profile); !rest.empty()) answer.sentences.push_back(rest);
  if (profile.cost.shared_cores) {
    answer.advice = likely_cause(input).advice;
  } else if (profile.total_bytes == 0) {
    answer.sentences.emplace_back("The calls move no bytes at all.");
    answer.advice = "See what leaving out the empty messages saves: " +
                    NextCommands{input.path, input.trace.ranks}.replay("--exchange alltoallv,sparse");
  } else if (is_sliver(profile.cost)) {
    answer.sentences.push_back(costliest_sentence(profile));
    answer.advice = "For a faster run, look elsewhere than at these calls.";
  } else {
    add_cause(input, answer);
  }
  for (const Finding& finding : input.findings.ranked) {
    const bool waits = finding.cause == Cause::waiting_elsewhere;
    if (!waits && finding.cause != Cause::time_elsewhere) continue;
    const Tally& tally = input.trace.tallies[finding.subject];
    const double seconds = static_cast<double>(tally.time_ns) / 1e9;
    answer.sentences.push_back(
        fmt::format("More time, {}, goes to {}{}.", format_time(seconds), tally.function,
                    waits ? ", mostly in waiting for late ranks" : ", which was only counted"));
    answer.advice = waits ? "Even out the work before that call."
                          : "To record those calls too, capture again with --collectives.";
  }
  return answer;
}

}  // namespace a2av::page
