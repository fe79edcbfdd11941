#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "core/trace/rest_kinds.hpp"
#include "core/trace/step_kinds.hpp"

namespace a2av::capture {

/// What one call sends, receives or takes part in. It becomes a step of the timeline.
struct Part {
  StepKind kind{};
  RestFunction function{};
  std::uint32_t subject = 0;  ///< a message's other world rank, a collective's group, or a call's channel
  std::uint32_t lineage = 0;  ///< of the communicator
  std::uint64_t number = 0;   ///< a message's tag; otherwise its sequence on the communicator or channel
  std::uint64_t bytes = 0;
  /// The communicator's world ranks, while only a status can tell the sender or the tag.
  std::shared_ptr<const std::vector<int>> senders{};
};

/// The parts in flight, by their request's handle. A handle that stands for several gives the oldest first.
/// Unlike `Requests` it allocates nothing for a call, since every Isend and Irecv comes here.
class OpenParts {
 public:
  struct Open {
    std::uint64_t handle = 0;
    Part part{};
    std::uint64_t start = 0;   ///< its number among the rank's nonblocking steps
    bool has_sibling = false;  ///< the handle's next part is of the same call
    bool may_be_cancelled = false;
    std::uint32_t next = 0;

    [[nodiscard]] bool needs_status() const { return may_be_cancelled || part.senders; }
  };

  /// The caller gives it its part.
  Open& add(std::uint64_t handle) {
    std::uint32_t id = unused_;
    if (id == 0) {
      id = static_cast<std::uint32_t>(nodes_.size());
      nodes_.emplace_back();
    }
    unused_ = nodes_[id].next;
    Chain& chain = chain_of(handle);
    (chain.first == 0 ? chain.first : nodes_[chain.last].next) = id;
    chain.last = id;
    ++size_;
    Open& open = nodes_[id];
    open.handle = handle;
    open.has_sibling = open.may_be_cancelled = false;
    open.next = 0;
    return open;
  }

  /// Calls `visit` for each part of the handle's oldest call, and removes them if `remove`.
  template <class Visit>
  void for_oldest(std::uint64_t handle, bool remove, Visit visit) {
    Chain& chain = chain_of(handle);
    for (std::uint32_t before = 0, id = chain.first; id != 0;) {
      Open& open = nodes_[id];
      const std::uint32_t next = open.next;
      const bool found = open.handle == handle;
      if (found) visit(open);
      if (found && remove) {
        (before == 0 ? chain.first : nodes_[before].next) = next;
        if (next == 0) chain.last = before;
        open.next = unused_;
        unused_ = id;
        --size_;
      } else {
        before = id;
      }
      id = found && !open.has_sibling ? 0 : next;
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  struct Chain {
    std::uint32_t first = 0;
    std::uint32_t last = 0;
  };

  Chain& chain_of(std::uint64_t handle) { return chains_[handle * 0x9E3779B97F4A7C15 >> 52]; }

  std::vector<Open> nodes_{1};  ///< 0 stands for none
  std::uint32_t unused_ = 0;
  std::size_t size_ = 0;
  std::array<Chain, 1 << 12> chains_{};
};

}  // namespace a2av::capture
