#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/base/ids.hpp"

namespace a2av::replay {

/// How a process reaches the others. Messages between two arrive in order.
struct ScatterLink {
  std::function<void(ProcessId, std::string_view)> send;
  std::function<std::string(ProcessId)> receive;
};

/// Collective. Gives each process its own bytes down a binomial tree, in log2(processes) steps. Only process
/// 0 calls `bytes_for`, once for each process. A message ends once it has `chunk_bytes`, which bounds what a
/// process holds; parts of a larger subtree follow each other down the tree.
std::string scatter(ProcessId own, Id processes, const std::function<std::string(ProcessId)>& bytes_for,
                    const ScatterLink& link, std::size_t chunk_bytes = 8 << 20);

}  // namespace a2av::replay
