#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/units.hpp"
#include "core/trace/site_text.hpp"
#include "core/trace/traffic.hpp"
#include "report/document/picks.hpp"
#include "report/pictures/pictures.hpp"

namespace a2av::report {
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

Figure heat_figure(const TraceInput& input, std::size_t traces) {
  const Trace& trace = input.trace;
  Figure figure{"heat", "Who sends to whom", "", {}};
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
  for (std::size_t place = 0; const PatternProfile* each : sorted_by(input.profile.patterns, SortBy::time)) {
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
  std::size_t room = heat_room / traces;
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

Figure size_figure(std::span<const SizeClass> classes) {
  Figure figure{"bars",
                "Message sizes",
                "Non-empty messages of all calls. A bar reaches from its size to twice that.",
                {{"size", "bytes", "label"}, {"messages", "count", "stack"}, {"in all", "bytes"}}};
  for (const SizeClass& sizes : classes) figure.add({sizes.least, sizes.messages, sizes.bytes});
  return figure;
}

Figure peers_figure(std::span<const Peers> peers) {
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
      {{"site", "id"}, {"called from", "text"}, {"calls", "count"}, {"bytes", "bytes"}, {"time", "seconds"}}};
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

void draw_patterns(Document& document, const TraceInput& input, const Distributions& distributions,
                   std::size_t traces) {
  if (input.profile.total_bytes > 0) {
    document.show(Section::patterns, heat_figure(input, traces));
    std::rotate(document.parts.begin(), document.parts.end() - 1, document.parts.end());
    document.show(Section::patterns, size_figure(distributions.sizes));
    document.show(Section::patterns, peers_figure(distributions.peers));
  }
  document.show(Section::patterns, site_table(input));
}

}  // namespace a2av::report
