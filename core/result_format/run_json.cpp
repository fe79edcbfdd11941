#include "core/result_format/run_json.hpp"

#include "core/base/files.hpp"
#include "core/base/json_record.hpp"
#include "core/base/named.hpp"
#include "core/base/secrets.hpp"
#include "core/trace/file/sections.hpp"

namespace a2av {
namespace {

constexpr int result_format_version = 1;
constexpr auto later = JsonRecord::Presence::later;

void shares_fields(JsonRecord& record, StateShares& shares) {
  record.field("core", shares.core);
  record.field("shared", shares.shared);
  record.field("memory", shares.memory);
  record.field("unmapped", shares.unmapped);
  record.field("cache_coldness", shares.cache_coldness);
  record.field("branch_coldness", shares.branch_coldness);
}

void state_fields(JsonRecord& record, StateCheck& check) {
  record.field("probes", check.probes);
  record.object("application", check.recorded, shares_fields);
  record.object("replay", check.replayed, shares_fields);
}

void drawn_fields(JsonRecord& record, Drawn& drawn) {
  record.field("calls", drawn.calls);
  record.field("share_of_calls", drawn.share_of_calls);
  record.field("share_of_bytes", drawn.share_of_bytes);
  record.field("rounds", drawn.rounds);
}

void rest_fields(JsonRecord& record, RestResult& rest) {
  const auto total_fields = [](JsonRecord& own, Estimate& total) {
    own.estimate("total_s", total, "", "_s");
    if (own.reading() && !(total.value >= 0)) fail("a time of the rest is negative");
  };
  record.field("placement", rest.placement);
  record.object("point_to_point", rest.point_to_point, total_fields);
  record.object("collectives", rest.collectives, total_fields);
  record.list("cases", rest.cases, [](JsonRecord& own, RestCase& each) {
    own.field("function", each.function);
    own.field("ranks", each.ranks);
    own.field("bytes", each.bytes);
    own.field("weight", each.weight);
    own.field("time_s", each.seconds);
  });
}

void whole_run_fields(JsonRecord& record, WholeRun& whole) {
  record.field("withheld", whole.withheld);
  record.field("compute_ratio", whole.compute_ratio);
  record.field("application_run_s", whole.measured);
  record.field("share_of_run", whole.share_of_run);
  record.field("interrupts_s", whole.interrupts, later);
  record.list("runs", whole.runs, [](JsonRecord& own, PlayedRun& run) {
    own.field("exchange", run.exchange);
    own.field("placement", run.placement);
    own.estimate("run_s", run.seconds, "", "_s");
    own.field("all_to_all_s", run.in_mpi[0]);
    own.field("point_to_point_s", run.in_mpi[1]);
    own.field("collectives_s", run.in_mpi[2]);
    if (own.reading() && !(run.seconds.value > 0)) fail("a time of the whole run is not above 0");
  });
}

void model_fields(JsonRecord& record, ByModel& model) {
  record.identity("sets_identity", model.sets_identity);
  record.field("error", model.error);
  record.list("totals", model.totals, [](JsonRecord& own, SetTotals& totals) {
    own.field("sets_s", totals.sets);
    own.field("sockets_s", totals.sockets);
  });
}

void rates_field(JsonRecord& record, Context& context) {
  record.list("bytes_per_s", context.rates, [&](JsonRecord& own, HostRates& rates) {
    if (!own.reading()) own.derived("host", context.hosts.at(&rates - context.rates.data()));
    own.field("on_node", rates.on_node);
    own.field("sent", rates.sent);
    own.field("received", rates.received);
    own.field("to_self", rates.to_self, later);
  });
}

void experiment_fields(JsonRecord& record, Experiment& experiment) {
  record.field("variant", experiment.condition);
  record.field("cause", experiment.cause);
  record.field("change", experiment.change);
  record.field("how", experiment.how);
  record.field("plausible", experiment.plausible);
  record.field("against", experiment.against, later);
  if (record.has("ratio", true)) experiment.ratio.emplace();
  if (experiment.ratio) record.estimate("ratio", *experiment.ratio, "", "");
  if (record.has("run_ratio")) experiment.run_ratio.emplace();
  if (experiment.run_ratio) record.estimate("run_ratio", *experiment.run_ratio, "", "");
}

void trace_fields(JsonRecord& record, Result& result) {
  record.field("name", result.trace_name);
  record.identity("identity", result.trace_identity);
  record.identity("rest_identity", result.rest_identity, JsonRecord::Presence::if_set);
  record.field("rest_bytes", result.rest_bytes, later);
  record.field("path", result.source.path, later);
  record.identity("source_identity", result.source.identity, JsonRecord::Presence::if_set);
  record.field("source_ranks", result.source.ranks, later);
  record.field("scale_bytes", result.source.scale_bytes, later);
  record.field("keep_shares", result.source.keep_shares, later);
  record.field("pages", result.source.pages, later);
}

void mpi_fields(JsonRecord& record, Context& context) {
  record.field("library", context.mpi);
  record.derived("empty_messages", empty_message_handling(context.mpi));
  record.field("alltoallv_component", context.collectives, later);
  record.field("transport", context.transport, later);
  record.field("tuning", context.tuning);
}

void pattern_fields(JsonRecord& record, PatternSummary& pattern) {
  record.field("group", pattern.group);
  record.field("bytes", pattern.bytes);
  record.field("messages", pattern.messages);
  record.identity("identity", pattern.identity);
  record.identity("origin", pattern.origin);
  record.field("point", pattern.point);
}

/// The file as it is laid out, with the keys of a replay and of a simulation side by side.
struct RunFile {
  Result& result;
  ByReplay replay{.sync = "clock"};
  std::optional<ByModel> model{};
  std::string simulation{};
  std::vector<Total> totals{};
  std::vector<std::string> groups{};
  std::uint64_t cases = 0;
};

void run_fields(JsonRecord& record, RunFile& file) {
  Result& result = file.result;
  format_version_field(record, result_format_version);
  record.field("label", result.label);
  record.field("command", result.command);
  record.field("date", result.date);
  record.field("job", result.job, later);
  record.field("complete", result.complete);
  if (record.reading()) file.replay.payload_checked = result.complete;
  record.field("payload_checked", file.replay.payload_checked, later);
  record.derived("simulated", file.model.has_value());
  record.field("simulation", file.simulation, later);
  record.field("ranks", result.ranks);
  record.object("trace", result, trace_fields);
  record.field("mode", result.mode);
  record.field("sync", file.replay.sync);
  record.derived("time_of_calls", "inside MPI");
  file.replay.times_flights = !record.has("time_of_calls");
  record.field("staged", file.replay.staged, later);
  record.object("mpi", result, mpi_fields);
  record.field("cpu", result.cpu);
  record.text(
      "memory", result.memory, [](MemoryKind memory) { return name_in(memory_names, memory); },
      one_of(memory_names), later);
  record.field("gpu", result.gpu, later);
  record.field("oversubscribed", result.oversubscribed);
  record.field("elapsed_s", result.elapsed_s, later);
  record.field("clock_error_s", file.replay.clock_error);
  record.field("warnings", result.warnings);
  record.field("cases", file.cases);
  const auto total_fields = [&](JsonRecord& own, Total& total) {
    const ConditionNames names = own.reading() ? ConditionNames() : result.conditions[total.condition];
    for (const auto& [key, field] : condition_fields) {
      if (result.explanation || field != &ConditionNames::traffic) own.derived(key, names.*field);
    }
    own.derived("point", total.point);
    own.estimate("total_s", total.time, "", "_s");
    own.derived("wait_s", total.wait);
    own.derived("transfer_s", total.transfer.value);
    if (own.reading() && !own.has("spent_s")) return;
    own.estimate("spent_s", total.spent.time, "spent_", "_s");
    own.field("spent_transfer_s", total.spent.transfer);
  };
  record.list("totals", file.totals, total_fields, later);
  record.derived("rest", nullptr);
  if (record.has("rest") || !result.rest.empty()) {
    record.object("rest", result, [](JsonRecord& own, Result& all) {
      own.identity("identity", all.rest_identity);
      own.list("placements", all.rest, rest_fields);
    });
  }
  record.object("whole_run", result.whole_run, whole_run_fields);
  record.object("model", file.model, model_fields);
  record.object("drawn", file.replay.drawn, drawn_fields);
  record.object("explain", result.explanation, [&](JsonRecord& own, Explanation& explanation) {
    own.field("limit_s", explanation.limit);
    rates_field(own, result);
    own.list("experiments", explanation.experiments, experiment_fields);
  });
  record.object("state", file.replay.state, state_fields);
  record.derived("bytes_per_s", nullptr);
  if (result.mode == links_mode) rates_field(record, result);
  record.field("hosts", result.hosts);
  record.list("binding", result.processes, [](JsonRecord& own, Process& process) {
    own.field("host", process.host);
    own.field("cpus", process.cpus);
  });
  record.field("groups", file.groups);
  record.object("sweep", result.sweep, sweep_fields);
  record.list("patterns", result.patterns, pattern_fields);
}

void check_parts(const Result& result, std::uint64_t cases) {
  for (const Process& process : result.processes) {
    if (number_of(process.host) >= result.hosts.size()) fail("a rank has an unknown host");
  }
  if (result.processes.size() != result.ranks) fail("the binding does not fit the ranks");
  const bool of_links = result.mode == links_mode;
  if (result.rates.size() != (of_links || result.explanation ? result.hosts.size() : 0))
    fail("the rates do not fit the hosts");
  if (of_links && (cases > 0 || result.explanation || result.hosts.empty()))
    fail("a check of links has hosts, and no cases");
  for (const auto& point : result.sweep.points) {
    if (point.size() != result.sweep.names.size()) fail("a sweep point does not fit the sweep's parameters");
  }
  for (const PatternSummary& pattern : result.patterns) {
    if (pattern.group >= result.groups.size() || pattern.point >= result.sweep.points.size())
      fail("a pattern has no group or no sweep point");
  }
  if (cases > 4096 * result.patterns.size()) fail("it has too many cases for its patterns");
}

/// Earlier releases have these only in the command.
void complete_source(Result& result) {
  TraceSource& source = result.source;
  source.rescaled = source.ranks != 0 && source.ranks != result.ranks;
  const std::vector<std::string_view> given = words(result.command, " =");
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (source.path.empty() && file_name(std::string(given[i])) == result.trace_name) source.path = given[i];
    if (source.identity != 0) continue;
    source.rescaled = source.rescaled || given[i] == "--rescale";
    source.keep_shares = source.keep_shares || given[i] == "--keep-shares";
    if (i > 0 && given[i - 1] == "--scale-bytes") source.scale_bytes = as_number(given[i]).value_or(1);
  }
  if (source.path.empty()) source.path = result.trace_name;
}

}  // namespace

std::string encode_run_json(const Result& result) {
  RunFile file{
      .result = const_cast<Result&>(result), .totals = totals_of(result), .cases = result.cases.size()};
  if (result.replay()) file.replay = *result.replay();
  if (result.model()) file.simulation = file.model.emplace(*result.model()).description;
  for (const Group& group : result.groups) file.groups.push_back(format_ranges(group));
  return json_text(JsonRecord::write(file, run_fields));
}

RunJson decode_run_json(std::string_view text) {
  Result result;
  RunFile file{result};
  JsonRecord::read(parse_json(text), file, run_fields);
  for (const std::string& group : file.groups) result.groups.push_back(parse_ranges(group, result.ranks));
  check_parts(result, file.cases);
  result.cases.resize(file.cases);
  for (const Total& total : file.totals) result.spent.push_back(total.spent);
  for (auto& [name, value] : result.tuning) value = shown_value(name, value);  // earlier releases kept all
  complete_source(result);
  result.timed = std::move(file.replay);
  if (!file.simulation.empty())
    result.timed.emplace<ByModel>(file.model.value_or(ByModel())).description = file.simulation;
  return {std::move(result), std::move(file.totals)};
}

}  // namespace a2av
