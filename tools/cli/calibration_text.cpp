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
        {name, format_time(measured), format_time(predicted), fmt::format("{:.2f}", predicted / measured)});
  TextTable parameters({"<parameter", "value", "range", "<"});
  for (const model::ParameterRow& row : model::parameter_table) {
    const auto [least, most] = span_of(platform, row);
    parameters.add({std::string(row.name), row.text(platform.best.*row.field),
                    fmt::format("{} to {}", row.text(least), row.text(most)),
                    std::ranges::count(calibration.undetermined, row.name) > 0 ? "not pinned down" : ""});
  }
  return fmt::format(
      "{}\nThe algorithm, {}: {}{}.\n{}\nThe model's error, which widens each range: {}\n", inputs.text(),
      calibration.mpi.empty() ? "chosen by fit" : "as in " + printable(calibration.mpi),
      library_text(platform.best.library),
      std::ranges::count(calibration.undetermined, "algorithm") > 0 ? ". Another fits about as well" : "",
      parameters.text(), format_percent(platform.error));
}

std::string calibration_json(const model::Calibration& calibration) {
  const model::ParameterSets& platform = calibration.platform;
  const model::Library& library = platform.best.library;
  Json json{{"parameters", Json::object()},
            {"ranges", Json::object()},
            {"algorithm", name_in(model::algorithm_names, library.algorithm)},
            {"empty_messages", library.sends_empty ? "sent" : "skipped"},
            {"eager_limit", library.eager_limit},
            {"error", platform.error},
            {"inputs", Json::array()},
            {"undetermined", calibration.undetermined}};
  for (const model::ParameterRow& row : model::parameter_table) {
    json["parameters"][std::string(row.name)] = platform.best.*row.field;
    json["ranges"][std::string(row.name)] = span_of(platform, row);
  }
  for (const auto& [name, measured, predicted] : calibration.inputs)
    json["inputs"].push_back({{"name", name}, {"measured_s", measured}, {"predicted_s", predicted}});
  return json_text(json);
}

std::string model_error_text(const model::FittedInput& own_run, bool fitted) {
  return fmt::format("the model gives the trace's own run {}, where it took {} ({:.2f}){}",
                     format_time(own_run.predicted), format_time(own_run.measured),
                     own_run.predicted / own_run.measured,
                     fitted ? ". It was fitted to that run, so this does not test it" : "");
}

}  // namespace a2av
