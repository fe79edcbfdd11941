#include "tools/cli/calibration_text.hpp"

#include <algorithm>

#include "core/base/json.hpp"
#include "core/base/text_table.hpp"
#include "core/base/units.hpp"

namespace a2av {

std::string calibration_text(const model::Calibration& calibration) {
  const model::ParameterSets& platform = calibration.platform;
  TextTable inputs({"<input", "measured", "predicted", "ratio"});
  for (const auto& [name, measured, predicted] : calibration.inputs)
    inputs.add(
        {printable(name), format_time(measured), format_time(predicted), format_ratio(predicted / measured)});
  TextTable parameters({"<parameter", "value", "range", "<"});
  for (const model::ParameterRow& row : model::parameter_table) {
    const auto [least, most] = span_of(platform, row);
    parameters.add({std::string(row.name), row.text(platform.best.*row.field),
                    fmt::format("{} to {}", row.text(least), row.text(most)),
                    std::string(standing_of(calibration, row))});
  }
  return fmt::format(
      "{}\nThe algorithm, {}: {}{}.\n{}\nThe model's error, which widens each range: {}\n", inputs.text(),
      calibration.mpi.empty() ? "chosen by fit" : "as in " + printable(calibration.mpi),
      library_text(platform.best.library),
      std::ranges::count(calibration.undetermined, "algorithm") > 0 ? ". Another fits about as well" : "",
      parameters.text(), format_percent(platform.error));
}

std::string checks_text(std::span<const model::Check> checks) {
  const auto [groups, all, error] = summaries_of(checks);
  TextTable table(
      {"<unseen input", "<function", "nodes", "times", "predicted / measured", "from", "to", "in range"});
  std::string not_run;
  for (const auto& [first, count, held, ratio] : groups) {
    const model::TimesRow& row = first->row;
    const std::string function = row.function + (row.algorithm.empty() ? "" : ", " + row.algorithm);
    if (first->obstacle.empty()) {
      table.add({printable(first->input), function, fmt::format("{} x {}", row.nodes, row.ranks_per_node),
                 format_count(count), format_ratio(ratio.value), format_ratio(ratio.low),
                 format_ratio(ratio.high), format_count(held)});
    } else {
      not_run += fmt::format("Not run: {} of {} in {}: {}.\n", count_of(count, "row"), function,
                             printable(first->input), first->obstacle);
    }
  }
  if (all.count == 0) return not_run;
  return fmt::format("\n{}\n{}The typical error is a factor of {}. The ranges hold {} of {}.\n", table.text(),
                     not_run, format_ratio(error), format_count(all.held), format_count(all.count));
}

std::string calibration_json(const model::Calibration& calibration, std::span<const model::Check> checks) {
  const model::ParameterSets& platform = calibration.platform;
  const model::Library& library = platform.best.library;
  Json json{{"parameters", Json::object()},
            {"ranges", Json::object()},
            {"algorithm", name_in(model::algorithm_names, library.algorithm)},
            {"empty_messages", name_in(model::empty_message_names, library.empty_messages)},
            {"eager_limit", library.eager.usual},
            {"error", platform.error},
            {"inputs", Json::array()},
            {"undetermined", calibration.undetermined},
            {"published", calibration.published},
            {"checks", Json::array()}};
  for (const model::ParameterRow& row : model::parameter_table) {
    json["parameters"][std::string(row.name)] = platform.best.*row.field;
    json["ranges"][std::string(row.name)] = span_of(platform, row);
  }
  for (const auto& [name, measured, predicted] : calibration.inputs)
    json["inputs"].push_back({{"name", name}, {"measured_s", measured}, {"predicted_s", predicted}});
  for (const auto& [input, row, predicted, obstacle] : checks) {
    json["checks"].push_back({{"input", input},
                              {"function", row.function},
                              {"algorithm", row.algorithm},
                              {"nodes", row.nodes},
                              {"ranks_per_node", row.ranks_per_node},
                              {"bytes", row.bytes},
                              {"measured_s", row.seconds},
                              {"predicted_s", predicted.value},
                              {"ci_low_s", predicted.low},
                              {"ci_high_s", predicted.high},
                              {"not_run", obstacle.empty() ? Json() : Json(obstacle)}});
  }
  return json_text(json);
}

std::string model_error_text(const model::FittedInput& own_run, bool fitted) {
  return fmt::format("the model gives the trace's own run {}, where it took {} ({:.2f}){}",
                     format_time(own_run.predicted), format_time(own_run.measured),
                     own_run.predicted / own_run.measured,
                     fitted ? ". It was fitted to that run, so this does not test it" : "");
}

}  // namespace a2av
