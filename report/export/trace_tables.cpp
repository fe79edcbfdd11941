#include "report/export/trace_tables.hpp"

#include <algorithm>
#include <array>

#include "analysis/profile/profile.hpp"
#include "analysis/profile/waits.hpp"
#include "core/base/csv.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/result_format/context.hpp"
#include "core/trace/provenance.hpp"
#include "core/trace/rest_patterns.hpp"
#include "core/trace/site_text.hpp"
#include "report/export/timeline_export.hpp"

namespace a2av {
namespace {

template <class Visit>
void for_each_call(const Export& source, Visit visit) {
  for (Id id = 0; id < source.trace.calls.size(); ++id) {
    if (!source.pattern || source.trace.calls[id].pattern == *source.pattern)
      visit(id, source.trace.calls[id]);
  }
}

std::string if_known(bool known, std::integral auto number) { return known ? std::to_string(number) : ""; }

void traffic_header(CsvWriter& csv) {
  csv.row("bytes_sent", "bytes_received", "off_node_bytes_sent", "off_node_bytes_received", "time_s",
          "wait_s", "times_last");
}

void traffic_row(CsvWriter& csv, const Traffic& traffic, bool nodes, const std::vector<Lateness>& lateness,
                 Id id) {
  const Lateness times = lateness.empty() ? Lateness{0, 0, 0, unknown, unknown} : lateness[id];
  csv.row(traffic.sent, traffic.received, if_known(nodes, traffic.off_node_sent),
          if_known(nodes, traffic.off_node_received), times.time, times.wait,
          if_known(times.ordered_calls > 0, times.last));
}

void write_members(const Export& source) {
  CsvWriter csv(source.output);
  csv.row("call", "position", "rank");
  for_each_call(source, [&](Id id, const Call& call) {
    const Group& ranks = source.trace.group_of(call);
    for (std::size_t position = 0; position < ranks.size(); ++position)
      csv.row(id, position, ranks[position]);
  });
}

void write_calls(const Export& source) {
  const Trace& trace = source.trace;
  const TraceTimes times(trace);
  std::vector<Bytes> bytes;
  for (const Pattern& pattern : trace.patterns) bytes.push_back(pattern.cells.bytes());
  std::vector<std::string> sites;
  for (const Site& site : trace.sites) sites.push_back(site_text(site));
  CsvWriter csv(source.output);
  csv.row("call", "pattern", "communicator", "ranks", "first_side", "form", "bytes", "time_s", "wait_s",
          "transfer_s", "site", "on_device");
  for_each_call(source, [&](Id id, const Call& call) {
    const CallTimes own = trace.spans_of(id).empty() ? CallTimes() : median_times(times.samples({&id, 1}));
    const std::string traffic = traffic_name(trace, call);
    csv.row(id, call.pattern, call.communicator, trace.group_of(call).size(),
            trace.communicators[call.communicator].first_side,
            traffic.empty() ? form_name(call.form) : traffic, bytes[call.pattern], own.time, own.wait,
            own.transfer, call.site == no_id ? "" : sites[call.site], truth(call.form.on_device));
  });
}

void write_timings(const Export& source) {
  const Trace& trace = source.trace;
  if (!trace.timed()) fail("this trace has no timings");
  if (!trace.timings.timestamps) {
    note(
        "this trace has durations, not timestamps: enter_s is a rank's lateness within its call, and exit_s "
        "that plus its duration");
  }
  if (std::ranges::count(trace.processes, unknown_clock_error, &Process::clock_error_ns) > 0) {
    warn("the hosts' clocks were not compared, so their times line up only as well as their wall clocks do");
  }
  CsvWriter csv(source.output);
  csv.row("call", "rank", "enter_s", "exit_s");
  for_each_call(source, [&](Id id, const Call& call) {
    const auto spans = trace.spans_of(id);
    for (std::size_t i = 0; i < spans.size(); ++i) {
      csv.fields(id, trace.group_of(call)[i]);
      csv.seconds(spans[i].enter_ns);
      if (trace.timings.calls[id].durations) csv.seconds(spans[i].exit_ns);
      if (!trace.timings.calls[id].durations) csv.field("");
      csv.end_row();
    }
  });
}

void write_page_faults(const Export& source) {
  const Timings& timings = source.trace.timings;
  if (timings.page_faults.empty()) fail("this trace has no page faults; only a capture has");
  CsvWriter csv(source.output);
  csv.row("call", "rank", "page_faults", "counted");
  for_each_call(source, [&](Id id, const Call& call) {
    for (std::size_t i = 0; i < source.trace.spans_of(id).size(); ++i) {
      const std::uint64_t span = timings.calls[id].first + i;
      const double counted = timings.faults_counted.empty() ? unknown : timings.faults_counted[span] ? 1 : 0;
      csv.row(id, source.trace.group_of(call)[i], timings.page_faults[span], counted);
    }
  });
}

void write_states(const Export& source) {
  const Trace& trace = source.trace;
  if (trace.timings.states.empty())
    fail("this trace has no probed calls; only a capture of several calls has");
  CsvWriter csv(source.output);
  csv.row("call", "rank", "cache_coldness", "branch_coldness", "own_paths_coldness", "buffer", "core",
          "shared", "memory", "unmapped", "unknown", "pages", "moved", "alignment", "resent");
  const auto number = [](std::int32_t coldness) {
    return coldness == Coldness::undetermined ? unknown : static_cast<double>(coldness) / Coldness::swept;
  };
  for (const auto& [call, position, state] : trace.timings.states) {
    if (source.pattern && trace.calls[call].pattern != *source.pattern) continue;
    for (const FoundBuffer* buffer : {&state.send, &state.receive}) {
      csv.fields(call, trace.group_of(trace.calls[call])[position], number(state.coldness.caches),
                 number(state.coldness.branches), number(state.coldness.own_paths),
                 buffer == &state.send ? "send" : "receive");
      for (const Location location : known_locations) csv.field(buffer->share(location));
      csv.row(buffer->parts == 0 ? 1 : buffer->share(Location::undetermined),
              std::array{"unknown", "small", "huge"}[static_cast<std::size_t>(buffer->pages)],
              buffer->moved ? 1 : 0, if_known(buffer->parts > 0, buffer->alignment), buffer->resent ? 1 : 0);
    }
  }
}

void write_layouts(const Export& source) {
  const Layouts& all = source.trace.layouts;
  CsvWriter csv(source.output);
  csv.row("call", "rank", "buffer", "peer", "offset", "extent", "blocks", "loops");
  const auto write = [&](Id call, Rank rank, const char* name, Id buffer) {
    if (buffer == no_id) return;
    for (const auto [peer, offset, datatype] : all.buffers[buffer]) {
      const Datatype type = datatype == no_id ? Datatype() : all.datatypes[datatype];
      std::vector<std::string> blocks;
      std::vector<std::string> loops;
      for (const auto [at, bytes] : type.blocks) blocks.push_back(fmt::format("{}@{}", bytes, at));
      for (const auto [count, stride] : type.loops) loops.push_back(fmt::format("{}x{}", count, stride));
      csv.row(call, rank, name, peer, offset, if_known(datatype != no_id, type.extent), join(blocks, " "),
              join(loops, " "));
    }
  };
  for_each_call(source, [&](Id id, const Call& call) {
    for (Rank position = 0; all.layout_of(id) != no_id && position < source.trace.group_of(call).size();
         ++position) {
      const auto [send, receive] = all.layouts[all.layout_of(id)][position];
      write(id, source.trace.group_of(call)[position], "send", send);
      write(id, source.trace.group_of(call)[position], "receive", receive);
    }
  });
}

void write_patterns(const Export& source) {
  CsvWriter csv(source.output);
  csv.fields("pattern", "weight", "ranks", "bytes", "messages", "senders", "receivers", "send_imbalance",
             "recv_imbalance", "node_imbalance", "self_bytes", "off_node_bytes", "class", "forms", "median_s",
             "wait_s", "transfer_s", "origin");
  for (const std::string& name : source.trace.sweep.names) csv.field("sweep_" + name);
  csv.end_row();
  for (const PatternProfile& row : source.profile().patterns) {
    if (source.pattern && row.id != *source.pattern) continue;
    const PatternMetrics& metrics = row.metrics;
    const Pattern& pattern = source.trace.patterns[row.id];
    csv.fields(row.id, row.weight, metrics.ranks, metrics.bytes, metrics.messages, metrics.senders,
               metrics.receivers, metrics.send_imbalance, metrics.recv_imbalance,
               metrics.nodes ? metrics.nodes->imbalance : unknown, metrics.to_self,
               metrics.nodes ? std::to_string(metrics.nodes->off_node) : "", metrics.shape,
               join(row.forms, " + "), row.median.time, row.median.wait, row.median.transfer,
               pattern.origin ? std::to_string(pattern.origin->pattern) : "");
    for (const double value : source.trace.sweep.points[pattern.point]) csv.field(value);
    csv.end_row();
  }
}

void write_ranks(const Export& source) {
  const Trace& trace = source.trace;
  const Profile profile = source.profile();
  const auto traffic = traffic_by_rank(trace, recorded_hosts(trace));
  CsvWriter csv(source.output);
  csv.fields("rank", "host", "cpus");
  traffic_header(csv);
  for (Rank rank = 0; rank < trace.ranks; ++rank) {
    const Process process = trace.processes.empty() ? Process() : trace.processes[rank];
    csv.fields(rank, process.host == no_host ? "" : trace.host_name_of(rank), process.cpus);
    traffic_row(csv, traffic[rank], profile.off_node.has_value(), profile.ranks, rank);
  }
}

void write_nodes(const Export& source) {
  const Trace& trace = source.trace;
  if (!has_nodes(trace)) fail("this trace does not say where its ranks ran; give --ranks-per-node");
  const Profile profile = source.profile();
  std::vector<Portion> portions;
  for (const Traffic& traffic : traffic_by_rank(trace, recorded_hosts(trace)))
    portions.push_back({trace.host_name_of(static_cast<Rank>(portions.size())), traffic});
  const auto nodes = node_portions(portions, trace.hosts);
  const std::vector<Rank> ranks = ranks_by_host(trace.hosts, trace.processes);
  CsvWriter csv(source.output);
  csv.fields("host", "ranks");
  traffic_header(csv);
  for (Id host = 0; host < trace.hosts.size(); ++host) {
    csv.fields(trace.hosts[host], ranks[host]);
    traffic_row(csv, nodes[host].traffic, true, profile.hosts, host);
  }
}

const Rest& rest_in(const Export& source) {
  if (!source.trace.rest) fail("this trace does not say what else the job sent; a new capture records that");
  return *source.trace.rest;
}

void write_point_to_point(const Export& source) {
  std::vector<RestMessages> pairs;
  for (const RestMessages& each : rest_in(source).messages) {
    if (each.function != RestFunction::send) continue;
    if (pairs.empty() || pairs.back().src != each.src || pairs.back().dst != each.dst)
      pairs.push_back({each.function, each.src, each.dst});
    pairs.back().messages += each.messages;
    pairs.back().bytes += each.bytes;
  }
  CsvWriter csv(source.output);
  csv.row("src", "dst", "messages", "bytes");
  for (const RestMessages& pair : pairs) csv.row(pair.src, pair.dst, pair.messages, pair.bytes);
}

void write_one_sided(const Export& source) {
  const Rest& rest = rest_in(source);
  CsvWriter csv(source.output);
  csv.row("origin", "target", "calls", "bytes");
  for (const auto& [origin, target, calls, bytes] : rest.one_sided) csv.row(origin, target, calls, bytes);
}

void write_rest(const Export& source) {
  const Rest& rest = rest_in(source);
  CsvWriter csv(source.output);
  csv.row("function", "src", "dst", "members", "calls", "bytes", "on_device");
  for (const auto& [function, src, dst, messages, bytes, on_device] : rest.messages)
    csv.row(function_name(function), src, dst, "", messages, bytes, truth(on_device));
  for (const auto& [function, group, root, calls, bytes, on_device] : rest.collectives)
    csv.row(function_name(function), "", "", format_ranges(rest.groups[group]), calls, bytes,
            truth(on_device));
}

void write_run(const Export& source) {
  const std::optional<Breakdown> breakdown = source.profile().breakdown;
  if (shared_cores(source.trace)) fail("{}", shared_cores_note);
  if (!breakdown || breakdown->ranks.empty())
    fail("this trace does not say where its run went; a new capture records that");
  CsvWriter csv(source.output);
  csv.row("rank", "run_s", "computing_s", "all_to_all_s", "point_to_point_s", "collectives_s", "one_sided_s",
          "io_s");
  for (Rank rank = 0; const auto& [run, computing, all_to_all, classes] : breakdown->ranks)
    csv.row(rank++, run, computing, all_to_all, classes[0], classes[1], classes[2], classes[3]);
}

void write_waits(const Export& source) {
  const Timeline& timeline = timeline_in(source.trace);
  const std::vector<std::string> texts = step_site_texts(source.trace);
  CsvWriter csv(source.output);
  csv.row("rank", "function", "site", "calls", "spent_s", "wait_s", "computing_s", "caused_s");
  for (const SiteTimes& each : source.waits().times)
    csv.row(each.rank, timeline.sites[each.site].function, texts[each.site], std::round(each.calls),
            each.spent, each.wait, each.computing, each.caused);
}

}  // namespace

void write_messages(const Export& source) {
  CsvWriter csv(source.output);
  csv.row("call", "src", "dst", "bytes");
  for_each_call(source, [&](Id id, const Call& call) {
    const Group& ranks = source.trace.group_of(call);
    for (const Cell& cell : source.trace.patterns[call.pattern].cells)
      csv.row(id, ranks[cell.src], ranks[cell.dst], cell.bytes);
  });
}

std::span<const ExportTable> export_tables() {
  static constexpr auto tables = std::to_array<ExportTable>({
      {"messages", "call,src,dst,bytes: every non-empty message, in world ranks", write_messages},
      {"members", "call,position,rank: each call's world ranks, in order", write_members},
      {"calls", "each call's pattern, communicator, form, times and site", write_calls},
      {"timings", "call,rank,enter_s,exit_s, on one clock", write_timings},
      {"faults", "call,rank,page_faults,counted: a sign of freshly mapped buffers", write_page_faults},
      {"states", "what the probed calls found: where their buffers were, and how cold MPI was", write_states},
      {"layouts", "the offsets and datatypes of messages that did not lie end to end", write_layouts},
      {"patterns", "each pattern's weight and metrics, heaviest first", write_patterns},
      {"ranks", "each rank's host, bytes and times", write_ranks},
      {"nodes", "the same for each host", write_nodes},
      {"sum", "the weighted sum as a dense matrix, in world ranks", write_dense},
      {"matrix", "one --pattern as a dense matrix, in its own ranks", write_dense},
      {"point-to-point", "src,dst,messages,bytes: all that each rank sent to each other, in world ranks",
       write_point_to_point, true},
      {"rest", "those messages and the other collectives, a row for each size class", write_rest, true},
      {"one-sided", "origin,target,calls,bytes: the one-sided calls between each pair of world ranks",
       write_one_sided, true},
      {"run", "each rank's run, and its time in computing and in each class of MPI", write_run, true},
      {"waits", "each rank's calls at each site: their time, waiting, and the delay before them", write_waits,
       true},
      {"timeline", "rank,function,enter_s,exit_s,peer,bytes,site: each message and collective, in order",
       write_timeline, true},
  });
  return tables;
}

}  // namespace a2av
