#include "core/base/json_record.hpp"
#include "core/trace/file/sections.hpp"

namespace a2av {
namespace {

void process_fields(JsonRecord& record, Process& process) {
  using enum JsonRecord::Presence;
  auto host = process.host == no_host ? std::nullopt : std::optional(process.host);
  record.field("host", host);
  if (record.reading()) process.host = host.value_or(no_host);
  record.field("cpus", process.cpus);
  record.field("clock", process.clock);
  record.field("clock_error_ns", process.clock_error_ns);
  record.field("run_ns", process.run_ns, if_set);
  record.field("interrupted_ns", process.interrupted_ns, if_set);
  record.field("queued_ns", process.queued_ns, if_set);
  record.field("repeated_faults", process.paging.repeated_faults, if_set);
  record.field("system_ns", process.paging.system_ns, if_set);
}

void metadata_fields(JsonRecord& record, Trace& trace) {
  record.field("ranks", trace.ranks);
  record.field("complete", trace.complete);
  record.field("provenance", trace.provenance);
  record.field("notes", trace.notes);
  record.field("grid", trace.grid);
  record.object("sweep", trace.sweep, sweep_fields);
  record.field("hosts", trace.hosts);
  record.list("processes", trace.processes, process_fields);
  record.list("tallies", trace.tallies, [](JsonRecord& own, Tally& tally) {
    own.field("function", tally.function);
    own.field("calls", tally.calls);
    own.field("time_ns", tally.time_ns);
    own.field("wait_ns", tally.wait_ns, JsonRecord::Presence::if_set);
  });
  record.list("sites", trace.sites, [](JsonRecord& own, Frame& frame) {
    own.field("module", frame.module);
    own.field("address", frame.address);
    own.field("function", frame.function);
    own.field("file", frame.file);
    own.field("line", frame.line);
  });
}

}  // namespace

void sweep_fields(JsonRecord& record, Sweep& sweep) {
  record.field("names", sweep.names);
  record.field("points", sweep.points);
}

std::string encode_metadata(const Trace& trace) {
  return json_text(JsonRecord::write(trace, metadata_fields));
}

void decode_metadata(std::string_view bytes, Trace& trace) {
  JsonRecord::read(parse_json(bytes), trace, metadata_fields);
}

}  // namespace a2av
