#pragma once

#include "tools/launch/queue.hpp"
#include "tools/tuning/search.hpp"
#include "tools/tuning/settings.hpp"

namespace a2av::tuning {

/// The typical total of transfer. A case that is too quick for the hosts' clocks counts as long as it can be,
/// so that the best candidates are not the ones without a figure.
double transfer_at_most(Result result);

/// Launches short replays of one trace through the user's own launch line.
class Replays {
 public:
  /// `replay` is the trace and the flags that all launches share. Each draws calls for `draw_s`, per
  /// condition.
  Replays(launch::Queue& queue, const std::vector<std::string>& launcher,
          const std::vector<std::string>& replay, double draw_s, std::string work_folder);

  /// The first launch. Throws an Error if it fails.
  Survey survey(double limit_s);
  /// False if transfer cannot be told from waiting. Time then stands in.
  [[nodiscard]] bool knows_transfer() const { return knows_transfer_; }

  Attempt launch(std::span<const Candidate> chosen, std::uint64_t seed, double limit_s);
  /// The whole job's time with those settings, from a replay of about `seconds`. Unknown if there is none.
  double play_job(std::span<const Candidate> chosen, std::uint64_t seed, double seconds);
  /// By name, what the first launch of each candidate showed of it.
  [[nodiscard]] const Values& read_backs() const { return read_backs_; }
  /// See `SearchHooks::pair`. Empty if the launch fails.
  [[nodiscard]] std::vector<double> pair(std::span<const Candidate> candidates, double limit_s) const;

 private:
  /// By way of the file's own text, so that what is measured is what `a2av run` will do. Adds the flags that
  /// stand in for a setting.
  Settings settings_for(std::span<const Candidate> chosen, std::vector<std::string>& flags) const;
  [[nodiscard]] launch::Replayed run(const launch::Launch& launcher, std::vector<std::string> flags,
                                     double limit_s, std::size_t conditions = 1) const;

  launch::Queue& queue_;
  launch::Launch launch_;
  std::vector<std::string> replay_;
  double draw_s_;
  std::string work_folder_;
  Survey as_is_;
  Values read_backs_;
  bool knows_transfer_ = true;
};

}  // namespace a2av::tuning
