#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "core/trace/trace.hpp"

// Where bytes go. It decides more of their cost than anything else, so a variant must keep it or say that it
// has not.

namespace a2av {

/// Without hosts, all other ranks count as on-node.
enum class Destination : std::uint8_t { self, on_node, off_node };
inline constexpr std::array destinations{Destination::self, Destination::on_node, Destination::off_node};

/// Whom the ranks of one group can send to, by position.
class Partners {
 public:
  Partners(const Group& group, std::span<const HostId> host_of_rank);

  [[nodiscard]] Rank ranks() const { return static_cast<Rank>(by_host_.size()); }
  [[nodiscard]] Destination destination_of(const Cell& cell) const;
  [[nodiscard]] Rank count(Rank src, Destination destination) const;
  /// On hosts with equally many ranks, no two senders have the same partner at one `index`.
  [[nodiscard]] Rank at(Rank src, Destination destination, Rank index) const;

 private:
  /// A rank's place in `by_host_`, and the places of its host's ranks.
  struct Place {
    Rank own = 0;
    Rank first = 0;
    Rank end = 0;
  };

  std::vector<Rank> by_host_;
  std::vector<Place> places_;
};

/// `host_of_rank` may be empty.
std::vector<Partners> partners_by_group(const Trace& trace, std::span<const HostId> host_of_rank);

/// Gives both directions of each pair the mean of the two, rounded up.
void make_symmetric(std::vector<Cell>& cells);

/// Turns messages of `rescaled` to other partners, until each pattern has the shares of bytes by destination
/// that it had in `original`. Each rank sends as much as before. Off-node bytes need both sides' hosts.
void restore_shares(Trace& rescaled, std::span<const HostId> host_of_rank, const Trace& original);

/// "bytes to self go from 0.8% to 99.4%", and the same of off-node bytes as far as the hosts are known.
struct ShareChange {
  std::string text;
  bool notable = false;  ///< and `restore_shares` could undo it
};
ShareChange share_change(const Trace& original, const Trace& rescaled, std::span<const HostId> host_of_rank);

}  // namespace a2av
