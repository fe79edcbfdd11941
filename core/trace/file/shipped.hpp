#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/base/ids.hpp"

// The traces that come with a2av go by name: "wrf" is any of its sizes, and "wrf-64" is one.

namespace a2av {

/// The size that a name stands for where no launch gives one.
inline constexpr Rank usual_shipped_ranks = 64;

/// False if a file has that name.
bool is_shipped(const std::string& name);
/// The file that a shipped name stands for on that many ranks. Any other name comes back as it is.
std::string trace_file_for(const std::string& name, Rank ranks = usual_shipped_ranks);
/// Likewise, all its sizes.
std::vector<std::string> trace_files_for(const std::string& name);
/// "ectrans, gpaw, ..."
std::string shipped_applications();

/// The place of the size that is nearest by its ratio; of two, the larger.
std::size_t nearest_size(std::span<const Rank> sizes, Rank ranks);

}  // namespace a2av
