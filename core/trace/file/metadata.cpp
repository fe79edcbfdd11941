#include "core/base/error.hpp"
#include "core/base/json.hpp"
#include "core/trace/file/sections.hpp"

namespace a2av {

std::string encode_metadata(const Trace& trace) {
  Json sites = Json::array();
  for (const Site& site : trace.sites) {
    Json frames = Json::array();
    for (const Frame& frame : site) {
      frames.push_back({{"module", frame.module},
                        {"address", frame.address},
                        {"function", frame.function},
                        {"file", frame.file},
                        {"line", frame.line}});
    }
    sites.push_back(std::move(frames));
  }
  Json processes = Json::array();
  for (const Process& process : trace.processes) {
    processes.push_back({{"host", process.host == no_host ? Json() : Json(process.host)},
                         {"cpus", process.cpus},
                         {"clock", process.clock},
                         {"clock_error_ns", process.clock_error_ns}});
    if (process.run_ns > 0) processes.back()["run_ns"] = process.run_ns;
    if (process.interrupted_ns > 0) processes.back()["interrupted_ns"] = process.interrupted_ns;
    if (process.queued_ns) processes.back()["queued_ns"] = *process.queued_ns;
    if (const auto [faults, system_ns] = process.paging; faults > 0)
      processes.back().update({{"repeated_faults", faults}, {"system_ns", system_ns}});
  }
  Json tallies = Json::array();
  for (const Tally& tally : trace.tallies) {
    tallies.push_back({{"function", tally.function}, {"calls", tally.calls}, {"time_ns", tally.time_ns}});
    if (tally.wait_ns) tallies.back()["wait_ns"] = *tally.wait_ns;
  }
  return json_text({{"ranks", trace.ranks},
                    {"complete", trace.complete},
                    {"provenance", trace.provenance},
                    {"notes", trace.notes},
                    {"grid", trace.grid},
                    {"sweep", {{"names", trace.sweep.names}, {"points", trace.sweep.points}}},
                    {"hosts", trace.hosts},
                    {"processes", std::move(processes)},
                    {"tallies", std::move(tallies)},
                    {"sites", std::move(sites)}});
}

void decode_metadata(std::string_view bytes, Trace& trace) {
  const Json json = parse_json(bytes);
  try {
    trace.ranks =
        static_cast<Rank>(std::min<std::uint64_t>(json.at("ranks").get<std::uint64_t>(), UINT32_MAX));
    json.at("complete").get_to(trace.complete);
    json.at("provenance").get_to(trace.provenance);
    json.at("notes").get_to(trace.notes);
    json.at("grid").get_to(trace.grid);
    json.at("sweep").at("names").get_to(trace.sweep.names);
    json.at("sweep").at("points").get_to(trace.sweep.points);
    json.at("hosts").get_to(trace.hosts);
    for (const Json& process : json.at("processes")) {
      const Json& host = process.at("host");
      trace.processes.push_back({host.is_null() ? no_host : host.get<HostId>(), process.at("cpus"),
                                 process.at("clock"), process.at("clock_error_ns"),
                                 process.value("run_ns", std::int64_t{0}),
                                 Paging{process.value("repeated_faults", std::uint64_t{0}),
                                        process.value("system_ns", std::int64_t{0})}});
      trace.processes.back().interrupted_ns = process.value("interrupted_ns", std::int64_t{0});
      if (process.contains("queued_ns"))
        trace.processes.back().queued_ns = process.at("queued_ns").get<std::int64_t>();
    }
    for (const Json& tally : json.at("tallies")) {
      trace.tallies.push_back({tally.at("function"), tally.at("calls"), tally.at("time_ns")});
      if (tally.contains("wait_ns")) trace.tallies.back().wait_ns = tally.at("wait_ns").get<std::int64_t>();
    }
    for (const Json& frames : json.at("sites")) {
      Site& site = trace.sites.emplace_back();
      for (const Json& frame : frames) {
        site.push_back({frame.at("module"), frame.at("address"), frame.at("function"), frame.at("file"),
                        frame.at("line")});
      }
    }
  } catch (const Json::exception& error) {
    fail("{}", error.what());
  }
}

}  // namespace a2av
