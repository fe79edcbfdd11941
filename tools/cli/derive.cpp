#include "analysis/profile/profile.hpp"
#include "core/base/units.hpp"
#include "core/trace/device.hpp"
#include "generators/transforms/rescale.hpp"
#include "generators/transforms/variants.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/rescaling.hpp"

namespace a2av::cli {
namespace {

Usage derive_usage() {
  return {
      "a2av derive TRACE -o TRACE [options]",
      "Makes a variant of a trace, with the same calls, weights and order.\nSeveral changes are made in the "
      "order listed here.",
      "a2av derive wrf.a2av --balanced -o balanced.a2av\na2av derive wrf-64.a2av --ranks 16 --grid 8x8:4x4 "
      "-o small.a2av",
      {trace_output_flag(),
       force_flag(),
       traffic_flag(),
       {"top", "K", "keep only the K heaviest patterns"},
       {"ranks", "N", "rescale to N ranks"},
       {"grid", "FROM[:TO]",
        "the process grid, x fastest, or `none`. It is stored, and rescaling uses it (default: the trace's "
        "own)"},
       {"keep", "WHAT", "what rescaling keeps: the total (default) or the bytes per-rank"},
       {"keep-shares", "", "and the shares of bytes that go to self and, if the trace has hosts, off-node"},
       {"transpose", "", "swap senders and receivers"},
       {"balanced", "HOW",
        "balance at the same total. ranks (default): about as many messages, over all ranks; pairs: the same "
        "pairs, evened; dense: every cell",
        "ranks"},
       {"imbalance", "X",
        "sharpen or flatten to busiest / mean = X, at the same total and number of messages"},
       {"side", "SIDE", "where that imbalance is: send (default), recv or both"},
       {"scale-bytes", "F", "multiply every message by F"},
       {"memory", "KIND", "where a replay puts the buffers: host, or cuda for a GPU"}}};
}

/// A grid that is not for rescaling is stored in the trace.
std::optional<Rescaling> rescaling_of(const Arguments& arguments, Trace& trace) {
  const auto parse_grids = [&](std::string_view text) {
    const std::size_t colon = text.find(':');
    if (lowercase(text) == "none") return Rescaling{.from = {trace.ranks}};
    return Rescaling{.from = parse_grid(text.substr(0, colon)),
                     .to = colon == std::string_view::npos ? Grid() : parse_grid(text.substr(colon + 1))};
  };
  Rescaling rescaling = arguments.get("grid", parse_grids).value_or(Rescaling());
  rescaling.keep = arguments.get("keep", one_of(keep_names)).value_or(Keep::total);
  rescaling.ranks =
      arguments.get("ranks", parse_rank_count).value_or(rescaling.to.empty() ? 0 : ranks_in(rescaling.to));
  if (rescaling.ranks > 0) return rescaling;
  if (arguments.has("keep") || arguments.has("keep-shares"))
    fail_usage("--keep and --keep-shares go with --ranks");
  if (arguments.has("grid")) {
    require_grid_of(rescaling.from, trace.ranks);
    trace.grid = rescaling.from.size() > 1 ? rescaling.from : Grid();
  }
  return std::nullopt;
}

Trace keep_heaviest(const Trace& trace, std::size_t count) {
  const Profile profile = profile_of(trace);
  const auto kept = std::span(profile.patterns).first(std::min(count, profile.patterns.size()));
  double bytes = 0;
  double time = 0;
  for (const PatternProfile& pattern : kept) {
    bytes += pattern.byte_share;
    time += pattern.time_share;
  }
  note(
      fmt::format("kept {} of {}: {} of the bytes, and {}", kept.size(),
                  count_of(trace.patterns.size(), "pattern"), format_percent(bytes),
                  std::isnan(time) ? "an unknown share of the time" : format_percent(time) + " of the time"));
  return heaviest_part(trace, count);
}

int run_derive(const Arguments& arguments) {
  const auto top = arguments.get("top", above_zero(parse_count));
  const auto balance = arguments.get("balanced", one_of(balance_names));
  const auto imbalance = arguments.get("imbalance", parse_number);
  const auto side = arguments.get("side", one_of(side_names));
  const auto factor = arguments.get("scale-bytes", above_zero(parse_number));
  const auto memory = arguments.get("memory", one_of(memory_names));
  if (side && !imbalance) fail_usage("--side goes with --imbalance");
  const std::string output = checked_output(arguments);

  // With --grid the user speaks of one size.
  Trace trace =
      load_trace(arguments, arguments.has("grid") ? std::nullopt : arguments.get("ranks", parse_rank_count));
  const auto rescaling = rescaling_of(arguments, trace);
  if (!top && !rescaling && !arguments.has("grid") && !arguments.has("transpose") && !balance && !imbalance &&
      !factor && !memory && !arguments.has("traffic"))
    fail_usage("say what to change; see --help");
  if (top) trace = keep_heaviest(trace, *top);
  if (rescaling) trace = rescaled_with_note(trace, *rescaling, arguments.has("keep-shares"));
  if (arguments.has("transpose")) trace = with_transposed(trace);
  if (balance) trace = with_balance(trace, *balance);
  if (imbalance) trace = with_skew(trace, *imbalance, side.value_or(Side::send));
  if (factor) trace = with_scaled_bytes(trace, *factor);
  if (memory) {
    trace = begin_variant(trace, fmt::format("memory {}", name_in(memory_names, *memory)));
    move_buffers(trace, *memory);
  }
  if (rescaling && !trace.grid.empty()) note("rescaled on the process grid, to " + grid_text(trace.grid));
  save_trace(trace, output);
  return 0;
}

}  // namespace

const Command derive_command{"derive", "make a balanced, skewed, scaled or rescaled variant of a trace",
                             derive_usage, run_derive};

}  // namespace a2av::cli
