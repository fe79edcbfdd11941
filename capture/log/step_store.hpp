#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/probes/mapping.hpp"
#include "core/trace/file/rank_log_format.hpp"

namespace a2av::capture {

/// Encoded steps that follow one another. Times are from the start of the run.
struct StepBlock {
  std::int64_t begin_ns = 0;  ///< where the computing before its first step began
  std::int64_t end_ns = 0;
  std::uint64_t number = 0;  ///< consecutive blocks have no step between them
  std::uint64_t starts = 0;  ///< the nonblocking steps before it
  std::uint16_t used = 0;
  std::array<char, 478> bytes{};
};

/// Holds a rank's steps in a fixed amount of memory, outside the application's heap. Once that is full, it
/// keeps only those in ever rarer and narrower windows.
class StepStore {
 public:
  /// Many ranks get less each, so that their logs can be joined.
  explicit StepStore(int ranks);

  /// Whether steps between these moments would be kept.
  bool keeps(std::int64_t begin_ns, std::int64_t end_ns);
  /// An empty block, which is the last of `blocks`. It may drop others.
  StepBlock& add(std::int64_t begin_ns);

  [[nodiscard]] std::span<StepBlock* const> blocks() const { return kept_; }
  [[nodiscard]] const rank_log::Windows& windows() const { return windows_; }
  void clear();

 private:
  void make_room();

  probes::Mapping memory_;
  std::size_t capacity_;
  std::vector<StepBlock*> kept_;
  std::vector<StepBlock*> free_;
  rank_log::Windows windows_;
};

}  // namespace a2av::capture
