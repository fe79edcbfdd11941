#include "analysis/profile/profile.hpp"
#include "core/base/files.hpp"
#include "core/trace/builder.hpp"
#include "core/trace/file/container.hpp"
#include "core/trace/file/trace_file.hpp"
#include "core/trace/import/import.hpp"
#include "report/export/trace_tables.hpp"
#include "report/heat/heat.hpp"
#include "tests/unit/support.hpp"

using namespace a2av;
using namespace a2av::testing;

namespace {

Trace with_drawn_timings(Trace trace) {
  trace.timings.timestamps = draw(0, 1) == 1;
  const auto tick = static_cast<std::int64_t>(draw(1, 2) == 1 ? 1 : 1000);
  for (const Call& call : trace.calls) {
    const CallTiming timing{trace.timings.spans.size(), draw(0, 3) > 0, draw(0, 3) > 0};
    trace.timings.calls.push_back(timing.any() ? timing : CallTiming());
    for (std::size_t i = 0; timing.any() && i < trace.group_of(call).size(); ++i) {
      const auto enter = static_cast<std::int64_t>(draw(0, 1ULL << 45)) - 1000;
      trace.timings.spans.push_back(
          {tick * enter, tick * (enter + static_cast<std::int64_t>(draw(0, 1 << 30)))});
    }
  }
  return trace;
}

Trace detailed_trace() {
  Trace trace = trace_of_matrices(2, {{{0, 1, Bytes{5} << 32}}, {{1, 1, 3}}});
  trace.calls[0].form = {Collective::alltoallw, Mode::persistent, false, true};
  trace.calls[0].request = trace.calls[0].site = 0;
  trace.patterns[1].origin = {4, UINT64_MAX};
  trace.orders[1] = {{1, false}, {0, false}, {0, true}, {1, true}};
  trace.timings = {
      true, {{0, true, true}, {2, true, true}}, {{1, 5}, {2, 6}, {7, 9}, {0, 11}}, {0, 300, 0, 1}};
  trace.sites = {{{"app", 16, "main", "app.c", 3}}};
  trace.hosts = {"a"};
  trace.processes = {{HostId{0}, "0-3", 0, 0}, {no_host, "", 1, unknown_clock_error}};
  trace.tallies = {{"MPI_Alltoall", 2, 30}};
  trace.grid = {2, 1};
  trace.sweep = {{"imbalance"}, {{1.5}}};
  trace.provenance = {{"source", "test"}};
  trace.notes = {"a note"};
  trace.complete = false;
  return trace;
}

std::string exported(const ScratchFolder& folder, const Trace& trace, Write* write, const char* name,
                     std::optional<Id> pattern = {}) {
  write_file(folder / name, [&](Output& output) { write({trace, pattern, output}); });
  return folder / name;
}

}  // namespace

TEST_CASE("a trace survives its file, and gives the same bytes again") {
  CHECK(decode_trace(encode_trace(detailed_trace()), "t") == detailed_trace());
  CHECK(holds([] {
    const Trace trace = with_drawn_timings(draw_trace());
    const std::string file = encode_trace(trace);
    return decode_trace(file, "t") == trace && encode_trace(decode_trace(file, "t")) == file ? ""
                                                                                             : "it changed";
  }));
}

TEST_CASE("every changed byte and every cut is noticed, with or without the timings") {
  const std::string file = encode_trace(detailed_trace());
  CHECK(!decode_trace(file, "t", Load::without_timings).timed());
  for (std::size_t at = 0; at < file.size(); ++at) {
    std::string changed = file;
    changed[at] ^= 1;
    REQUIRE(error_of([&] { decode_trace(changed, "t", Load::without_timings); }) != "no error");
    REQUIRE(
        contains(error_of([&] { decode_trace(file.substr(0, at), "t"); }), at == 0 ? "empty" : "cut off"));
  }
  CHECK(contains(error_of([&] { decode_trace(file + "x", "t"); }), "damaged"));
}

TEST_CASE("unknown sections are skipped unless required, and newer versions refused") {
  Container container = unpack(encode_trace(detailed_trace()), "t");
  container.sections.push_back(compress_section("NEXT", false, "more"));
  CHECK(decode_trace(pack(container), "t") == detailed_trace());
  container.sections.back().required = true;
  std::string file = pack(container);
  CHECK(contains(error_of([&] { decode_trace(file, "t"); }), "use a newer a2av"));
  file[trace_magic.size()] = 2;
  CHECK(contains(error_of([&] { decode_trace(file, "t"); }), "format version 2"));
}

TEST_CASE("a section that would decompress past the limit is refused before it is") {
  Container container = unpack(encode_trace(trace_of_matrices(2, {{{0, 1, 1}}})), "t");
  container.sections[0].raw_size = std::uint64_t{33} << 30;
  CHECK(contains(error_of([&] { decode_trace(pack(container), "t"); }), "limit of 32"));
  container.sections[0].raw_size = std::uint64_t{1} << 30;
  CHECK(contains(error_of([&] { decode_trace(pack(container), "t"); }), "impossible"));
}

TEST_CASE("sections that pass their checksums and make no sense are refused or valid") {
  const Container original = unpack(encode_trace(detailed_trace()), "t");
  CHECK(holds([&] {
    Container container = original;
    StoredSection& section = container.sections[draw(0, container.sections.size() - 1)];
    std::string raw = decompress_section(section);
    raw[draw(0, raw.size() - 1)] = static_cast<char>(draw(0, 1) == 0 ? draw(0, 4) : draw(0, 255));
    section = compress_section(section.tag, section.required, raw);
    Trace trace;
    if (error_of([&] { trace = decode_trace(pack(container), "t"); }) != "no error") return "";
    return profile_of(trace).patterns.size() == trace.patterns.size() ? "" : "it cannot be profiled";
  }));
}

TEST_CASE("what is exported imports as the same patterns") {
  const ScratchFolder folder;
  CHECK(holds([&]() -> std::string {
    const Trace trace = draw_trace();
    const Trace back =
        import_trace(exported(folder, trace, write_messages, "m"),
                     {.members = exported(folder, trace, row_named(export_tables(), "members").write, "g")});
    if (back.patterns != trace.patterns || back.groups != trace.groups || back.calls != trace.calls)
      return "messages and members";
    for (Write* write : {write_dense, write_matrix_market}) {
      if (import_trace(exported(folder, trace, write, "x"), {}).patterns[0].cells != weighted_sum(trace))
        return "the sum";
      const auto last = static_cast<Id>(trace.patterns.size() - 1);
      if (import_trace(exported(folder, trace, write, "x", last), {}).patterns[0].cells !=
          trace.patterns[last].cells)
        return "a pattern";
    }
    Trace small = trace;
    for (Pattern& pattern : small.patterns) {
      for (Cell& cell : pattern.cells.to_change()) cell.bytes = 16 * (cell.bytes % (1 << 28) + 1);
    }
    const Trace ucc = import_trace(exported(folder, small, write_ucc, "u"), {});
    return ucc.calls.size() == small.calls.size() && weighted_sum(ucc) == weighted_sum(small) ? "" : "UCC";
  }));
}

TEST_CASE("metrics count idle ranks and the diagonal") {
  Trace trace = trace_of_matrices(6, {{{0, 0, 10}, {0, 1, 20}, {0, 2, 60}, {2, 1, 30}}, {}});
  assume_packed_nodes(trace, 2);
  const auto all = pattern_metrics(trace);
  const PatternMetrics& metrics = all[0];
  CHECK(std::array{metrics.senders, metrics.receivers, metrics.idle_ranks, metrics.nodes->idle_nodes} ==
        std::array<Rank, 4>{2, 3, 3, 1});
  CHECK(near(metrics.send_imbalance, 90.0 / 20));
  CHECK(near(metrics.recv_imbalance, 60.0 / 20));
  CHECK(std::array{metrics.to_self, metrics.nodes->on_node, metrics.nodes->off_node} ==
        std::array<Bytes, 3>{10, 20, 90});
  CHECK(near(metrics.nodes->imbalance, 60.0 / 40));
  CHECK(metrics.message_bytes.median == 25);
  CHECK(metrics.shape == "sparse");
  CHECK(all[1].send_imbalance == 1);
  CHECK(all[1].shape == "empty");
}

TEST_CASE("wait, transfer and time follow their definitions, and are withheld within the clocks' error") {
  Trace trace = trace_of_matrices(3, {{}});
  trace.timings = {true, {{0, true, true}}, {{0, 1000}, {100, 200}, {700, 1100}}};
  const auto times = [&] { return TraceTimes(trace).samples(std::vector<Id>{0})[0]; };
  CHECK(near(times().time, 1000e-9));
  CHECK(near(times().wait, (700 + 100 + 0) / 3e9));
  CHECK(near(times().transfer, 400e-9));
  trace.processes = {{no_host, "", 0, 0}, {no_host, "", 1, 300}, {no_host, "", 1, 300}};
  CHECK(std::isnan(times().wait));
  CHECK(near(times().transfer, 400e-9));
  trace.processes[2] = {no_host, "", 2, 100};
  CHECK(std::isnan(times().transfer));
  CHECK(near(times().time, 1000e-9));
}

TEST_CASE("a total does not count communicators side by side twice") {
  CHECK(largest_rank_total(std::vector<Group>{{0, 1}, {2, 3}, {1, 2}}, std::vector<double>{5, 3, 1}) == 6);
}

TEST_CASE("binning keeps a lone heavy cell, and every scale keeps zero apart") {
  const HeatGrid grid =
      heat_grid(trace_of_matrices(1000, {{{0, 0, 1}, {998, 501, 5'000'000}, {999, 500, 2}}}), 0, false, 10);
  CHECK(grid.cells[9 * 10 + 5] == 5'000'000);
  for (const auto& [name, scale] : scale_names) {
    const HeatClasses classes = heat_classes(grid, scale);
    CHECK(std::array{classes.class_of(0), classes.class_of(1), classes.class_of(5'000'000)} ==
          std::array<std::size_t, 3>{0, 1, classes.labels.size() - 1});
  }
  const HeatClasses decades = heat_classes(grid, Scale::decades);
  CHECK(std::array{decades.labels[decades.class_of(10)], decades.labels[decades.class_of(11)],
                   decades.labels[decades.class_of(1'000'001)]} ==
        std::array<std::string, 3>{"1 - 10 B", "11 - 100 B", "> 1,000,000 B"});
}

TEST_CASE("a node's time and its wait are each the longest of its ranks'") {
  const std::vector<Portion> ranks{
      {"b", {1, 2, 3, 4}, 5, 1}, {"b", {10, 20, 30, 40}, 4, 3}, {"c", {}, 1, 1}, {"c", {}}};
  const std::vector<Portion> nodes = node_portions(ranks, std::vector<std::string>{"a", "b"});
  REQUIRE(nodes.size() == 3);
  CHECK(std::isnan(nodes[0].time));
  CHECK(nodes[1].traffic.off_node_received == 44);
  CHECK(nodes[1].time == 5);
  CHECK(nodes[1].wait == 3);
  CHECK(std::isnan(nodes[2].time));
}

static_assert(!std::is_convertible_v<Rank, ProcessId> && !std::is_convertible_v<ProcessId, Rank> &&
              !std::is_convertible_v<Rank, HostId> && !std::is_convertible_v<HostId, Rank> &&
              !std::is_convertible_v<ProcessId, HostId> && !std::is_convertible_v<HostId, ProcessId>);
