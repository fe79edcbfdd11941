#pragma once

#include <string_view>

#include "core/trace/import/pytorch/rank_file.hpp"

// The nodes of an execution trace and the events of a profiler trace, in one form.

namespace a2av::pytorch {

struct Event {
  enum class Kind {
    other,
    call,        ///< c10d::alltoall_base_ or c10d::alltoall_, on any backend
    comms,       ///< record_param_comms, which NCCL adds inside the call
    scope,       ///< something around a call that names its group
    work,        ///< gloo:all_to_all, on one of Gloo's threads
    kernel,      ///< on the GPU
    annotation,  ///< nccl:all_to_all, which has no splits
    groups,      ///< the list of process groups
  };

  Kind kind = Kind::other;
  std::string thread{};
  /// An entry encloses those of its thread that begin later and end sooner. In a profiler trace these are
  /// times. In an execution trace, ids go by beginning and the file goes by end.
  double begin = 0;
  double end = 0;
  std::optional<std::uint64_t> function_id{};  ///< rises with each entry that is begun, on any thread
  std::optional<std::uint64_t> external_id{};  ///< shared with the kernels that it launched
  RankCall call{};
  std::vector<ProcessGroup> groups{};
};

/// Whether the text of a node or an event is worth parsing.
bool may_matter(std::string_view text);
/// `index` is its place in the file.
Event parse_node(std::string_view text, std::size_t index);
Event parse_event(std::string_view text);
void parse_distributed_info(std::string_view text, RankFile& file);

}  // namespace a2av::pytorch
