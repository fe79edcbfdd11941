#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/trace/trace.hpp"

namespace a2av {

/// The parts of Open MPI's monitoring output.
enum class MonitoredTraffic { collectives, point_to_point, all };

struct ImportOptions {
  std::optional<Rank> ranks{};
  std::optional<Bytes> element_size{};
  std::string members{};             ///< the path of a members table
  std::optional<std::size_t> job{};  ///< which launch of a folder of rank logs, from 1
  bool trust_senders = false;
  std::optional<MonitoredTraffic> traffic{};
};

/// Tells the format from the content. What had to be assumed is in the trace's notes.
Trace import_trace(const std::string& path, const ImportOptions& options);
/// The same for one path, or for the files of a job's ranks.
Trace import_files(std::span<const std::string> paths, const ImportOptions& options);

/// A text file of any supported format. `name` is for messages.
Trace import_text(std::string_view text, const std::string& name, const ImportOptions& options);

}  // namespace a2av
