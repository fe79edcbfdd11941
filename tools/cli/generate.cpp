#include "core/base/files.hpp"
#include "core/base/text_table.hpp"
#include "core/base/units.hpp"
#include "core/trace/traffic.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/recipe.hpp"

namespace a2av::cli {
namespace {

Usage generate_usage() {
  Usage usage{
      "a2av generate FAMILY --ranks N -o TRACE [options]",
      "Makes a synthetic pattern with the numbers that you ask for, or says which it can have.\nFamilies: " +
          names_of(families().first(8)) + ",\n" + names_of(families().subspan(8)) + ".",
      "a2av generate hotspot --ranks 64 --bytes 64KiB --imbalance 4 -o hot.a2av",
      {{"list", "", "describe the families"},
       trace_output_flag(),
       force_flag(),
       {"ranks", "N", "the number of ranks"},
       {"bytes", "SIZE", "the mean non-empty message (default: 64KiB)"},
       {"imbalance", "X", "busiest / mean, at the same total (default: the family's own)"},
       {"side", "SIDE", "where the imbalance is: send (default), recv or both"},
       {"density", "F", "keep this share of each rank's pairs (default: 1)"},
       {"seed", "N", "the same seed gives the same matrix (default: 1)"}}};
  for (const Flag& flag : family_flags()) usage.flags.push_back(flag);
  return usage;
}

std::string family_list() {
  TextTable table({"<family", "<what it is", "<send imbalance", "<its own flags"});
  for (const Family& family : families()) {
    std::vector<std::string> flags;
    for (const std::string_view flag : words(family.flags)) flags.push_back(fmt::format("--{}", flag));
    table.add({std::string(family.name), std::string(family.description), std::string(family.imbalance),
               join(flags, " ")});
  }
  return table.text() +
         "\nEvery message keeps 1 byte, so the top of a range is a little lower. A refusal gives the exact "
         "range.\n";
}

int run_generate(const Arguments& arguments) {
  if (arguments.has("list")) {
    write_file("-", family_list());
    return 0;
  }
  const Family& family = row_named(families(), arguments.only_operand("a family"));
  check_family_flags(arguments, &family);
  Recipe recipe = read_recipe(arguments, arguments.get("ranks", parse_rank_count));
  recipe.bytes = arguments.get("bytes", above_zero(parse_size)).value_or(recipe.bytes);
  recipe.imbalance = arguments.get("imbalance", parse_number);
  recipe.density = arguments.get("density", parse_density).value_or(recipe.density);
  const std::string output = checked_output(arguments);

  Trace trace = generate(family, recipe);
  trace.provenance["options"] = arguments.line_without({"output", "force"});
  save_trace(trace, output);
  const std::vector<Cell>& cells = trace.patterns[0].cells;
  note(fmt::format("{} ({} of the cells), imbalance {:.2f} over senders and {:.2f} over receivers",
                   count_of(cells.size(), "message"),
                   format_percent(static_cast<double>(cells.size()) / trace.ranks / trace.ranks),
                   imbalance_of(cells, trace.ranks, &Cell::src),
                   imbalance_of(cells, trace.ranks, &Cell::dst)));
  return 0;
}

}  // namespace

const Command generate_command{"generate", "make a synthetic pattern", generate_usage, run_generate};

}  // namespace a2av::cli
