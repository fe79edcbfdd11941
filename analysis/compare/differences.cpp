#include "analysis/compare/differences.hpp"

#include <algorithm>
#include <set>

#include "analysis/hosts/rates.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"

namespace a2av {
namespace {

/// "40", or "39 to 40"; empty if there are no values.
std::string range_text(const std::vector<Rank>& values) {
  if (values.empty()) return {};
  const auto [low, high] = std::ranges::minmax(values);
  return low == high ? std::to_string(low) : fmt::format("{} to {}", low, high);
}

std::string binding(const Result& result) {
  std::vector<Rank> cpus;
  for (const Process& process : result.processes) {
    if (!process.cpus.empty()) cpus.push_back(static_cast<Rank>(parse_ranges(process.cpus, 1 << 16).size()));
  }
  return cpus.empty() ? "" : "CPUs per rank: " + range_text(cpus);
}

std::vector<std::pair<std::string, std::string>> facts_of(const Result& result) {
  const auto unless_captured = [&](const std::string& text) { return result.capture() ? "" : text; };
  const TraceSource& source = result.source;
  const std::string rescaled =
      !source.rescaled
          ? "no"
          : fmt::format("{}{}", source.ranks == 0 ? "yes" : "from " + count_of(source.ranks, "rank"),
                        source.keep_shares ? ", keeping shares" : "");
  return {{"MPI library", result.library()},
          {"empty messages", result.mpi.empty() ? "" : empty_message_handling(result.mpi)},
          {"component of the call", result.collectives},
          {"transport", result.transport},
          {"CPU", result.cpu},
          {"GPU", result.gpu},
          {"--memory", std::string(name_in(memory_names, result.memory))},
          {"ranks", std::to_string(result.ranks)},
          {"ranks per node", range_text(ranks_by_host(result))},
          {"binding", binding(result)},
          {"more ranks than cores", unless_captured(result.oversubscribed ? "yes" : "no")},
          {"rescaled", unless_captured(rescaled)},
          {"--scale-bytes", unless_captured(fmt::format("{:g}", source.scale_bytes))},
          {"--pages", unless_captured(source.pages.empty() ? "unset" : source.pages)},
          {"--mode", result.mode},
          {"--sync", result.replay() ? result.replay()->sync : ""},
          {"simulation", result.model() ? result.model()->description : ""}};
}

}  // namespace

std::optional<Difference> link_difference(const Context& baseline, const Context& other) {
  constexpr double least_factor = 1.2;
  if (baseline.rates.empty() || other.rates.empty()) return std::nullopt;
  const double ours = usual_rates(baseline.rates).sent;
  const double theirs = usual_rates(other.rates).sent;
  if (!(ours > least_factor * theirs || theirs > least_factor * ours)) return std::nullopt;
  return Difference{"link rate", format_bytes(ours) + "/s", format_bytes(theirs) + "/s"};
}

std::vector<Difference> differences_between(const Result& baseline, const Result& other) {
  std::vector<Difference> differences;
  if (const auto links = link_difference(baseline, other)) differences.push_back(*links);
  const auto ours = facts_of(baseline);
  const auto theirs = facts_of(other);
  for (std::size_t i = 0; i < ours.size(); ++i) {
    const auto& [what, value] = ours[i];
    if (!value.empty() && !theirs[i].second.empty() && value != theirs[i].second)
      differences.push_back({what, value, theirs[i].second});
  }
  if (baseline.capture() || other.capture()) return differences;
  std::set<std::string> variables;
  for (const Result* result : {&baseline, &other}) {
    for (const auto& [name, value] : result->tuning) variables.insert(name);
  }
  for (const std::string& name : variables) {
    const auto value_in = [&](const Result& result) {
      return result.tuning.contains(name) ? result.tuning.at(name) : "unset";
    };
    if (value_in(baseline) != value_in(other))
      differences.push_back({name, value_in(baseline), value_in(other)});
  }
  return differences;
}

}  // namespace a2av
