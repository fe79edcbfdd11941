#include "report/answers/findings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/trace/provenance.hpp"
#include "report/answers/waits.hpp"

namespace a2av::report {
namespace {

constexpr std::string_view measure_changes =
    "Measure what balancing, another placement or another algorithm would save";

/// Empty if it is not from the model.
std::string predicted_saving_text(const Finding& finding, std::string_view change) {
  const auto [value, low, high] = finding.predicted;
  if (std::isnan(value)) return {};
  return fmt::format(" {} is predicted to save {:.0f}% of the calls' time (range: {:.0f}% to {:.0f}%).",
                     change, 100 * value, 100 * low, 100 * high);
}

double share(Bytes part, Bytes whole) { return static_cast<double>(part) / static_cast<double>(whole); }

std::string who_sends(const PatternMetrics& metrics) {
  const bool sends = metrics.send_imbalance >= metrics.recv_imbalance;
  return fmt::format("{} {} to {}, and the busiest rank {} {:.1f} times the mean",
                     count_of(metrics.senders, "rank"), metrics.senders == 1 ? "sends" : "send",
                     format_count(metrics.receivers), sends ? "sends" : "receives",
                     sends ? metrics.send_imbalance : metrics.recv_imbalance);
}

/// Empty unless one stands out.
template <class Name>
std::string who_is_last(const std::vector<Lateness>& entries, const std::vector<Id>& order, Name name_of) {
  if (order.empty() || entries.size() < 2) return {};
  const Lateness& worst = entries[order[0]];
  const double often = share(worst.last, worst.ordered_calls);
  if (often < std::max(0.1, std::min(0.75, 2.0 / static_cast<double>(entries.size()))) || worst.last < 3)
    return {};
  return fmt::format(" {} comes last in {} of its calls, on average {} after the first.", name_of(order[0]),
                     format_percent(often), format_time(worst.late / static_cast<double>(worst.last)));
}

class FindingWriter {
 public:
  explicit FindingWriter(const TraceInput& input)
      : input_(input),
        next_{input.path, input.trace.ranks},
        trace_(input.trace),
        profile_(input.profile),
        findings_(input.findings) {}

  [[nodiscard]] FindingText text_of(const Finding& finding) const {
    switch (finding.cause) {
      case Cause::shared_cores:
        return {"No cause can be told from these times. A replay needs only the traffic.",
                "Capture again with a core for each rank, or replay this traffic",
                next_.replay("--mode patterns", "replayed")};
      case Cause::late_rank:
      case Cause::noise:
      case Cause::turns: return delay_finding(input_, finding.cause);
      case Cause::sliver:
        return {fmt::format("The calls are at most {} of a rank's run. For a faster run, look elsewhere.",
                            formatted(profile_.cost.share_of_run(), "share")),
                "To predict the whole job on another platform, run this there", next_.replay("", "there")};
      case Cause::waiting_elsewhere:
      case Cause::time_elsewhere: return elsewhere(finding);
      case Cause::no_bytes:
        return {fmt::format("No bytes move in its {}.", count_of(trace_.calls.size(), "call")),
                "See what leaving out the empty messages saves",
                next_.replay("--exchange alltoallv,sparse", "exchanges")};
      case Cause::late_ranks: return late_ranks();
      case Cause::page_faults:
        return {fmt::format("The calls take {} page faults, for {} of their bytes: the application allocates "
                            "its buffers anew.{}",
                            format_count(*profile_.page_faults), format_percent(profile_.faulted_share),
                            predicted_saving_text(finding, "Keeping them")),
                "Settings of the allocator can stop that. Give a2av your launcher, without the program",
                next_.tune()};
      case Cause::algorithm:
        return {fmt::format("The MPI library's algorithm{} is: {}.{}",
                            findings_.savings->algorithm_by_fit ? ", to judge by the times," : "",
                            findings_.savings->algorithm,
                            predicted_saving_text(
                                finding, "Sending only the messages that have bytes, up to 32 at once,")),
                "See whether a setting changes that", tune_or_replay()};
      case Cause::imbalance: return imbalance(finding);
      case Cause::off_node: return off_node(finding);
      case Cause::to_self:
        return {fmt::format("{} of the bytes go from a rank to itself, so the calls mostly copy memory.",
                            format_percent(share(profile_.to_self, profile_.total_bytes))),
                "See the heaviest pattern in detail",
                next_.a2av("info", fmt::format("--pattern {}", profile_.patterns[0].id))};
      case Cause::empty_cells: break;
    }
    return {
        fmt::format("{} of the heaviest pattern's cells are empty, and some MPI libraries send those too.",
                    format_percent(profile_.patterns[0].metrics.sparsity)),
        "See what leaving them out saves", tune_or_replay()};
  }

 private:
  [[nodiscard]] std::string tune_or_replay() const {
    return replaceable_calls(trace_) > 0 ? next_.tune()
                                         : next_.replay("--exchange alltoallv,sparse", "exchanges");
  }

  [[nodiscard]] FindingText elsewhere(const Finding& finding) const {
    const Tally& tally = trace_.tallies[finding.subject];
    const auto time_text = [](std::int64_t nanoseconds) {
      return format_time(static_cast<double>(nanoseconds) / 1e9);
    };
    return {
        finding.cause == Cause::waiting_elsewhere
            ? fmt::format("Ranks arrive apart at {}: {} of its {} is waiting for the last, not transfer. "
                          "Even out the work before it.",
                          tally.function, time_text(*tally.wait_ns), time_text(tally.time_ns))
            : fmt::format("The time is really in {}: {} against {} in the recorded calls.", tally.function,
                          time_text(tally.time_ns), format_time(std::fmax(profile_.cost.spent, 0))),
        finding.cause == Cause::waiting_elsewhere ? "Even out the work before that call. To see more of it"
                                                  : "Capture again",
        "a2av capture --collectives -o TRACE -- LAUNCHER... APPLICATION..."};
  }

  [[nodiscard]] FindingText late_ranks() const {
    return {fmt::format("Late ranks: {} of the time is waiting for the last to arrive{}.{}{}",
                        format_percent(profile_.waiting_share),
                        profile_.waiting_share > 0.5 ? ", so the network is not the main cost" : "",
                        who_is_last(profile_.ranks, profile_.last_ranks,
                                    [](Id rank) { return fmt::format("Rank {}", rank); }),
                        who_is_last(profile_.hosts, profile_.last_hosts,
                                    [&](Id host) { return "Host " + trace_.hosts[host]; })),
            "Even out the work before the calls. To see who is late", next_.a2av("info", "--late")};
  }

  [[nodiscard]] FindingText imbalance(const Finding& finding) const {
    std::string text;
    if (profile_.varied) {
      const CohortProfile& cohort = profile_.cohorts[finding.subject];
      text = fmt::format("In cohort {}, with {}, the busiest rank moves {:.1f} times the mean.", cohort.id,
                         shares_text(cohort.byte_share, cohort.time_share), cohort.imbalance);
    } else {
      const PatternProfile& pattern = profile_.patterns[finding.subject];
      text = fmt::format("In pattern {}, with {}, {}.", pattern.id,
                         shares_text(pattern.byte_share, pattern.time_share), who_sends(pattern.metrics));
    }
    return {"The traffic is uneven. " + text + predicted_saving_text(finding, "Balancing the ranks"),
            findings_.savings ? "See what each change would save" : std::string(measure_changes),
            findings_.savings ? next_.a2av("simulate", "--explain") : next_.replay("--explain", "explained")};
  }

  [[nodiscard]] FindingText off_node(const Finding& finding) const {
    const auto uneven = std::ranges::find_if(profile_.patterns, [](const PatternProfile& pattern) {
      return pattern.byte_share >= 0.1 && pattern.metrics.nodes &&
             pattern.metrics.nodes->imbalance >= notable_imbalance;
    });
    return {fmt::format(
                "{} of the bytes go off-node.{}{}",
                format_percent(share(*profile_.off_node, profile_.total_bytes)),
                uneven == profile_.patterns.end()
                    ? ""
                    : fmt::format(" In pattern {}, the busiest node carries {:.1f} times the mean of them.",
                                  uneven->id, uneven->metrics.nodes->imbalance),
                predicted_saving_text(finding, "Keeping them all on their nodes, if that could be done,")),
            "See what another placement would save", next_.a2av("place", "--hosts HOSTFILE -o rankfile")};
  }

  const TraceInput& input_;
  NextCommands next_;
  const Trace& trace_;
  const Profile& profile_;
  const Findings& findings_;
};

}  // namespace

std::string shares_text(double of_bytes, double of_time) {
  return format_percent(of_bytes) + " of the bytes" +
         (std::isnan(of_time) ? "" : fmt::format(" and {} of the time", format_percent(of_time)));
}

std::string NextCommands::a2av(std::string_view name, std::string_view flags) const {
  return fmt::format("a2av {} {} {}", name, shell_line(std::vector{path}), flags);
}

std::string NextCommands::replay(std::string_view flags, std::string_view folder) const {
  return a2av("replay",
              fmt::format("{}{}-o {} -- mpirun -np {}", flags, flags.empty() ? "" : " ", folder, ranks));
}

std::string NextCommands::tune() const {
  return a2av("tune", fmt::format("-o settings -- mpirun -np {}", ranks));
}

std::vector<FindingText> findings_text(const TraceInput& input) {
  const FindingWriter writer(input);
  std::vector<FindingText> texts;
  for (const Finding& finding : input.findings.ranked) texts.push_back(writer.text_of(finding));
  if (texts.empty() && !input.trace.calls.empty())
    texts.push_back({"Nothing stands out in the traffic.", std::string(measure_changes),
                     NextCommands{input.path, input.trace.ranks}.replay("--explain", "explained")});
  return texts;
}

}  // namespace a2av::report
