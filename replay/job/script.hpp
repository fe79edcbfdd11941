#pragma once

#include <array>
#include <bit>

#include "replay/job/job_plan.hpp"

namespace a2av::replay {

/// A part of an excerpt that is played in one go, by the application's clock. Only its middle is timed, so
/// that the ranks fall into step before it, and messages can stay in flight at its end.
struct Passage {
  Id excerpt = 0;
  std::int64_t from_ns = 0;
  std::int64_t timed_from_ns = 0;
  std::int64_t timed_to_ns = INT64_MAX;
  std::int64_t to_ns = INT64_MAX;

  [[nodiscard]] bool whole() const { return timed_to_ns == INT64_MAX; }
};

/// What one rank does in a passage.
struct Script {
  struct Line {
    std::int64_t work_ns = 0;  ///< first
    Id step = no_id;           ///< none at the two ends of the timed part, and at the end
  };
  std::vector<Line> lines;
  /// Of the timed part. It is not the passage's own if the rank was waiting at either end.
  std::int64_t timed_ns = 0;
};

Script script_for(const AnchoredSteps& own, const Passage& passage, double compute_ratio);

/// Where a rank's steps receive, in one buffer. Those in flight together lie apart.
struct Inboxes {
  /// `bytes_of(step)` is what a step receives. Earlier excerpts' places are used again.
  template <class BytesOf>
  void add(std::span<const Step> steps, BytesOf bytes_of) {
    std::vector<Bytes>& own = offsets.emplace_back(steps.size());
    std::array<std::vector<Bytes>, 64> unused = places_;
    const auto width_of = [&](const Step& step) {
      return std::bit_width(std::max<Bytes>(bytes_of(step), 64) - 1);
    };
    for (std::size_t index = 0; index < steps.size(); ++index) {
      const bool ends = steps[index].kind.action == Action::wait;
      const std::size_t start = ends ? steps[index].subject : index;
      if (bytes_of(steps[start]) == 0) continue;
      const auto width = static_cast<std::size_t>(width_of(steps[start]));
      if (!ends) own[start] = take(unused[width], width);
      if (ends || !steps[start].kind.starts) unused[width].push_back(own[start]);
    }
  }

  std::vector<std::vector<Bytes>> offsets;  ///< per excerpt and step
  Bytes bytes = 0;

 private:
  Bytes take(std::vector<Bytes>& unused, std::size_t width);

  std::array<std::vector<Bytes>, 64> places_;  ///< by the bit width of their size
};

}  // namespace a2av::replay
