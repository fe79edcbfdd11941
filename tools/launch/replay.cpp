#include "tools/launch/replay.hpp"

#include "core/base/files.hpp"
#include "core/base/work_folder.hpp"
#include "core/result_format/result_folder.hpp"
#include "tools/launch/installation.hpp"

namespace a2av::launch {

Replayed run_replay(Launch launcher, const std::vector<std::string>& arguments, const std::string& folder,
                    double limit_s) {
  using enum Replayed::Ending;
  remove_folder(folder);
  std::vector<std::string>& command = launcher.command;
  command.push_back(installed_path("bin/a2av-replay"));
  command.insert(command.end(), arguments.begin(), arguments.end());
  command.insert(command.end(), {"-o", absolute_path(folder)});
  Outcome outcome = run_for_output(launcher, limit_s, clearing_s);
  if (outcome.timed_out) return {stopped, std::move(outcome)};
  // 3 and 4 are the replay's own findings: a slow host, and too little time.
  const bool in_order = outcome.status == 0 || outcome.status == 3 || outcome.status == 4;
  if (!in_order || !is_result_folder(folder))
    return {outcome.status == 0 ? no_result : failed, std::move(outcome)};
  Result result = read_result_or_links(folder);
  return {has_total(result) ? measured : no_total, std::move(outcome), std::move(result)};
}

}  // namespace a2av::launch
