#include "report/text/findings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"

namespace a2av {
namespace {

/// Patterns below this share of the bytes are too small to be worth a finding.
constexpr double notable_share = 0.02;
/// Of the time, or of the bytes.
constexpr double notable_part = 0.1;

double share(Bytes part, Bytes whole) { return static_cast<double>(part) / static_cast<double>(whole); }

double imbalance_in(const PatternProfile& pattern) {
  return std::max(pattern.metrics.send_imbalance, pattern.metrics.recv_imbalance);
}

std::string who_sends(const PatternMetrics& metrics) {
  if (std::max(metrics.send_imbalance, metrics.recv_imbalance) < 1.05) return "its ranks are balanced";
  const bool sends = metrics.send_imbalance >= metrics.recv_imbalance;
  return fmt::format("{} {} to {}, and the busiest rank {} {:.1f} times the mean",
                     count_of(metrics.senders, "rank"), metrics.senders == 1 ? "sends" : "send",
                     format_count(metrics.receivers), sends ? "sends" : "receives",
                     sends ? metrics.send_imbalance : metrics.recv_imbalance);
}

class Finder {
 public:
  Finder(const std::string& path, const Trace& trace, const Profile& profile)
      : next_{path, trace.ranks}, trace_(trace), profile_(profile) {}

  std::vector<std::string> run() {
    const double waiting = waiting_share(profile_);
    find_other_collectives();
    if (waiting > 0.5) find_waiting(waiting);
    if (profile_.total_bytes == 0) {
      add(next_.replay("--exchange alltoallv,sparse"), "No bytes move in its {}.",
          count_of(trace_.calls.size(), "call"));
    } else {
      find_page_faults();
      find_heaviest();
      find_destinations();
      find_empty_messages();
    }
    if (!(waiting > 0.5)) find_waiting(waiting);
    return std::move(findings_);
  }

 private:
  template <class... Args>
  void add(const std::string& next, fmt::format_string<Args...> format, Args&&... args) {
    findings_.push_back(fmt::format(format, std::forward<Args>(args)...) + " Next: " + next);
  }

  void find_other_collectives() {
    const double recorded = std::fmax(profile_.cost.spent, 0);
    for (const Tally& tally : trace_.tallies) {
      const double seconds = static_cast<double>(tally.time_ns) / 1e9;
      if (seconds <= recorded) continue;
      constexpr const char* next = "a2av capture --collectives, to record those calls too";
      if (const double wait = static_cast<double>(tally.wait_ns.value_or(0)) / 1e9; wait > seconds / 2) {
        add(next,
            "Ranks arrive apart at {}: {} of its {} is waiting for the last, not transfer. Even out the work "
            "before it.",
            tally.function, format_time(wait), format_time(seconds));
      } else {
        add(next, "The time is really in {}: {} against {} in the recorded calls.", tally.function,
            format_time(seconds), format_time(recorded));
      }
    }
  }

  /// Empty unless one stands out.
  template <class Name>
  static std::string who_is_last(const std::vector<Lateness>& entries, Name name_of) {
    const std::vector<Id> order = most_often_last(entries);
    if (order.empty() || entries.size() < 2) return {};
    const Lateness& worst = entries[order[0]];
    const double often = share(worst.last, worst.ordered_calls);
    if (often < std::max(0.1, std::min(0.75, 2.0 / static_cast<double>(entries.size()))) || worst.last < 3)
      return {};
    return fmt::format(" {} comes last in {} of its calls, on average {} after the first.", name_of(order[0]),
                       format_percent(often), format_time(worst.late / static_cast<double>(worst.last)));
  }

  void find_waiting(double part) {
    const std::string who =
        who_is_last(profile_.ranks, [](Id rank) { return fmt::format("Rank {}", rank); }) +
        who_is_last(profile_.hosts, [&](Id host) { return "Host " + trace_.hosts[host]; });
    if (std::isnan(part) && !who.empty()) add(next_.a2av("info", "--late"), "{}", trim(who));
    if (part < notable_part ? who.empty() : std::isnan(part)) return;
    add(next_.a2av("info", "--late"), "Late ranks: {} of the time is waiting for the last to arrive{}.{}",
        format_percent(std::min(part, 1.0)), part > 0.5 ? ", so the network is not the main cost" : "", who);
  }

  void find_page_faults() {
    if (!maps_buffers_anew(trace_, profile_.page_faults)) return;
    add(next_.tune(),
        "The calls take {} page faults, for {} of their bytes: the application allocates its buffers anew.",
        format_count(*profile_.page_faults), format_percent(share_faulted(trace_, *profile_.page_faults)));
  }

  void find_heaviest() {
    if (profile_.varied) {
      const CohortProfile& cohort = profile_.cohorts[0];
      add(next_.replay("--explain"),
          "Cohort {} is the heaviest, with {}: {} of {} to {}, whose busiest rank moves {:.2f} times the "
          "mean.",
          cohort.id, shares_text(cohort.byte_share, cohort.time_share), count_of(cohort.calls, "call"),
          format_bytes(static_cast<double>(cohort.least_bytes)),
          format_bytes(static_cast<double>(cohort.most_bytes)), cohort.imbalance);
      return;
    }
    const PatternProfile& heaviest = profile_.patterns[0];
    add(next_.a2av("heatmap", fmt::format("--pattern {}", heaviest.id)),
        "Pattern {} is the heaviest, with {}: {}.", heaviest.id,
        shares_text(heaviest.byte_share, heaviest.time_share), who_sends(heaviest.metrics));
    const auto uneven = std::ranges::find_if(profile_.patterns, [&](const PatternProfile& pattern) {
      return &pattern != &heaviest && pattern.byte_share >= notable_share &&
             imbalance_in(pattern) >= notable_imbalance;
    });
    if (uneven == profile_.patterns.end()) return;
    add(next_.replay("--explain"), "In pattern {}, with {}, {}.", uneven->id,
        shares_text(uneven->byte_share, uneven->time_share), who_sends(uneven->metrics));
  }

  void find_destinations() {
    if (const double part = share(profile_.off_node.value_or(0), profile_.total_bytes);
        part >= notable_part) {
      const auto uneven = std::ranges::find_if(profile_.patterns, [](const PatternProfile& pattern) {
        return pattern.byte_share >= notable_share && pattern.metrics.nodes &&
               pattern.metrics.nodes->imbalance >= notable_imbalance;
      });
      add(next_.a2av("place", "--hosts HOSTFILE -o rankfile"), "{} of the bytes go off-node.{}",
          format_percent(part),
          uneven == profile_.patterns.end()
              ? ""
              : fmt::format(" In pattern {}, the busiest node carries {:.1f} times the mean of them.",
                            uneven->id, uneven->metrics.nodes->imbalance));
    }
    // A rank's fair part of an even exchange is no finding.
    if (const double part = share(profile_.to_self, profile_.total_bytes); part > 0.6) {
      add(next_.a2av("info", fmt::format("--pattern {}", profile_.patterns[0].id)),
          "{} of the bytes go from a rank to itself, so the calls mostly copy memory.", format_percent(part));
    }
  }

  void find_empty_messages() {
    if (const double sparsity = profile_.patterns[0].metrics.sparsity; sparsity >= 0.8) {
      add(has_replaceable_calls(trace_) ? next_.tune() : next_.replay("--exchange alltoallv,sparse"),
          "{} of the heaviest pattern's cells are empty, and some MPI libraries send those too.",
          format_percent(sparsity));
    }
  }

  NextCommands next_;
  const Trace& trace_;
  const Profile& profile_;
  std::vector<std::string> findings_;
};

}  // namespace

std::string run_percent(double part) {
  return part > 0 && part < 0.001
             ? fmt::format("{:.{}f}%", 100 * part, static_cast<int>(std::ceil(-std::log10(100 * part))))
             : format_percent(part);
}

std::string shares_text(double of_bytes, double of_time) {
  return format_percent(of_bytes) + " of the bytes" +
         (std::isnan(of_time) ? "" : fmt::format(" and {} of the time", format_percent(of_time)));
}

double waiting_share(const Profile& profile) {
  // Durations that come from separate runs cannot be split, so their typical figures stand in.
  return std::isnan(profile.cost.wait) ? profile.total.wait / profile.total.time
                                       : profile.cost.wait / profile.cost.spent;
}

std::string NextCommands::a2av(std::string_view name, std::string_view flags) const {
  return fmt::format("a2av {} {} {}", name, shell_line(std::vector{path}), flags);
}

std::string NextCommands::replay(std::string_view flags) const {
  return fmt::format("mpirun -np {} a2av-replay {} {}", ranks, shell_line(std::vector{path}), flags);
}

std::string NextCommands::tune() const {
  return a2av("tune", fmt::format("-o settings -- mpirun -np {}", ranks));
}

std::vector<std::string> cost_sentences(const Cost& cost) {
  if (std::isnan(cost.spent)) return {};
  std::vector<std::string> sentences;
  const bool has_run = !std::isnan(cost.share_of_run());
  if (has_run) {
    sentences.push_back(fmt::format("{0} of the run is in these calls, so at most {0} is to be gained.",
                                    run_percent(cost.share_of_run())));
  }
  const auto part = [&](double seconds) {
    return format_time(seconds) + (has_run ? fmt::format(" ({})", run_percent(seconds / cost.run)) : "");
  };
  sentences.push_back(fmt::format(
      "Rank {} spent most in {}: {}{}{}.", cost.rank, has_run ? "them" : "these calls",
      format_time(cost.spent), has_run ? " of " + format_time(cost.run) : "",
      std::isnan(cost.wait)
          ? ""
          : fmt::format(", with {} waiting and {} in transfer", part(cost.wait), part(cost.transfer()))));
  return sentences;
}

std::vector<std::string> findings_of(const std::string& path, const Trace& trace, const Profile& profile) {
  return Finder(path, trace, profile).run();
}

}  // namespace a2av
