#pragma once

#include <string>
#include <variant>
#include <vector>

#include "core/result_format/context.hpp"
#include "core/result_format/explanation.hpp"
#include "core/trace/call_times.hpp"

namespace a2av {

/// A condition, as a result names it: what a case varies beside its pattern and form.
struct ConditionNames {
  std::string exchange;
  std::string placement;
  std::string arrival;
  std::string buffers;
  std::string traffic = "whole";  ///< anything else only under --explain

  bool operator==(const ConditionNames&) const = default;
};

/// By their names in the files.
inline constexpr auto condition_fields = std::to_array<std::pair<const char*, std::string ConditionNames::*>>(
    {{"exchange", &ConditionNames::exchange},
     {"placement", &ConditionNames::placement},
     {"arrival", &ConditionNames::arrival},
     {"buffers", &ConditionNames::buffers},
     {"traffic", &ConditionNames::traffic}});

struct PatternSummary {
  Id group = 0;
  Bytes bytes = 0;
  std::uint64_t messages = 0;
  std::uint64_t identity = 0;
  std::uint64_t origin = 0;  ///< its own identity unless it is a variant
  Id point = 0;
};

struct Case {
  Id pattern = 0;
  std::string form;
  std::uint64_t weight = 0;
  Id condition = 0;
  std::uint64_t samples = 0;
  std::uint64_t dropped = 0;  ///< missed starts
  Estimate time{};
  Estimate transfer{};
  double wait = unknown;
  double mean = unknown;   ///< the mean over ranks and samples, which is what OSU's benchmarks report
  double first = unknown;  ///< the time of the first call, which is no sample
  /// Only where calls were drawn. A case without samples then has its cohort's figures.
  Id cohort = no_id;

  /// Otherwise what it has is its cohort's, which serves for totals alone.
  [[nodiscard]] bool has_own_interval() const { return cohort == no_id || samples >= 6; }
};

/// What all calls really cost, slow ones too: per rank the sum of exit - entry, then the largest rank.
struct Spent {
  Estimate time;
  double transfer = unknown;  ///< the same without waiting
};

/// How much of a trace was timed under the first condition, where calls were drawn from it.
struct Drawn {
  std::uint64_t calls = 0;  ///< different ones
  double share_of_calls = 0;
  double share_of_bytes = 0;
  std::uint64_t rounds = 0;
};

/// A case's samples, by round.
using Rounds = std::vector<std::vector<CallTimes>>;

/// Where the probed bytes were, as shares of those that could be told, and the library's typical coldness.
struct StateShares {
  double core = unknown;
  double shared = unknown;
  double memory = unknown;
  double unmapped = unknown;
  double cache_coldness = unknown;
  double branch_coldness = unknown;  ///< only in results of earlier releases
};

/// The same probes, in the same calls, of the application and of its replay.
struct StateCheck {
  std::uint64_t probes = 0;
  StateShares recorded;
  StateShares replayed;
};

/// The trace file that a replay was given, and what it did to it.
struct TraceSource {
  std::string path{};          ///< as it was given
  std::uint64_t identity = 0;  ///< 0 if it is not known, like the ranks
  Rank ranks = 0;
  bool rescaled = false;
  double scale_bytes = 1;
  bool keep_shares = false;
  std::string pages{};  ///< empty, or the value of --pages
};

/// One step of the rest.
struct RestCase {
  std::string function;
  Rank ranks = 0;
  Bytes bytes = 0;  ///< of a message or a block, on average
  std::uint64_t weight = 0;
  double seconds = unknown;  ///< of one turn
};

/// What the whole rest takes under one placement, with no rank late.
struct RestResult {
  std::string placement;
  Estimate point_to_point;
  Estimate collectives;
  std::vector<RestCase> cases{};  ///< the costliest first
};

/// The parts of a job that a replay makes: all-to-all, point-to-point and other collectives.
inline constexpr std::size_t played_parts = 3;

/// The whole job under one exchange and placement.
struct PlayedRun {
  std::string exchange;
  std::string placement;
  Estimate seconds;
  std::array<double, played_parts> in_mpi{};  ///< the mean over the ranks, waiting included
};

/// What the replay or the model found for a timeline.
struct WholeRun {
  std::string withheld{};  ///< why there are no runs
  double compute_ratio = 1;
  double measured = unknown;      ///< the application's own run
  double share_of_run = unknown;  ///< that was played and timed
  std::vector<PlayedRun> runs{};
  double interrupts = 0;  ///< that were taken off a rank's computing, on average
};

/// Times that a2av-replay measured.
struct ByReplay {
  std::string sync{};
  bool payload_checked = false;  ///< of every pattern
  /// As earlier releases did: a nonblocking call's time includes the pause before its Wait.
  bool times_flights = false;
  /// Whether calls were given recorded states. Earlier releases do not say, and gave them in another way.
  std::optional<bool> staged{};
  double clock_error = 0;
  std::optional<Drawn> drawn{};
  std::optional<StateCheck> state{};
};

/// A condition's typical total under each of the model's parameter sets, the best first.
struct SetTotals {
  std::vector<double> sets;
  std::vector<double> sockets{};  ///< of the best set, if the placement changes which ranks share a socket
};

/// Times that the model predicts. Each has a range in the place of an interval.
struct ByModel {
  std::string description{};
  std::uint64_t sets_identity = 0;  ///< of the parameter sets before any flag changed them; 0 if not known
  double error = 0;                 ///< of the model itself
  std::vector<SetTotals> totals{};  ///< per condition
};

/// An application's own times.
struct ByCapture {
  std::vector<double> coldness{};  ///< in sweeps, by each probe
};

/// The times of a trace's calls in one launch, one simulation or the application's own run.
struct Result : Context {
  std::variant<ByReplay, ByModel, ByCapture> timed;
  std::string trace_name;
  std::uint64_t trace_identity = 0;
  std::uint64_t rest_identity = 0;  ///< 0 if it is not known
  double rest_bytes = unknown;
  TraceSource source;
  std::string mode;

  std::vector<Group> groups;
  std::vector<PatternSummary> patterns;
  Sweep sweep;
  std::vector<ConditionNames> conditions;
  std::vector<Case> cases;
  std::vector<Spent> spent;      ///< empty, or one per sweep point and condition, in that order
  std::vector<RestResult> rest;  ///< of a simulation or an earlier release: empty, or one per placement
  std::optional<WholeRun> whole_run;
  std::optional<Explanation> explanation;

  // Each is null if the times are of another kind.
  [[nodiscard]] ByReplay* replay() { return std::get_if<ByReplay>(&timed); }
  [[nodiscard]] const ByReplay* replay() const { return std::get_if<ByReplay>(&timed); }
  [[nodiscard]] const ByModel* model() const { return std::get_if<ByModel>(&timed); }
  [[nodiscard]] const ByCapture* capture() const { return std::get_if<ByCapture>(&timed); }

  [[nodiscard]] const Drawn* drawn() const {
    return replay() && replay()->drawn ? &*replay()->drawn : nullptr;
  }
};

/// What a folder with a run.json holds.
using Stored = std::variant<Result, LinkCheck>;

/// The parts of a result that describe its trace.
Result result_for(const Trace& trace, const std::string& trace_name);
struct WeightedTime {
  Id group = 0;
  std::uint64_t weight = 0;
  Estimate seconds;
};

/// An interval that is missing, or reaches further than this factor, says only that its case had few samples.
inline constexpr double vague_reach = 2.5;
bool is_vague(const Estimate& seconds);

/// Per rank the sum of weight × time, then the largest rank. The interval adds up the ends of the parts'
/// intervals, because the cases of one launch do not err independently. Vague ones are cut to that factor
/// while they have little of the time.
Estimate total_of(std::span<const Group> groups, std::span<const WeightedTime> parts);

struct Total {
  Id condition = 0;
  Id point = 0;
  Estimate time;
  Estimate transfer;
  double wait = unknown;
  Spent spent{};
};

/// One per sweep point and condition, in that order.
std::vector<Total> totals_of(const Result& result);
/// False if the time ran out before every case had a time.
bool has_total(const Result& result);

/// One per condition, over all sweep points together.
std::vector<Estimate> condition_totals(const Result& result);

/// What all calls move under the first condition.
double bytes_moved(const Result& result);

/// Under one condition, over all sweep points together.
Spent spent_under(const Result& result, Id condition);

/// Case ids by weight × bytes.
std::vector<Id> heaviest_cases(const Result& result);
/// By weight × time. A pattern's cases stay together.
std::vector<Id> costliest_cases(const Result& result);
/// Its pattern or sweep point, and as much of its condition and form as sets it apart.
std::string case_title(const Result& result, Id id);

/// "imbalance=4 bytes=1024", or empty outside a sweep.
std::string point_name(const Sweep& sweep, Id point);
/// What sets a condition apart from the result's others, or empty if there are none.
std::string condition_name(const Result& result, Id condition);
/// What is not known of either matches anything.
inline bool same_rest(std::uint64_t a, std::uint64_t b) { return a == b || a == 0 || b == 0; }
/// The same calls, and the same other traffic.
bool same_trace(const Result& a, const Result& b);
/// How two releases measured these cases differently, in a few words. Empty if they did not.
std::string method_difference(const Result& a, const Result& b);

}  // namespace a2av
