#include "tools/tuning/tuning_text.hpp"

#include <algorithm>

#include "core/base/files.hpp"
#include "core/base/secrets.hpp"
#include "core/base/text_table.hpp"
#include "core/base/units.hpp"
#include "tools/launch/linked_mpi.hpp"
#include "tools/tuning/settings_file.hpp"

namespace a2av {
namespace {

std::string two_places(double ratio) { return report::formatted(ratio, "ratio"); }

std::string ratio_interval(const Estimate& ratio) {
  return std::isnan(ratio.low) ? "unknown" : report::interval_text(ratio, "ratio");
}

std::string why_nothing(const tuning::Tuning& tuning) {
  const tuning::Search& search = tuning.search;
  if (!tuning.device.empty())
    return fmt::format(
        "The application's buffers were on a GPU ({}). A replay from host memory cannot judge its settings.",
        printable(tuning.device));
  if (tuning.candidates.empty()) return "No setting of this MPI library applies to these calls.";
  if (tuning.slows_the_job())
    return fmt::format(
        "\"{}\" makes the calls faster, but the replay of the whole job then takes {} times as long.",
        tuning.name_of(search.finalist), two_places(tuning.job_ratio.value));
  if (search.none_ran())
    return "No conclusion: the launcher works, but with no candidate's setting. `a2av doctor -- LAUNCHER...` "
           "tries it.";
  if (!search.concludes())
    return "No conclusion: time ran out before a gain could be confirmed. Raise --max-time.";
  if (search.finalist.empty()) return "Nothing clearly helps: no candidate saves 5%.";
  return fmt::format(
      "Nothing clearly helps. With the best, \"{}\", the calls took {} times as long (95% interval: {}).{}",
      tuning.name_of(search.finalist), two_places(search.ratio.value), ratio_interval(search.ratio),
      search.ratio.value < 1 - tuning::least_gain ? "\nA longer --max-time may settle it." : "");
}

std::string confirming_line(const tuning::Tuning& tuning, const std::string& settings_path) {
  std::vector<std::string> line{"a2av", "run", settings_path, "--confirm", "5", "--"};
  const std::vector<std::string>& launcher = tuning.options.launcher;
  std::ranges::copy(
      shown_launch_line(launcher) == launcher ? launcher : std::vector<std::string>{"LAUNCHER..."},
      std::back_inserter(line));
  return fmt::format("  {} PROGRAM\n", printable(shell_line(line)));
}

std::string unproven_text(const tuning::Tuning& tuning, const std::string& settings_path) {
  if (!tuning.unproven) return {};
  const std::string path = settings_path + std::string(tuning::unproven_ending);
  return fmt::format(
      "\nUnproven: {}.\nThe application gives memory back and maps it again, for up to {} of its run. No "
      "replay "
      "can judge that.\nCost: {}\n{} has that setting too. This decides it:\n{}",
      tuning.unproven->name, format_percent(tuning.paging_share), tuning.unproven->cost, printable(path),
      confirming_line(tuning, path));
}

/// The first number after `mark`, and the text is left behind it.
double number_after(std::string_view& text, std::string_view mark) {
  const std::size_t begin = text.find_first_of("0123456789", text.find(mark));
  if (begin == std::string_view::npos) return unknown;
  text.remove_prefix(begin);
  return as_number(text.substr(0, text.find_first_of(" ,)"))).value_or(unknown);
}

/// A settings file has its figures only in the sentences of its summary.
report::Figure prediction_figure(const tuning::Settings& settings) {
  report::Figure figure("rows", "Predicted time with the settings, against without",
                        "With 95% intervals. Shorter is faster.",
                        {{"of", "text", "label"}, {"with / without", "ratio", "estimate"}});
  figure.wide = true;
  for (std::string_view sentence : settings.summary) {
    const char* subject =
        sentence.find("whole run") == std::string_view::npos ? "the calls" : "the whole run";
    // A braced list is evaluated in order.
    const Estimate ratio{number_after(sentence, "predicted"), number_after(sentence, "interval: "),
                         number_after(sentence, " to ")};
    if (!std::isnan(ratio.value)) figure.add({subject, ratio});
  }
  if (figure.rows() > 0) figure.add({"without the settings", Estimate{1}});
  return figure;
}

}  // namespace

std::string tuning_summary(const tuning::Tuning& tuning) {
  const tuning::Search& search = tuning.search;
  std::string text;
  if (!tuning.part.empty())
    text =
        fmt::format("Only the calls of {} were measured. A setting acts on the others too.\n", tuning.part);
  if (!tuning.sets()) return text + why_nothing(tuning) + "\nNothing is set.\n";
  text += fmt::format(
      "Set: {}.\nThe calls' {} is predicted to take {} times as long (95% interval: {}, from {} of fresh "
      "launches).\n",
      tuning.name_of(search.finalist), tuning.of_transfer ? "transfer" : "time",
      two_places(search.ratio.value), ratio_interval(search.ratio), count_of(search.pairs, "pair"));
  if (const Estimate& job = tuning.job_ratio; !std::isnan(job.value)) {
    text += fmt::format(
        "By its replay, the whole run is predicted to take {} times as long (95% interval: {}).\n",
        two_places(job.value), ratio_interval(job));
  } else if (const double run = tuning.predicted_run_ratio(); !std::isnan(run)) {
    text += fmt::format(
        "Transfer is {} of the run, so the whole run is predicted to take {} times as long, if nothing else "
        "changes.\n",
        format_percent(tuning.cost.transfer() / tuning.cost.run), two_places(run));
  } else {
    text += "The trace does not give the calls' share of such a run, so the whole run is not predicted.\n";
  }
  return text;
}

std::string tuning_text(const tuning::Tuning& tuning, const std::string& settings_path) {
  const Result& launched = tuning.launched;
  std::string text =
      fmt::format("Tuned {} on {}, {}, under {}\n\n", printable(file_name(tuning.options.trace)),
                  count_of(launched.ranks, "rank"), count_of(launched.hosts.size(), "host"),
                  printable(launch::short_version(launched.mpi)));
  TextTable table(
      {"<candidate", "launches", tuning.of_transfer ? "transfer / as it is" : "time / as it is", "<"});
  for (const tuning::Contender& contender : tuning.search.contenders) {
    table.add({tuning.name_of(contender.choice), std::to_string(contender.launches()),
               two_places(contender.ratio),
               contender.launches() == 0 ? "not tried: raise --max-time" : contender.failure});
  }
  if (!tuning.candidates.empty()) text += table.text() + "\n";
  text += tuning_summary(tuning);
  if (!tuning.sets()) return text + unproven_text(tuning, settings_path);
  for (const tuning::Candidate& candidate : tuning.chosen()) {
    if (!candidate.cost.empty()) text += fmt::format("Cost: {}\n", candidate.cost);
    if (!candidate.stand_in.empty())
      text += "The replay only stands in for the application's allocator, by leaving its pages mapped.\n";
  }
  return text + "\nConfirm it on the application:\n" + confirming_line(tuning, settings_path) +
         unproven_text(tuning, settings_path);
}

report::Document settings_document(const std::string& path, const tuning::Settings& settings) {
  report::Document document{report::Topic::tuning, file_name(path),
                            "What a2av tune found, under " + settings.mpi, settings.trace};
  for (const std::string& sentence : settings.summary) document.lead("{}", sentence);
  document.show(report::Section::tuning, prediction_figure(settings));
  report::Figure table("table", "Settings", "As the file has them now.",
                       {{"setting", "text"}, {"why", "text"}});
  for (const auto& [text, why] : settings.lines) table.add({text, why});
  document.show(report::Section::tuning, table);
  document.advice =
      settings.lines.empty()
          ? "Run the application as it is, or tune again with a longer --max-time."
          : fmt::format("Prove the gain on the application: a2av run {} --confirm 5 -- mpirun -np {} PROGRAM",
                        shell_line(std::vector{path}), settings.ranks.value_or(1));
  return document;
}

std::string confirmation_text(const tuning::Confirmation& confirmation) {
  TextTable table({"<", "without", "with", "with / without", "95% interval", "<verdict"});
  for (const auto& [name, each] :
       {std::pair(confirmation.of_command ? "whole command" : "whole run", confirmation.run),
        std::pair("transfer (typical)", confirmation.transfer)}) {
    table.add({name, format_time(each.baseline), format_time(each.other), two_places(each.ratio.value),
               ratio_interval(each.ratio), std::string(name_in(verdict_names, each.verdict))});
  }
  const char* conclusion =
      "The runs differ too much to tell what the settings do to the whole run. Raise --confirm.";
  if (confirmation.run.verdict == Verdict::faster)
    conclusion = "The application is faster with the settings.";
  if (confirmation.run.verdict == Verdict::slower)
    conclusion = "The application is slower with the settings. Do not use them.";
  if (confirmation.run.verdict == Verdict::same)
    conclusion = "The settings change the whole run by less than 5%.";
  return fmt::format(
      "{} with the settings, and as many without, in turns:\n\n{}\n{}\n{}",
      count_of(confirmation.with.size(), "run"), table.text(), conclusion,
      std::isnan(confirmation.transfer.ratio.value)
          ? "Transfer is unknown: no call was captured, or the hosts' clocks are too far apart.\n"
          : "");
}

}  // namespace a2av
