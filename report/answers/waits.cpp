#include "report/answers/waits.hpp"

#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/trace/site_text.hpp"

namespace a2av::report {
namespace {

/// For the computing after a rank's last call.
std::string function_at(const Trace& trace, Id site) {
  return site == no_id ? "the end" : trace.timings.timeline->sites[site].function;
}

Site stack_at(const Trace& trace, Id site) {
  const Id id = site == no_id ? no_id : trace.timings.timeline->sites[site].site;
  return id == no_id ? Site() : named_part(trace.sites[id]);
}

template <class Row>
std::vector<std::string> places_of(const Trace& trace, std::span<const Row> rows) {
  std::vector<Site> stacks;
  for (const Row& row : rows) stacks.push_back(stack_at(trace, row.site));
  return distinct_site_texts(stacks);
}

void add_costs(Document& document, const TraceInput& input, bool by_site, std::size_t top) {
  const std::vector<CallsCost>& all = by_site ? input.waits.sites : input.waits.functions;
  const std::span<const CallsCost> shown = first_of(all, top);
  const char* noun = by_site ? "site" : "function";
  Figure figure("table", fmt::format("MPI by {}, on the rank that spent longest in each", noun),
                "Waiting is the time until the last rank that a call needed had come, to about 1 us a call.",
                {{"function", "text"},
                 {"rank", "id"},
                 {"calls", "count"},
                 {"spent", "seconds"},
                 {"wait", "seconds"},
                 {"transfer", "seconds"},
                 {"mean of all ranks", "seconds"},
                 {"called from", "text"}});
  figure.keep("The costliest", top, all.size(), noun);
  figure.folded = true;
  const std::vector<std::string> places = places_of(input.trace, shown);
  for (std::size_t row = 0; const CallsCost& cost : shown)
    figure.add({cost.function, cost.rank, cost.calls, cost.spent, cost.wait, cost.transfer(), cost.mean,
                places[row++]});
  document.show(Section::time, figure);
}

std::string cost_words(const Waits& waits, double seconds) {
  return fmt::format("costs the job {} ({} of the run)", format_time(seconds),
                     format_percent(seconds / waits.run));
}

}  // namespace

std::string call_place(const Trace& trace, Id site) {
  const Site stack = stack_at(trace, site);
  return function_at(trace, site) + (stack.empty() ? "" : " in " + site_text(stack, 1));
}

std::vector<std::string> short_places(const Trace& trace, std::span<const CallsCost> costs) {
  std::vector<std::string> places = places_of(trace, costs);
  for (std::size_t row = 0; std::string & place : places) {
    for (std::size_t at = 0;
         (at = place.find(" (")) != std::string::npos && place.find(')', at) != std::string::npos;)
      place.erase(at, place.find(')', at) + 1 - at);
    place.insert(0, costs[row++].function + (place.empty() ? "" : " in "));
  }
  return places;
}

void add_functions(Document& document, const TraceInput& input, std::size_t top) {
  add_costs(document, input, false, top);
}

void add_step_sites(Document& document, const TraceInput& input, std::size_t top) {
  add_costs(document, input, true, top);
}

void add_delays(Document& document, const TraceInput& input, std::size_t top) {
  const Waits& waits = input.waits;
  if (waits.delays.empty()) return;
  const std::span<const SiteTimes> shown = first_of(waits.delays, top);
  Figure figure("table", "Computing that the other ranks wait for",
                "The cost is what the job would gain if that computing were no longer than the others'.",
                {{"rank", "id"},
                 {"costs", "seconds"},
                 {"/ the others", "ratio"},
                 {"kind", "text"},
                 {"before", "text"},
                 {"called from", "text"}});
  figure.keep("The worst", top, waits.delays.size(), "delay");
  const std::vector<std::string> places = places_of(input.trace, shown);
  for (std::size_t row = 0; const SiteTimes& delay : shown)
    figure.add({delay.rank, delay.caused, std::isfinite(delay.ratio) ? delay.ratio : unknown,
                delay.lasting ? "lasting" : "noise", function_at(input.trace, delay.site), places[row++]});
  document.show(Section::time, figure);
  document.say("Of the run of {}, lasting imbalance costs {}, noise {}, and taking turns {}.",
               format_time(waits.run), format_time(waits.lasting), format_time(waits.noise),
               format_time(std::max(waits.turns, 0.0)));
}

FindingText delay_finding(const TraceInput& input, Cause cause) {
  const Waits& waits = input.waits;
  const NextCommands next{input.path, input.trace.ranks};
  if (cause == Cause::noise)
    return {
        fmt::format("Now one rank is late, and now another. That noise {}.", cost_words(waits, waits.noise)),
        "Look for other work on the cores, or for work that varies from step to step. To see where",
        next.a2av("info", "--late")};
  if (cause == Cause::turns)
    return {
        fmt::format("Ranks compute in turn, while the others wait. That {}.", cost_words(waits, waits.turns)),
        "To see the chain, open this in Perfetto", next.a2av("export", "--format perfetto -o timeline.json")};
  const auto& [worst, caused, ratio] = waits.late_rank.value();
  const std::string place = call_place(input.trace, worst.site);
  const auto longer = [](double times) {
    return times >= 1.05 && times < 100 ? fmt::format("{:.1f} times as long as", times) : "longer than";
  };
  const bool at_one_site = worst.caused > 0.9 * caused;
  std::string text = fmt::format("Rank {} computes {} the others{}, which {}.", worst.rank,
                                 longer(at_one_site ? worst.ratio : ratio),
                                 at_one_site ? " before " + place : "", cost_words(waits, caused));
  if (!at_one_site)
    text += fmt::format(" The largest part, {}, comes before {}.", format_time(worst.caused), place);
  if (waits.lasting > 1.25 * caused)
    text += fmt::format(" All late ranks together cost {}.", format_time(waits.lasting));
  return {text, "Even out that work. To see who is late, and where", next.a2av("info", "--late")};
}

}  // namespace a2av::report
