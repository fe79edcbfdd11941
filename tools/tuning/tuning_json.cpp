#include "core/base/json.hpp"
#include "tools/tuning/settings_file.hpp"
#include "tools/tuning/tuning_text.hpp"

namespace a2av {
namespace {

Json settings_json(std::span<const tuning::Candidate> candidates, const std::string& settings_path) {
  Json settings = Json::object();
  for (const tuning::Candidate& candidate : candidates) {
    for (const tuning::Assignment& each : assignments_of(candidate, tuning::placement_beside(settings_path)))
      settings[each.name] = each.value;
  }
  return settings;
}

Json runs_json(const std::vector<tuning::RunTimes>& runs) {
  Json all = Json::array();
  for (const auto& [run, transfer, command] : runs)
    all.push_back({{"run_s", run}, {"transfer_s", transfer}, {"command_s", command}});
  return all;
}

}  // namespace

std::string tuning_json(const tuning::Tuning& tuning, const std::string& settings_path) {
  Json candidates = Json::array();
  for (const tuning::Contender& contender : tuning.search.contenders) {
    const auto read_back = tuning.read_backs.find(tuning.name_of(contender.choice));
    candidates.push_back({{"name", tuning.name_of(contender.choice)},
                          {"settings", settings_json(tuning.candidates_in(contender.choice), settings_path)},
                          {"launches", contender.launches()},
                          {"read_back", read_back == tuning.read_backs.end() || read_back->second.empty()
                                            ? Json()
                                            : Json(read_back->second)},
                          {"ratio", contender.ratio},
                          {"failure", contender.failure.empty() ? Json() : Json(contender.failure)}});
  }
  const Estimate ratio = tuning.predicted_ratio();
  Json unproven;
  if (tuning.unproven) {
    unproven = {{"file", settings_path + std::string(tuning::unproven_ending)},
                {"settings", settings_json(std::span(&*tuning.unproven, 1), settings_path)},
                {"most_share_of_run", tuning.paging_share}};
  }
  return json_text({{"settings", settings_json(tuning.chosen(), settings_path)},
                    {"unproven", unproven},
                    {"predicted_ratio", ratio.value},
                    {"ci_low", ratio.low},
                    {"ci_high", ratio.high},
                    {"of", tuning.of_transfer ? "transfer" : "time"},
                    {"predicted_run_ratio", tuning.predicted_run_ratio()},
                    {"pairs", tuning.search.pairs},
                    {"concluded", tuning.search.concludes()},
                    {"ranks", tuning.launched.ranks},
                    {"mpi", tuning.launched.mpi},
                    {"candidates", candidates}});
}

std::string confirmation_json(const tuning::Confirmation& confirmation) {
  Json json;
  for (const auto& [name, ratio] :
       {std::pair<std::string, Estimate>("run_ratio", confirmation.run.ratio),
        std::pair<std::string, Estimate>("transfer_ratio", confirmation.transfer.ratio)})
    json.update({{name, ratio.value}, {name + "_ci_low", ratio.low}, {name + "_ci_high", ratio.high}});
  json.update({{"verdict", name_in(verdict_names, confirmation.run.verdict)},
               {"transfer_verdict", name_in(verdict_names, confirmation.transfer.verdict)},
               {"with", runs_json(confirmation.with)},
               {"without", runs_json(confirmation.without)}});
  return json_text(json);
}

}  // namespace a2av
