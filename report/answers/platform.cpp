#include "report/answers/platform.hpp"

#include <set>

#include "core/base/files.hpp"
#include "core/base/units.hpp"
#include "core/trace/cohorts.hpp"
#include "report/answers/comparison.hpp"
#include "report/answers/findings.hpp"
#include "report/answers/sweep.hpp"
#include "report/answers/trace.hpp"
#include "report/answers/whole_job.hpp"

namespace a2av::report {
namespace {

constexpr std::size_t most_cases = 24;

Figure cases_table(const Result& result) {
  const std::vector<Id> order = costliest_cases(result);
  Figure figure("table", "The costliest cases", "summary.csv has them all.",
                {{"pattern", "id"},
                 {"form", "text"},
                 {"condition", "text"},
                 {"weight", "count"},
                 {"ranks", "count"},
                 {"bytes", "bytes"},
                 {"samples", "count"},
                 {result.model() ? "predicted" : "median", "seconds", "other"},
                 {"wait", "seconds"},
                 {"transfer", "seconds"}},
                bounds_of(result));
  figure.keep("The costliest", most_cases, order.size(), "case");
  const bool plain =
      std::ranges::all_of(result.cases, [](const Case& entry) { return entry.form == "MPI_Alltoallv"; });
  for (const Id id : first_of(order, most_cases)) {
    const Case& entry = result.cases[id];
    const PatternSummary& pattern = result.patterns[entry.pattern];
    figure.add({entry.pattern, plain ? "" : entry.form, condition_name(result, entry.condition), entry.weight,
                result.groups[pattern.group].size(), pattern.bytes,
                result.model() ? unknown : static_cast<double>(entry.samples),
                entry.has_own_interval() ? entry.time : Estimate{entry.time.value}, entry.wait,
                entry.transfer.value});
  }
  return figure;
}

/// In the place of the cases, where the patterns are many.
Figure cohorts_table(const Result& result) {
  struct Row {
    std::uint64_t calls = 0;
    std::uint64_t samples = 0;
    Bytes least = UINT64_MAX;
    Bytes most = 0;
    double seconds = 0;
  };
  std::map<Id, Row> cohorts;
  for (const Case& entry : result.cases) {
    if (entry.condition != 0) continue;
    const Bytes bytes = result.patterns[entry.pattern].bytes;
    Row& row = cohorts[entry.cohort];
    row = {row.calls + entry.weight, row.samples + entry.samples, std::min(row.least, bytes),
           std::max(row.most, bytes), row.seconds + static_cast<double>(entry.weight) * entry.time.value};
  }
  if (!is_varied(result.patterns.size(), cohorts.size())) return cases_table(result);
  std::vector<std::pair<Id, Row>> rows(cohorts.begin(), cohorts.end());
  std::ranges::stable_sort(rows, std::greater(),
                           [](const auto& row) { return std::fmax(row.second.seconds, 0); });
  Figure figure("table", "The costliest cohorts", "summary.csv has their cases.",
                {{"cohort", "id"},
                 {"calls", "count"},
                 {"smallest call", "bytes"},
                 {"largest call", "bytes"},
                 {"samples", "count"},
                 {"time per call", "seconds"},
                 {"in all", "seconds"}});
  figure.keep("The costliest", most_cases, rows.size(), "cohort");
  for (const auto& [id, row] : first_of(rows, most_cases))
    figure.add({id, row.calls, row.least, row.most, row.samples, row.seconds / static_cast<double>(row.calls),
                row.seconds});
  return figure;
}

Figure launches_figure(const Platform& platform) {
  Figure figure("rows", "Launches", "Each one's typical total, with its own 95% interval.",
                {{"launch", "text", "label"},
                 {"job", "text"},
                 {"total", "seconds", "estimate"},
                 {"spent", "seconds"},
                 {"is", "text", "verdict"}});
  figure.wide = true;
  figure.shares_axis = figure.title + platform.first().trace_name;
  for (std::size_t i = 0; const Result& launch : platform.launches) {
    const Ratio& standing = platform.standings[i];
    figure.add({fmt::format("{}: {}", file_name(launch.folder), launch.date), launch.job,
                platform.launch_totals[i++], spent_under(launch, 0).time.value,
                !launch.complete        ? "incomplete"
                : standing.stands_out() ? name_in(verdict_names, standing.verdict)
                                        : ""});
  }
  return figure;
}

Figure totals_figure(const Platform& platform, bool with_spent) {
  const Result& first = platform.first();
  const Sweep& sweep = first.sweep;
  std::vector<Series> columns;
  for (const std::string& name : sweep.names) columns.push_back({name, name == "bytes" ? "bytes" : "number"});
  columns.insert(columns.end(), {{"condition", "text", sweep.names.empty() ? "label" : ""},
                                 {"total", "seconds", "estimate"},
                                 {"wait", "seconds"},
                                 {"transfer", "seconds"},
                                 {"spent", "seconds", "other"},
                                 {"is", "text", sweep.names.empty() ? "verdict" : ""}});
  Figure figure(sweep.names.empty() ? "rows" : "table", sweep.names.empty() ? "Side by side" : "Totals",
                fmt::format("The typical total of each, with its {}.", bounds_of(first).name()), columns,
                bounds_of(first));
  figure.wide = true;
  figure.shares_axis = figure.title + first.trace_name;
  figure.opens = sweep.names.empty();
  std::vector<Total> totals = platform.totals;
  if (sweep.names.empty())
    std::ranges::stable_sort(totals, {},
                             [](const Total& total) { return std::fmin(total.time.value, INFINITY); });
  for (const Total& total : totals) {
    std::vector<Value> row(sweep.points[total.point].begin(), sweep.points[total.point].end());
    row.insert(row.end(), {condition_name(first, total.condition), total.time, total.wait,
                           total.transfer.value, with_spent ? total.spent.time : Estimate(),
                           total.condition == 0 && sweep.names.empty() ? "baseline" : ""});
    figure.add(row);
  }
  return figure;
}

void add_contests(Document& document, const Platform& platform) {
  Figure figure("table", "Fastest exchange", "",
                {{"for", "text"},
                 {"fastest", "text"},
                 {"time", "seconds"},
                 {"/ " + platform.first().conditions[0].exchange, "ratio"},
                 {"but", "text"}});
  std::map<std::string, std::string> tips;
  for (const auto& [name, ranking, seconds, flags] : platform.contests) {
    figure.add({name, ranking[0].name, seconds, ranking[0].ratio.value,
                ranking[1].is_tied ? "within noise of " + ranking[1].name : ""});
    if (!flags.empty()) tips[ranking[0].name] = flags;
  }
  document.show(Section::replay, figure);
  for (const auto& [exchange, flags] : tips) document.say("An application gets {} with: {}", exchange, flags);
}

void add_variants(Document& document, const Platform& platform, bool with_spent) {
  const Result& first = platform.first();
  document.topic = Topic::variants;
  add_ranking(document, platform.ranking, bounds_of(first));
  document.show(Section::replay, totals_figure(platform, with_spent));
  add_contests(document, platform);
  const auto baseline = std::ranges::find(platform.ranking, 0U, &Ranked::index);
  document.advice =
      !first.sweep.names.empty()
          ? "To see which platform bears it better, replay the sweep on another one, and report both."
      : baseline != platform.ranking.end() && baseline->is_tied
          ? fmt::format("Stay with {}. To look for other causes: {}", baseline->name, explain_command(first))
          : "To see how an application can get that gain: " + explain_command(first);
}

/// The typical total leads, since verdicts use it. What was spent is only in the whole document.
void add_totals(Document& document, const Platform& platform, bool whole) {
  const Result& first = platform.first();
  const Bounds bounds = bounds_of(first);
  const bool with_spent = whole && !bounds.predicted;
  if (platform.outcomes) {
    add_explanation(document, platform);
  } else if (platform.totals.size() > 1 || !first.sweep.names.empty()) {
    add_variants(document, platform, with_spent);
  } else if (!std::isnan(platform.total.value)) {
    // The whole run is the answer, and the calls may be a sliver of it.
    const bool has_run = platform.has_run();
    document.add(has_run ? Sentence::Role::detail : Sentence::Role::lead,
                 fmt::format("{} total: {}.", bounds.predicted ? "Predicted" : "Typical",
                             with_interval(platform.total, bounds)));
    if (!has_run)
      document.opening = fmt::format("The calls of {} {} {} on {}{}.", first.trace_name,
                                     bounds.predicted ? "are predicted to take" : "typically take",
                                     format_time(platform.total.value), count_of(first.ranks, "rank"),
                                     bracketed(platform.total, bounds, "seconds"));
    if (platform.launches.size() == 1 && !bounds.predicted)
      document.say("The interval is of this launch alone. Launches differ by more.");
    if (const Estimate& spent = platform.totals[0].spent.time; with_spent && spent.value >= 0)
      document.say("Spent: {}. That counts the slow calls too.", with_interval(spent, bounds));
    document.advice = "To learn why: " + explain_command(first);
  }
  if (std::isnan(platform.total.value)) {
    document.lead("No total: the time ran out before every case had a sample.");
    document.advice = "Replay it again with a larger --max-time.";
  }
  if (const Drawn* drawn = first.drawn(); drawn && drawn->share_of_calls < 1)
    document.say("Estimated from {} across the whole run: {} of all were measured, with {} of the bytes.",
                 count_of(drawn->calls, "call"), format_percent(drawn->share_of_calls),
                 format_percent(drawn->share_of_bytes));
  for (std::size_t i = 0; const Ratio& standing : platform.standings) {
    const Result& launch = platform.launches[i++];
    if (standing.stands_out())
      document.lead("Launch {}, of {}, stands out: its typical total is {}, where {} is usual.",
                    file_name(launch.folder), launch.date, format_time(standing.other),
                    format_time(standing.baseline));
  }
}

Figure state_table(const StateCheck& check) {
  Figure figure("table", "Where the buffers were, by " + count_of(check.probes, "probe"),
                "Coldness is of MPI's own code and data: 0 is in the core's cache, 1 just out of it, and "
                "more is further out.",
                {{"in the", "text"},
                 {"core's cache", "share"},
                 {"shared cache", "share"},
                 {"memory", "share"},
                 {"unmapped", "share"},
                 {"coldness", "ratio"}});
  for (const auto& [name, side] :
       {std::pair("application", check.recorded), std::pair("replay", check.replayed)})
    figure.add({name, side.core, side.shared, side.memory, side.unmapped, side.cache_coldness});
  return figure;
}

void add_rest(Document& document, const Platform& platform, bool with_cases) {
  constexpr std::size_t most_rest_cases = 8;
  if (platform.rest.empty()) return;
  Figure totals("table", "The rest of the application's MPI calls, without waiting", "",
                {{"placement", "text"}, {"part", "text"}, {"time", "seconds", "other"}},
                bounds_of(platform.first()));
  for (const RestResult& rest : platform.rest) {
    for (const auto& [part, seconds] : {std::pair(JobPart::point_to_point, rest.point_to_point),
                                        std::pair(JobPart::collectives, rest.collectives)}) {
      if (seconds.value > 0)
        totals.add({platform.rest.size() > 1 ? rest.placement : "", part_name(part), seconds});
    }
  }
  document.show(Section::replay, totals);
  Figure cases("table", "The costliest of the rest", "",
               {{"function", "text"},
                {"ranks", "count"},
                {"size", "bytes"},
                {"weight", "count"},
                {"each", "seconds"}});
  for (const RestCase& each : first_of(platform.rest[0].cases, with_cases ? most_rest_cases : 0))
    cases.add({each.function, each.ranks, each.bytes, each.weight, each.seconds});
  document.show(Section::replay, cases);
}

void add_cases(Document& document, const Platform& platform) {
  const Result& first = platform.first();
  if (platform.launches.size() > 1) return document.show(Section::replay, launches_figure(platform));
  if (!platform.outcomes && first.sweep.names.empty())
    document.show(Section::replay, first.drawn() ? cohorts_table(first) : cases_table(first));
}

std::string layout_words(const Result& result) {
  return fmt::format("{} on {}, {}", result.trace_name, count_of(result.ranks, "rank"),
                     count_of(result.hosts.size(), "host"));
}

void add_once(Document& document, const std::string& caveat) {
  if (std::ranges::count(document.sentences(), caveat, &Sentence::text) == 0)
    document.add(Sentence::Role::caveat, caveat);
}

}  // namespace

Document platform_document(const Platform& platform) {
  const Result& first = platform.first();
  const TraceSource& source = first.source;
  const bool several = platform.launches.size() > 1;
  Document document{Topic::result, platform.name,
                    fmt::format("{} on {}{}",
                                several         ? count_of(platform.launches.size(), "launch")
                                : first.model() ? "a simulation"
                                                : "a replay",
                                count_of(first.ranks, "rank"), platform.complete() ? "" : " (incomplete)"),
                    first.trace_name};
  const std::string origin =
      source.identity == 0 ? "" : ", from identity " + format_identity(source.identity);
  document.show(
      Section::summary,
      context_facts(
          first,
          {{"trace", fmt::format("{}, identity {}", first.trace_name, format_identity(first.trace_identity))},
           {"rescaled", !source.rescaled    ? ""
                        : source.ranks == 0 ? "yes"
                                            : "from " + count_of(source.ranks, "rank") + origin},
           {"scaled", source.scale_bytes == 1 ? "" : fmt::format("by {:g}{}", source.scale_bytes, origin)},
           {"simulation", first.model() ? first.model()->description : ""}}));
  add_cases(document, platform);
  add_totals(document, platform, true);
  if (!several && first.replay() && first.replay()->state)
    document.show(Section::replay, state_table(*first.replay()->state));
  add_rest(document, platform, !several);
  add_whole_run(document, platform);
  add_sweep_conclusion(document, platform);
  add_caveats(document, platform);

  std::uint64_t samples = 0;
  std::set<std::string> seen;
  for (const Result& launch : platform.launches) {
    for (const Case& entry : launch.cases) samples += entry.samples;
    std::ranges::copy_if(launch.warnings, std::back_inserter(document.warnings),
                         [&](const std::string& each) { return seen.insert(each).second; });
  }
  const std::string condition = condition_name(first, 0);
  document.headlines.insert(
      document.headlines.begin(),
      {{(first.sweep.names.empty() ? "Typical total" : "Sum of the points") +
            (condition.empty() ? "" : ", " + condition),
        format_time(platform.total.value),
        platform.total.low < platform.total.high
            ? bounds_of(first).word() + ": " + interval_text(platform.total)
            : ""},
       {"Ranks", format_count(first.ranks), "on " + count_of(first.hosts.size(), "host")},
       {"Cases", format_count(first.cases.size()), count_of(samples, "sample")}});
  return document;
}

Document replay_document(const Platform& platform, const std::optional<Comparison>& agreement) {
  const Result& first = platform.first();
  Document document{.title = "Replay of " + layout_words(first)};
  std::string& how = document.subtitle;
  how = platform.launches.size() > 1
            ? fmt::format("{}, mode {}", count_of(platform.launches.size(), "launch"), first.mode)
            : fmt::format("mode {}, sync {}", first.mode, first.replay()->sync);
  if (const ConditionNames& names = first.conditions[0]; first.conditions.size() == 1 || platform.outcomes)
    how += fmt::format(", {}, arrival {}, buffers {}{}", names.exchange, names.arrival, names.buffers,
                       names.placement == "launched" ? "" : ", placement " + names.placement);
  if (first.memory != MemoryKind::host)
    how += fmt::format(", memory {} ({})", name_in(memory_names, first.memory), first.gpu);
  add_totals(document, platform, false);
  if (agreement && agreement->agreement && std::isfinite(agreement->agreement->ratio.value))
    document.say("{}", agreement_text(*agreement));
  document.say("{}",
               std::ranges::all_of(platform.launches,
                                   [](const Result& launch) { return launch.replay()->payload_checked; })
                   ? "Payload checked: every received byte of every pattern was right."
                   : "Payload checked only for the patterns that ran, and right in those.");
  add_whole_run(document, platform);
  add_sweep_conclusion(document, platform);
  return document;
}

Document simulation_document(const Platform& platform) {
  Document document{.title = "Simulated, not measured", .subtitle = layout_words(platform.first())};
  document.show(Section::summary, facts_of({{"With", platform.first().model()->description}}));
  add_cases(document, platform);
  add_totals(document, platform, false);
  if (!platform.whole_run || platform.whole_run->runs.empty()) add_rest(document, platform, false);
  add_whole_run(document, platform);
  add_sweep_conclusion(document, platform);
  return document;
}

Figure context_facts(const Context& context, std::vector<std::pair<std::string, std::string>> facts) {
  facts.insert(facts.end(), {{"label", context.label},
                             {"date", context.date},
                             {"job", context.job},
                             {"hosts", hosts_summary(context.hosts)},
                             {"cpu", context.cpu},
                             {"gpu", context.gpu},
                             {"mpi", context.library()},
                             {"transport", context.transport},
                             {"collectives", context.collectives}});
  for (const auto& [name, value] : context.tuning) facts.emplace_back("tuning", name + "=" + value);
  return facts_of(facts);
}

void add_caveats(Document& document, const Context& context) {
  if (context.oversubscribed)
    add_once(document, "Take care: ranks outnumbered cores, which distorts the times.");
}

void add_caveats(Document& document, const Platform& platform) {
  constexpr double noisy = 0.1;
  const Result& first = platform.first();
  const TraceSource& source = first.source;
  add_caveats(document, first);
  if (first.model()) add_once(document, "The times are simulated, not measured.");
  if (source.rescaled)
    add_once(document, fmt::format("The trace was rescaled {}, so this is not its own traffic.",
                                   source.ranks > 0 ? "from " + count_of(source.ranks, "rank")
                                                    : "to " + count_of(first.ranks, "rank")));
  if (source.scale_bytes != 1)
    add_once(document, fmt::format("Its bytes were multiplied by {:g}.", source.scale_bytes));
  if (!platform.complete())
    add_once(document, fmt::format("Take care: {} ran out of time, or was stopped.", platform.name));
  const Estimate& total = platform.total;
  if (const double reach = (total.high - total.low) / 2 / total.value;
      reach > noisy && first.replay() && !platform.has_run())
    add_once(document,
             fmt::format("The times of {} are noisy: its total is uncertain by {}.", platform.name,
                         reach > 1 ? "more than its own size" : fmt::format("{:.0f}%", 100 * reach)));
}

std::string replay_again(const Result& result, std::vector<std::string> flags, std::string_view folder) {
  const TraceSource& source = result.source;
  if (source.rescaled) flags.emplace_back("--rescale");
  if (source.rescaled && source.keep_shares) flags.emplace_back("--keep-shares");
  if (source.scale_bytes != 1)
    flags.insert(flags.end(), {"--scale-bytes", fmt::format("{:g}", source.scale_bytes)});
  return NextCommands{source.path, result.ranks}.replay(shell_line(flags), folder);
}

std::string explain_command(const Result& result) { return replay_again(result, {"--explain"}, "explained"); }

}  // namespace a2av::report
