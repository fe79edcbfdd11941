#pragma once

// Keys of a trace's provenance that a rank log may set.

namespace a2av {

inline constexpr const char* device_fact = "device";
inline constexpr const char* cuda_device = "CUDA";
inline constexpr const char* page_fact = "page_bytes";
inline constexpr int usual_page_bytes = 4096;

/// The start of the note in a trace whose timeline could not be made. The reason follows.
inline constexpr std::string_view no_timeline_note = "there is no timeline: ";
/// The key of the provenance that a trace has if its calls are phases. It says how much of the bytes lie in
/// them.
inline constexpr std::string_view phases_fact = "in phases";

}  // namespace a2av
