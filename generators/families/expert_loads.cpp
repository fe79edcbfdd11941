#include "generators/families/expert_loads.hpp"

#include <algorithm>
#include <map>

#include "core/base/error.hpp"
#include "core/base/table.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/trace/builder.hpp"

namespace a2av {

std::vector<std::vector<double>> parse_expert_loads(std::string_view text, const std::string& name) {
  constexpr std::uint64_t max_experts = 100'000;
  constexpr std::size_t max_lists = 1'000;
  enum : std::uint8_t { expert, tokens, share, first_key };
  const std::array columns{Column{{"expert", "expert_id"}},
                           Column{{"tokens", "count", "token_count"}, false},
                           Column{{"load", "share", "fraction"}, false},
                           Column{{"step", "call", "iteration", "batch"}, false},
                           Column{{"layer"}, false},
                           Column{{"text", "dataset", "domain"}, false},
                           Column{{"model"}, false}};
  std::map<std::vector<std::string>, Id> known;
  std::vector<std::map<std::uint64_t, double>> lists;
  std::vector<std::string> above(columns.size() - first_key);
  std::uint64_t lowest = 1;
  read_table(text, name, columns, [&](const TableRow& row) {
    if (!row.has(tokens) && !row.has(share)) fail("the header has no column tokens or load");
    std::vector<std::string> key = above;
    // Of merged cells, a spreadsheet saves only the first.
    for (std::size_t column = first_key; column < columns.size(); ++column) {
      if (row.has(column) && !row.text(column).empty()) key[column - first_key] = lowercase(row.text(column));
    }
    if (is_total(row.text(expert)) || std::ranges::any_of(key, is_total)) return;
    above = key;
    const std::uint64_t id = row.count(expert);
    const double load = row.has(tokens) ? static_cast<double>(row.count(tokens)) : row.number(share);
    if (id >= max_experts) fail("the limit is {}", count_of(max_experts, "expert"));
    if (!(load >= 0 && load < 1e18)) fail("a load is below 0, or out of all proportion");
    const Id list = interned(known, std::move(key), lists, std::map<std::uint64_t, double>());
    if (list >= max_lists) fail("the limit is {}", count_of(max_lists, "call"));
    if (!lists[list].emplace(id, load).second)
      fail("expert {} is there twice; a column step, layer, text or model tells calls apart", id);
    lowest = std::min(lowest, id);
  });
  if (lists.empty()) fail("{} has no rows", name);
  for (const auto& [key, list] : known) {
    if (lists.size() > 1 && lists[list].size() == 1)
      fail("{}: the call {} has a single row; is its step, layer, text or model mistyped?", name,
           excerpt(trim(join(key, " "))));
  }
  std::vector<std::vector<double>> all;
  for (const auto& list : lists) {
    std::vector<double>& loads = all.emplace_back(list.rbegin()->first + 1 - lowest);
    for (const auto& [id, load] : list) loads[id - lowest] = load;
    if (std::ranges::max(loads) == 0) fail("{} has a call without tokens", name);
  }
  return all;
}

}  // namespace a2av
