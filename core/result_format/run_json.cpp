#include "core/result_format/run_json.hpp"

#include "core/base/error.hpp"
#include "core/base/json.hpp"
#include "core/base/secrets.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"

namespace a2av {
namespace {

std::uint64_t identity_in(const Json& value) { return parse_identity(value.get<std::string>()); }

double number(const Json& value) { return value.is_null() ? unknown : value.get<double>(); }

constexpr auto share_keys = std::to_array<std::pair<const char*, double StateShares::*>>(
    {{"core", &StateShares::core},
     {"shared", &StateShares::shared},
     {"memory", &StateShares::memory},
     {"unmapped", &StateShares::unmapped},
     {"cache_coldness", &StateShares::cache_coldness},
     {"branch_coldness", &StateShares::branch_coldness}});

Json encode_state(const std::optional<StateCheck>& check) {
  if (!check) return {};
  Json json{{"probes", check->probes}};
  for (const auto& [key, field] : share_keys) {
    json["application"][key] = check->recorded.*field;
    json["replay"][key] = check->replayed.*field;
  }
  return json;
}

StateCheck decode_state(const Json& json) {
  StateCheck check{json.at("probes"), {}, {}};
  for (const auto& [key, field] : share_keys) {
    check.recorded.*field = number(json.at("application").at(key));
    check.replayed.*field = number(json.at("replay").at(key));
  }
  return check;
}

Json encode_totals(const Result& result) {
  Json totals = Json::array();
  for (const Total& total : totals_of(result)) {
    const ConditionNames& condition = result.conditions[total.condition];
    totals.push_back({{"exchange", condition.exchange},
                      {"placement", condition.placement},
                      {"arrival", condition.arrival},
                      {"buffers", condition.buffers},
                      {"point", total.point},
                      {"total_s", total.time.value},
                      {"ci_low_s", total.time.low},
                      {"ci_high_s", total.time.high},
                      {"wait_s", total.wait},
                      {"transfer_s", total.transfer.value},
                      {"spent_s", total.spent.time.value},
                      {"spent_ci_low_s", total.spent.time.low},
                      {"spent_ci_high_s", total.spent.time.high},
                      {"spent_transfer_s", total.spent.transfer}});
    if (result.explanation) totals.back()["traffic"] = condition.traffic;
  }
  return totals;
}

std::vector<Spent> decode_spent(const Json& totals) {
  std::vector<Spent> spent;
  for (const Json& total : totals) {
    if (!total.contains("spent_s")) return {};
    spent.push_back({{number(total.at("spent_s")), number(total.at("spent_ci_low_s")),
                      number(total.at("spent_ci_high_s"))},
                     number(total.at("spent_transfer_s"))});
  }
  return spent;
}

Json encode_drawn(const std::optional<Drawn>& drawn) {
  if (!drawn) return {};
  return {{"calls", drawn->calls},
          {"share_of_calls", drawn->share_of_calls},
          {"share_of_bytes", drawn->share_of_bytes},
          {"rounds", drawn->rounds}};
}

constexpr auto rest_keys = std::to_array<std::pair<const char*, Estimate RestResult::*>>(
    {{"point_to_point", &RestResult::point_to_point}, {"collectives", &RestResult::collectives}});

Json encode_rest(const Result& result) {
  if (result.rest.empty()) return {};
  Json json{{"identity", format_identity(result.rest_identity)}};
  for (const RestResult& rest : result.rest) {
    Json own{{"placement", rest.placement}};
    for (const auto& [key, field] : rest_keys) {
      const auto [value, low, high] = rest.*field;
      own[key] = {{"total_s", value}, {"ci_low_s", low}, {"ci_high_s", high}};
    }
    for (const auto& [function, ranks, bytes, weight, seconds] : rest.cases)
      own["cases"].push_back({{"function", function},
                              {"ranks", ranks},
                              {"bytes", bytes},
                              {"weight", weight},
                              {"time_s", seconds}});
    json["placements"].push_back(std::move(own));
  }
  return json;
}

void decode_rest(const Json& json, Result& result) {
  result.rest_identity = identity_in(json.at("identity"));
  for (const Json& own : json.at("placements")) {
    RestResult& rest = result.rest.emplace_back();
    own.at("placement").get_to(rest.placement);
    for (const auto& [key, field] : rest_keys) {
      const Json& total = own.at(key);
      rest.*field = {total.at("total_s"), number(total.at("ci_low_s")), number(total.at("ci_high_s"))};
      if ((rest.*field).value < 0) fail("a time of the rest is negative");
    }
    for (const Json& each : own.at("cases"))
      rest.cases.push_back(
          {each.at("function"), each.at("ranks"), each.at("bytes"), each.at("weight"), each.at("time_s")});
  }
}

constexpr std::array<const char*, played_parts> played_keys{"all_to_all_s", "point_to_point_s",
                                                            "collectives_s"};

Json encode_whole_run(const std::optional<WholeRun>& whole) {
  if (!whole) return {};
  Json runs = Json::array();
  for (const auto& [exchange, placement, seconds, in_mpi] : whole->runs) {
    runs.push_back({{"exchange", exchange},
                    {"placement", placement},
                    {"run_s", seconds.value},
                    {"ci_low_s", seconds.low},
                    {"ci_high_s", seconds.high}});
    for (std::size_t part = 0; part < played_parts; ++part) runs.back()[played_keys[part]] = in_mpi[part];
  }
  return {{"withheld", whole->withheld},
          {"compute_ratio", whole->compute_ratio},
          {"application_run_s", whole->measured},
          {"share_of_run", whole->share_of_run},
          {"runs", std::move(runs)}};
}

WholeRun decode_whole_run(const Json& json) {
  WholeRun whole{json.at("withheld"), json.at("compute_ratio"), number(json.at("application_run_s")),
                 number(json.at("share_of_run"))};
  for (const Json& each : json.at("runs")) {
    whole.runs.push_back({each.at("exchange"),
                          each.at("placement"),
                          {each.at("run_s"), each.at("ci_low_s"), each.at("ci_high_s")}});
    for (std::size_t part = 0; part < played_parts; ++part)
      whole.runs.back().in_mpi[part] = each.at(played_keys[part]);
    if (whole.runs.back().seconds.value <= 0) fail("a time of the whole run is not above 0");
  }
  return whole;
}

Json encode_rates(const Result& result) {
  Json all = Json::array();
  for (const HostRates& rates : result.rates()) {
    all.push_back({{"host", result.hosts.at(all.size())},
                   {"on_node", rates.on_node},
                   {"sent", rates.sent},
                   {"received", rates.received},
                   {"to_self", rates.to_self}});
  }
  return all;
}

std::vector<HostRates> decode_rates(const Json& json, std::size_t hosts) {
  std::vector<HostRates> all;
  for (const Json& rates : json)
    all.push_back({number(rates.at("on_node")), number(rates.at("sent")), number(rates.at("received")),
                   number(rates.value("to_self", Json()))});
  if (all.size() != hosts) fail("the rates do not fit the hosts");
  return all;
}

Json encode_trace_name(const Result& result) {
  Json json{{"name", result.trace_name}, {"identity", format_identity(result.trace_identity)}};
  if (result.rest_identity != 0)
    json.update(
        {{"rest_identity", format_identity(result.rest_identity)}, {"rest_bytes", result.rest_bytes}});
  if (const auto& source = result.source) {
    json.update({{"source_identity", format_identity(source->identity)},
                 {"source_ranks", source->ranks},
                 {"scale_bytes", source->scale_bytes},
                 {"keep_shares", source->keep_shares},
                 {"pages", source->pages}});
  }
  return json;
}

void decode_trace_name(const Json& json, Result& result) {
  json.at("name").get_to(result.trace_name);
  result.trace_identity = identity_in(json.at("identity"));
  if (json.contains("rest_identity")) result.rest_identity = identity_in(json.at("rest_identity"));
  result.rest_bytes = number(json.value("rest_bytes", Json()));
  if (json.contains("source_identity"))
    result.source = {identity_in(json.at("source_identity")), json.at("source_ranks"), json.at("scale_bytes"),
                     json.at("keep_shares"), json.at("pages")};
}

Json encode_explanation(const Result& result) {
  if (!result.explanation) return {};
  Json json{{"limit_s", result.explanation->limit}, {"bytes_per_s", encode_rates(result)}};
  for (const auto& [condition, cause, change, how, plausible, against, ratio] :
       result.explanation->experiments) {
    json["experiments"].push_back({{"variant", condition},
                                   {"cause", cause},
                                   {"change", change},
                                   {"how", how},
                                   {"plausible", plausible},
                                   {"against", against}});
    if (ratio)
      json["experiments"].back().update(
          {{"ratio", ratio->value}, {"ci_low", ratio->low}, {"ci_high", ratio->high}});
  }
  return json;
}

Explanation decode_explanation(const Json& json, std::size_t hosts) {
  Explanation explanation{{}, decode_rates(json.at("bytes_per_s"), hosts), number(json.at("limit_s"))};
  for (const Json& entry : json.at("experiments")) {
    explanation.experiments.push_back({entry.at("variant"), entry.at("cause"), entry.at("change"),
                                       entry.at("how"), entry.at("plausible"),
                                       entry.value("against", Id{0})});
    if (entry.contains("ratio"))
      explanation.experiments.back().ratio = {number(entry.at("ratio")), number(entry.at("ci_low")),
                                              number(entry.at("ci_high"))};
  }
  return explanation;
}

void decode_trace_parts(const Json& json, Result& result) {
  for (const std::string group : json.at("groups"))
    result.groups.push_back(parse_ranges(group, result.ranks));
  json.at("sweep").at("names").get_to(result.sweep.names);
  json.at("sweep").at("points").get_to(result.sweep.points);
  for (const auto& point : result.sweep.points) {
    if (point.size() != result.sweep.names.size()) fail("a sweep point does not fit the sweep's parameters");
  }
  for (const Json& entry : json.at("patterns")) {
    const PatternSummary pattern{entry.at("group"),
                                 entry.at("bytes"),
                                 entry.at("messages"),
                                 identity_in(entry.at("identity")),
                                 identity_in(entry.at("origin")),
                                 entry.at("point")};
    if (pattern.group >= result.groups.size() || pattern.point >= result.sweep.points.size()) {
      fail("a pattern has no group or no sweep point");
    }
    result.patterns.push_back(pattern);
  }
}

}  // namespace

std::string encode_run_json(const Result& result) {
  Json binding = Json::array();
  for (const Process& process : result.processes)
    binding.push_back({{"host", process.host}, {"cpus", process.cpus}});
  Json groups = Json::array();
  for (const Group& group : result.groups) groups.push_back(format_ranges(group));
  Json patterns = Json::array();
  for (const PatternSummary& pattern : result.patterns) {
    patterns.push_back({{"group", pattern.group},
                        {"bytes", pattern.bytes},
                        {"messages", pattern.messages},
                        {"identity", format_identity(pattern.identity)},
                        {"origin", format_identity(pattern.origin)},
                        {"point", pattern.point}});
  }
  return json_text({{"format_version", result_format_version},
                    {"label", result.label},
                    {"command", result.command},
                    {"date", result.date},
                    {"job", result.job},
                    {"complete", result.complete},
                    {"payload_checked", result.payload_checked},
                    {"simulated", !result.simulation.empty()},
                    {"simulation", result.simulation},
                    {"ranks", result.ranks},
                    {"trace", encode_trace_name(result)},
                    {"mode", result.mode},
                    {"sync", result.sync},
                    {"time_of_calls", "inside MPI"},
                    {"mpi",
                     {{"library", result.mpi},
                      {"empty_messages", empty_message_handling(result.mpi)},
                      {"alltoallv_component", result.collectives},
                      {"transport", result.transport},
                      {"tuning", result.tuning}}},
                    {"cpu", result.cpu},
                    {"memory", name_in(memory_names, result.memory)},
                    {"gpu", result.gpu},
                    {"oversubscribed", result.oversubscribed},
                    {"clock_error_s", result.clock_error},
                    {"warnings", result.warnings},
                    {"cases", result.cases.size()},
                    {"totals", encode_totals(result)},
                    {"rest", encode_rest(result)},
                    {"whole_run", encode_whole_run(result.whole_run)},
                    {"drawn", encode_drawn(result.drawn)},
                    {"explain", encode_explanation(result)},
                    {"state", encode_state(result.state)},
                    {"bytes_per_s", result.of_links() ? encode_rates(result) : Json()},
                    {"hosts", result.hosts},
                    {"binding", std::move(binding)},
                    {"groups", std::move(groups)},
                    {"sweep", {{"names", result.sweep.names}, {"points", result.sweep.points}}},
                    {"patterns", std::move(patterns)}});
}

RunJson decode_run_json(std::string_view text) try {
  const Json json = parse_json(text);
  if (const std::int64_t version = json.at("format_version"); version > result_format_version) {
    fail("it has format version {}, newer than the {} that this a2av reads; use a newer a2av", version,
         result_format_version);
  }
  Result result;
  json.at("label").get_to(result.label);
  json.at("command").get_to(result.command);
  json.at("date").get_to(result.date);
  json.at("complete").get_to(result.complete);
  json.at("ranks").get_to(result.ranks);
  result.job = json.value("job", "");
  result.payload_checked = json.value("payload_checked", result.complete);
  decode_trace_name(json.at("trace"), result);
  json.at("mode").get_to(result.mode);
  json.at("sync").get_to(result.sync);
  result.times_flights = !json.contains("time_of_calls");
  json.at("mpi").at("library").get_to(result.mpi);
  json.at("mpi").at("tuning").get_to(result.tuning);
  for (auto& [name, value] : result.tuning) value = shown_value(name, value);  // earlier releases kept all
  result.collectives = json.at("mpi").value("alltoallv_component", "");
  result.transport = json.at("mpi").value("transport", "");
  json.at("cpu").get_to(result.cpu);
  result.memory = row_named(memory_names, json.value("memory", "host")).value;
  result.gpu = json.value("gpu", "");
  json.at("oversubscribed").get_to(result.oversubscribed);
  json.at("clock_error_s").get_to(result.clock_error);
  json.at("warnings").get_to(result.warnings);
  json.at("hosts").get_to(result.hosts);
  for (const Json& process : json.at("binding")) {
    result.processes.push_back({process.at("host"), process.at("cpus")});
    if (number_of(result.processes.back().host) >= result.hosts.size()) fail("a rank has an unknown host");
  }
  if (result.processes.size() != result.ranks) fail("the binding does not fit the ranks");
  result.simulation = json.value("simulation", "");
  if (json.contains("explain") && !json.at("explain").is_null())
    result.explanation = decode_explanation(json.at("explain"), result.hosts.size());
  if (json.contains("state") && !json.at("state").is_null()) result.state = decode_state(json.at("state"));
  result.spent = decode_spent(json.value("totals", Json::array()));
  if (const Json drawn = json.value("drawn", Json()); !drawn.is_null())
    result.drawn = {drawn.at("calls"), drawn.at("share_of_calls"), drawn.at("share_of_bytes"),
                    drawn.at("rounds")};
  if (const Json rest = json.value("rest", Json()); !rest.is_null()) decode_rest(rest, result);
  if (const Json whole = json.value("whole_run", Json()); !whole.is_null())
    result.whole_run = decode_whole_run(whole);
  decode_trace_parts(json, result);
  const std::uint64_t cases = json.at("cases");
  if (cases > 4096 * result.patterns.size()) fail("it has too many cases for its patterns");
  result.cases.resize(cases);
  if (result.of_links()) result.link_rates = decode_rates(json.at("bytes_per_s"), result.hosts.size());
  if (result.of_links() && (cases > 0 || result.explanation || result.hosts.empty()))
    fail("a check of links has hosts, and no cases");
  std::vector<Estimate> totals;
  for (const Json& total : json.value("totals", Json::array()))
    totals.push_back(
        {number(total.at("total_s")), number(total.at("ci_low_s")), number(total.at("ci_high_s"))});
  return {std::move(result), std::move(totals)};
} catch (const Json::exception& error) {
  fail("{}", error.what());
}

}  // namespace a2av
