#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/ids.hpp"

namespace a2av {

struct Node {
  std::string name;
  Rank slots = 0;

  bool operator==(const Node&) const = default;
};

/// A hostfile of Open MPI ("a slots=4"), MPICH ("a:4") or PBS (a line per slot), a table of names and slots,
/// or a list such as "n[0-3]:40,big:64". A host without a number has `slots`, or else as many as it has
/// lines if any host has several, or else `last_resort`.
std::vector<Node> parse_nodes(std::string_view text, std::string_view name, std::optional<Rank> slots,
                              std::optional<Rank> last_resort = {});

/// `source` is a file, or else the list itself.
std::vector<Node> read_nodes(const std::string& source, std::optional<Rank> slots,
                             std::optional<Rank> last_resort = {});

/// A name goes into launcher files, so it may hold nothing that means something there.
const std::string& checked_host_name(const std::string& name);

std::vector<std::string> node_names(std::span<const Node> nodes);
std::uint64_t slot_count(std::span<const Node> nodes);

/// The line without its comment and quotes, and without blanks around '=' and ':'.
std::string setting_line(std::string_view line);

}  // namespace a2av
