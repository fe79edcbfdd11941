#include <algorithm>

#include "analysis/profile/distributions.hpp"
#include "core/base/error.hpp"
#include "core/base/units.hpp"
#include "core/trace/traffic.hpp"
#include "report/page/picks.hpp"
#include "report/page/sections/sections.hpp"
#include "report/text/site_text.hpp"

namespace a2av::page {
namespace {

constexpr std::size_t max_drawn_patterns = 11;
constexpr std::size_t max_listed = 12;
/// Cells and ranks in all heat maps of a page, which keeps them to about 10 MB.
constexpr std::size_t heat_room = 660'000;

/// The heaviest of the patterns that have the largest message.
const PatternProfile& with_heaviest_message(const Profile& profile) {
  return *std::ranges::max_element(profile.patterns, {}, [](const PatternProfile& pattern) {
    return std::fmax(pattern.metrics.message_bytes.max, 0);
  });
}

Highlight largest_cell(const Figure& figure, std::size_t map, std::string_view name, std::string_view where) {
  const HeatCells& heat = figure.maps[map].ranks;
  const Cell& cell = *std::ranges::max_element(heat.cells, {}, &Cell::bytes);
  const auto equal = static_cast<std::uint64_t>(std::ranges::count(heat.cells, cell.bytes, &Cell::bytes)) - 1;
  return {fmt::format("{}: {} from rank {} to {}, {}.{}", name, format_bytes(static_cast<double>(cell.bytes)),
                      heat.name_at(cell.src, false),
                      cell.src == cell.dst ? "itself" : "rank " + heat.name_at(cell.dst, false), where,
                      equal == 0 || heat.per_bin > 1
                          ? ""
                          : fmt::format(" It ties with {} there.", count_of(equal, "other"))),
          cell.src, cell.dst, map};
}

Figure heat_figure(const TraceInput& input) {
  const Trace& trace = input.trace;
  Figure figure{"heat", "Who sends to whom", "", {}, true};
  std::vector<std::optional<Id>> patterns;
  std::vector<std::size_t> needs;
  std::size_t all_cells = 0;
  for (const Pattern& pattern : trace.patterns) all_cells += pattern.cells.size();
  // The sum of one call is that call.
  if (trace.calls.size() > 1) {
    figure.maps.push_back({"Weighted sum",
                           count_of(trace.calls.size(), "call") + ", " +
                               format_bytes(static_cast<double>(input.profile.total_bytes)),
                           {},
                           {}});
    patterns.emplace_back();
    needs.push_back(trace.ranks + std::min<std::size_t>(all_cells, std::size_t{trace.ranks} * trace.ranks));
  }
  const PatternProfile& with_message = with_heaviest_message(input.profile);
  for (std::size_t place = 0; const PatternProfile* each : costliest_first(input.profile.patterns)) {
    const PatternProfile& pattern = *each;
    if (place++ >= max_drawn_patterns && &pattern != &with_message) continue;
    figure.maps.push_back({fmt::format("Pattern {}", pattern.id),
                           fmt::format("{} × {}", format_count(pattern.weight),
                                       format_bytes(static_cast<double>(pattern.metrics.bytes))),
                           {},
                           {}});
    patterns.emplace_back(pattern.id);
    needs.push_back(pattern.metrics.ranks + pattern.metrics.messages);
  }
  // The smallest first, so that what they leave of an equal share goes to the larger ones.
  Group order = whole_group(static_cast<Rank>(needs.size()));
  std::ranges::stable_sort(order, {}, [&](Id id) { return needs[id]; });
  std::size_t room = heat_room / input.traces;
  for (std::size_t left = order.size(); const Id id : order) {
    HeatMap& map = figure.maps[id];
    const std::size_t share = room / left--;
    if (has_nodes(trace) && trace.hosts.size() > 1)
      map.nodes = heat_cells(trace, patterns[id], true, share / 8);
    const std::size_t used = map.nodes ? map.nodes->cells.size() + map.nodes->sent.size() : 0;
    map.ranks = heat_cells(trace, patterns[id], false, share - std::min(share, used));
    room -= std::min(room, used + map.ranks.cells.size() + map.ranks.sent.size());
  }
  const auto map = static_cast<std::size_t>(std::ranges::find(patterns, with_message.id) - patterns.begin());
  figure.highlights.push_back(
      largest_cell(figure, map, "Heaviest message", fmt::format("in pattern {}", with_message.id)));
  if (!patterns[0]) figure.highlights.push_back(largest_cell(figure, 0, "Busiest pair", "over all calls"));
  const std::size_t drawn = patterns.size() - (patterns[0] ? 0 : 1);
  if (drawn < trace.patterns.size())
    figure.note = fmt::format("The sum is of all {}, and {} of them are drawn.",
                              count_of(trace.patterns.size(), "pattern"), drawn);
  return figure;
}

Figure pattern_table(const TraceInput& input) {
  const auto patterns = costliest_first(input.profile.patterns);
  const std::string first = "The " + first_word(input.profile);
  Figure figure{"table",
                first + " patterns",
                "Imbalance is the busiest rank over the mean. Times are medians per call.",
                {{"pattern", "id"},
                 {"point", "text"},
                 {"weight", "count"},
                 {"per call", "bytes"},
                 {"of all bytes", "share"},
                 {"senders", "count"},
                 {"receivers", "count"},
                 {"class", "text"},
                 {"send imbalance", "ratio"},
                 {"receive imbalance", "ratio"},
                 {"time", "seconds"},
                 {"of all time", "share"},
                 {"wait", "seconds"},
                 {"transfer", "seconds"}},
                true};
  figure.keep(first, max_listed, patterns.size(), "pattern");
  for (const PatternProfile* each : std::span(patterns).first(std::min(patterns.size(), max_listed))) {
    const PatternProfile& pattern = *each;
    const PatternMetrics& metrics = pattern.metrics;
    figure.add({pattern.id, point_name(input.trace.sweep, input.trace.patterns[pattern.id].point),
                pattern.weight, metrics.bytes, pattern.byte_share, metrics.senders, metrics.receivers,
                std::string(metrics.shape), metrics.send_imbalance, metrics.recv_imbalance,
                pattern.median.time, pattern.time_share, pattern.median.wait, pattern.median.transfer});
  }
  return figure;
}

Figure cohort_figure(const Profile& profile) {
  const auto cohorts = costliest_first(profile.cohorts);
  const std::string first = "The " + first_word(profile);
  Figure figure{"table",
                first + " cohorts",
                "The patterns are many, so similar calls are grouped. Times are medians per call.",
                {{"cohort", "id"},
                 {"calls", "count"},
                 {"patterns", "count"},
                 {"smallest call", "bytes"},
                 {"largest call", "bytes"},
                 {"of all bytes", "share"},
                 {"imbalance", "ratio"},
                 {"time", "seconds"},
                 {"of all time", "share"},
                 {"wait", "seconds"},
                 {"transfer", "seconds"}},
                true};
  figure.keep(first, max_listed, cohorts.size(), "cohort");
  for (const CohortProfile* each : std::span(cohorts).first(std::min(cohorts.size(), max_listed))) {
    const CohortProfile& cohort = *each;
    figure.add({cohort.id, cohort.calls, cohort.patterns, cohort.least_bytes, cohort.most_bytes,
                cohort.byte_share, cohort.imbalance, cohort.median.time, cohort.time_share,
                cohort.median.wait, cohort.median.transfer});
  }
  return figure;
}

Figure size_figure(const Trace& trace) {
  Figure figure{"bars",
                "Message sizes",
                "Non-empty messages of all calls. A bar reaches from its size to twice that.",
                {{"size", "bytes", "label"}, {"messages", "count", "stack"}, {"in all", "bytes"}}};
  for (const SizeClass& sizes : message_sizes(trace)) figure.add({sizes.least, sizes.messages, sizes.bytes});
  return figure;
}

Figure peers_figure(const Trace& trace) {
  const std::vector<Peers> peers = peers_by_rank(trace);
  std::vector<double> counts;
  for (const Peers& rank : peers) counts.push_back(rank.send);
  const Picks picks = largest_per_bin(counts, max_bars);
  Figure figure{"bars",
                "Peers per rank",
                "The other ranks that a rank ever sends to.",
                {{"rank", "id", "label"}, {"sends to", "count", "stack"}, {"receives from", "count"}}};
  figure.bin(picks.per_bin);
  for (const Id rank : picks.indices) figure.add({rank, peers[rank].send, peers[rank].receive});
  return figure;
}

Figure site_table(const TraceInput& input) {
  const auto& sites = input.profile.sites;
  Figure figure{
      "table",
      "Call sites",
      "The innermost frames, and those that set a site apart from the others.",
      {{"site", "id"}, {"called from", "text"}, {"calls", "count"}, {"bytes", "bytes"}, {"time", "seconds"}},
      true};
  figure.keep("The costliest", max_listed, sites.size(), "site");
  std::vector<Site> stacks;
  for (const SiteProfile& site : std::span(sites).first(std::min(sites.size(), max_listed)))
    stacks.push_back(input.trace.sites[site.site]);
  for (std::size_t i = 0; const std::string& text : distinct_site_texts(stacks)) {
    const SiteProfile& site = sites[i++];
    figure.add({site.site, text, site.calls, site.bytes, site.time});
  }
  return figure;
}

}  // namespace

void add_patterns(Page& page, const TraceInput& input) {
  Block& block = page.patterns.emplace_back(Block{input.name});
  if (input.profile.total_bytes > 0) block.figures.push_back(heat_figure(input));
  block.figures.push_back(input.profile.varied ? cohort_figure(input.profile) : pattern_table(input));
  if (input.profile.total_bytes > 0)
    block.figures.insert(block.figures.end(), {size_figure(input.trace), peers_figure(input.trace)});
  if (!input.profile.sites.empty()) block.figures.push_back(site_table(input));
}

}  // namespace a2av::page
