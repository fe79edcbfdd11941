#include <array>
#include <set>
#include <utility>

#include "core/base/files.hpp"
#include "core/base/units.hpp"
#include "core/trace/file/shipped.hpp"
#include "report/answers/suite.hpp"
#include "report/json/json.hpp"
#include "report/page/page.hpp"
#include "report/pictures/pictures.hpp"
#include "tools/cli/commands.hpp"
#include "tools/suite/runner.hpp"

namespace a2av::cli {
namespace {

suite::Requirements requirements_of(const Arguments& arguments) {
  const auto parse_launches = [](std::string_view text) {
    const std::uint64_t launches = parse_count(text);
    if (launches == 0 || launches > suite::max_launches)
      fail("it can be from 1 to {}", format_count(suite::max_launches));
    return launches;
  };
  return {arguments.get("ranks", parse_rank_counts).value_or(std::vector<Rank>()),
          arguments.get("ranks-per-node", parse_rank_count), arguments.get("launches", parse_launches)};
}

Usage suite_create_usage() {
  return {
      "a2av suite create -o KIT NAME=TRACE[:WEIGHT]... [options]",
      "Makes a kit to send to whoever runs the benchmark: the traces without their times and hosts, a\n"
      "manifest, a README and a batch script. The word `standard` stands for the shipped suite's members.",
      "a2av suite create -o tender wrf=wrf.a2av:3 gpaw=gpaw.a2av --ranks 40,80,160 --ranks-per-node 40",
      {{"output,o", "KIT", "the folder to write"},
       force_flag(),
       {"ranks", "LIST", "the rank counts that every side must run"},
       {"ranks-per-node", "N", "the ranks per node that every side must use"},
       {"launches", "N", "the launches that every side must make of each"},
       {"keep", "WHAT",
        "what fitting a trace to a rank count keeps: the total (default) or the bytes per-rank"},
       {"name", "TEXT", "the suite's name (default: the folder's)"},
       {"suite-version", "N", "its version (default: 1)"}}};
}

/// A file whose own name has '=' or ':' is taken as it is.
suite::Member member_from(std::string_view word, std::optional<Keep> keep) {
  const auto is_file = [](std::string_view path) { return is_regular_file(std::string(path)); };
  suite::Member member;
  if (const std::size_t equals = word.find('='); equals != std::string_view::npos && !is_file(word)) {
    member.name = word.substr(0, equals);
    word.remove_prefix(equals + 1);
  }
  if (const std::size_t colon = word.rfind(':'); colon != std::string_view::npos && !is_file(word)) {
    const std::string_view weight = word.substr(colon + 1);
    const auto number = as_number(weight.substr(0, weight.size() - (weight.ends_with('%') ? 1 : 0)));
    if (!number) fail_usage("the weight {} is not a number such as 3 or 0.5", excerpt(weight));
    member.weight = *number / (weight.ends_with('%') ? 100 : 1);
    word = word.substr(0, colon);
  }
  const std::string path(word);
  if (member.name.empty()) member.name = file_name(path).substr(0, file_name(path).rfind('.'));
  for (const std::string& file : trace_files_for(path)) member.files.push_back({file});
  member.keep = keep.value_or(is_shipped(path) ? Keep::per_rank : Keep::total);
  return member;
}

int run_suite_create(const Arguments& arguments) {
  const std::string output = arguments.required("output");
  if (arguments.operands().empty()) fail_usage("name the members, as in wrf=wrf.a2av:3; see --help");
  const auto keep = arguments.get("keep", one_of(keep_names));
  suite::Manifest manifest{arguments.text("name").value_or(file_name(output)),
                           arguments.get("suite-version", parse_rank_count).value_or(1),
                           {},
                           requirements_of(arguments),
                           suite::usual_least_between_ranks};
  for (const std::string& word : arguments.operands()) {
    if (!suite::is_standard_kit(word)) {
      manifest.members.push_back(member_from(word, keep));
      continue;
    }
    const suite::Kit standard = suite::standard_kit(word);
    for (suite::Member member : standard.manifest.members) {
      for (suite::MemberFile& file : member.files) file.name = standard.folder + "/" + file.name;
      manifest.members.push_back(std::move(member));
    }
  }
  suite::write_kit(output, manifest, arguments.has("force"));
  tell("wrote " + printable(output),
       count_of(manifest.members.size(), "member") + "; its README.md says how to run it");
  return 0;
}

Usage suite_run_usage() {
  return {
      "a2av suite run [KIT] -o RESULTS --ranks LIST [options] -- LAUNCHER...",
      "Replays every member of a kit at each rank count, and writes a report. The default is the standard\n"
      "suite, and standard-1 is its first version.\n"
      "In the launcher, {ranks} stands for the rank count, and {nodes} for the nodes that it takes.\n"
      "The same command goes on after an interruption. The exit status is 1 if a member failed, and 4 if\n"
      "the time ran out.",
      "a2av suite run -o new-cluster --ranks 40,80,160 -- mpirun -np {ranks}",
      {{"output,o", "RESULTS", "the folder to write, on a file system that all hosts share"},
       {"force", "", "start again; the results in it stay until the new ones are complete"},
       {"ranks", "LIST", "the rank counts (default: the kit's)"},
       {"ranks-per-node", "N", "for {nodes}, and to check the launcher (default: the kit's)"},
       {"launches", "N", "of each member at each rank count (default: the kit's, or 5)"},
       {"max-time", "TIME", "for the whole command (default: 30min, and the launches' start-up)"},
       {"json", "", "print JSON"}}};
}

int run_suite_run(const Arguments& arguments) {
  const std::span<const std::string> kits = arguments.operands_before_dashes();
  const std::vector<std::string> launcher(arguments.operands().begin() + std::ssize(kits),
                                          arguments.operands().end());
  if (launcher.empty() || kits.size() > 1)
    fail_usage("give at most one kit, and after -- a launcher, such as mpirun -np {{ranks}}; see --help");
  const suite::RunOptions options{arguments.required("output"), launcher, requirements_of(arguments),
                                  launch::time_limit(arguments, 1800), arguments.has("force")};
  const suite::RunOutcome outcome =
      suite::run_suite(kits.empty() ? suite::standard_kit() : suite::read_kit(kits[0]), options);

  const suite::SuiteResults results = suite::read_suite_results(outcome.folder);
  report::Document document = report::suite_document(results, outcome.folder);
  const std::string page = fmt::format("{}/{}", outcome.folder, suite::report_file);
  const std::string text =
      fmt::format("{}\nReport: {}\nTo set it beside another platform: a2av suite score BASELINE {}\n",
                  terminal_text(document), printable(page), printable(shell_line({&outcome.folder, 1})));
  document.title = file_name(options.output);
  draw_suite(document, results, {&results, 1});
  write_file(page, page_html(report::page_of(document.title, {document})));
  write_file("-", arguments.has("json") ? report::suite_json(results) : text);
  for (const std::string& failure : outcome.failures) tell("error", failure);
  if (outcome.launches_left > 0)
    tell("error",
         fmt::format("the time ran out with {} to go; the same command{} goes on, and a longer --max-time "
                     "gets further",
                     count_of(outcome.launches_left, "launch"), options.force ? ", without --force," : ""));
  if (absolute_path(outcome.folder + "/.") != absolute_path(options.output + "/."))
    note(fmt::format("the earlier results stay in {} until these are complete", printable(options.output)));
  return !outcome.failures.empty() ? 1 : outcome.launches_left > 0 ? 4 : 0;
}

Usage suite_score_usage() {
  return {"a2av suite score BASELINE OTHER... [options]",
          "Gives each OTHER one score: the weighted geometric mean of baseline time / its time. Above 1 is "
          "faster.\n"
          "It first checks that each side ran the suite as it was sent, and exits 4 if one did not. That "
          "catches\n"
          "mistakes, and is no proof against a forger.",
          "a2av suite score our-cluster offer-a offer-b --suite tender",
          {{"suite", "KIT", "the kit that was sent (default: the suite as the baseline ran it)"},
           threshold_flag(),
           {"fail-if-slower", "PERCENT",
            "exit 3 if clearly slower by more than this, and 4 if that is undecided"},
           {"json", "", "print JSON"}}};
}

int run_suite_score(const Arguments& arguments) {
  const double threshold = threshold_of(arguments);
  const auto limit = arguments.get("fail-if-slower", parse_percent);
  if (arguments.operands().size() < 2) fail_usage("name a baseline and at least one other; see --help");
  const std::optional<suite::Kit> kit =
      arguments.has("suite") ? std::optional(suite::read_kit(arguments.required("suite"))) : std::nullopt;
  std::vector<suite::SuiteResults> all;
  for (const std::string& path : arguments.operands()) all.push_back(suite::read_suite_results(path));
  const suite::Scores scores = suite::scores_of(all, kit ? &kit->manifest : nullptr, threshold);
  std::vector<std::string> invalid;
  int status = 0;
  for (const suite::Score& score : scores.sides) {
    if (!score.valid()) invalid.push_back(score.path);
    if (limit) status = worse_status(status, score.gate_status(*limit));
  }
  std::vector<report::Document> documents = report::score_documents(scores, all);
  documents.emplace_back().say(
      "Each side was checked against the suite. That catches mistakes, and is no proof against a forger.");
  std::set<std::string> warnings;
  for (report::Document& document : documents) {
    for (const std::string& warning : std::exchange(document.warnings, {})) warnings.insert(warning);
  }
  write_file("-", arguments.has("json") ? report::scores_json(scores) : terminal_text(documents));
  for (const std::string& warning : arguments.has("json") ? std::set<std::string>() : warnings) warn(warning);
  if (invalid.empty()) return tell_gate(status, limit.value_or(0), "");
  return tell_gate(
      4, 0, fmt::format("{} cannot be scored: the suite was not run as it was sent", join(invalid, ", ")));
}

constexpr std::array suite_commands{
    Command{"create", "make a kit from named, weighted traces", suite_create_usage, run_suite_create},
    Command{"run", "run a kit, or the shipped suite, at several rank counts", suite_run_usage, run_suite_run},
    Command{"score", "give each platform one score against a baseline", suite_score_usage, run_suite_score}};

}  // namespace

const Command suite_command{"suite", "benchmark a cluster with one command, and score it against another",
                            nullptr, nullptr, suite_commands};

}  // namespace a2av::cli
