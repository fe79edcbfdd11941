#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace a2av::preload {

/// Where a host's ranks tell each other what one of them has found on a shared file system, so that the
/// others need not ask its server. They take turns to look. Without shared memory each rank has a board of
/// its own, and so looks for itself.
class HostBoard {
 public:
  /// Ranks that give the same name share it. With no name, nobody does.
  HostBoard(const std::string& name, std::size_t flags);
  HostBoard(const HostBoard&) = delete;
  HostBoard& operator=(const HostBoard&) = delete;
  ~HostBoard();

  /// True for one rank, once a turn is due. A turn that is not ended lapses.
  bool take_turn();
  void end_turn(std::int64_t pause_ns);

  void set(std::size_t flag);
  [[nodiscard]] bool has(std::size_t flag) const;

 private:
  std::vector<std::int64_t> own_;
  std::span<std::int64_t> words_;  ///< when the next turn is due, and then the flags
  int segment_ = -1;
};

/// Up to so many ranks, a job is no burden to a file system.
inline constexpr int few_ranks = 32;

}  // namespace a2av::preload
