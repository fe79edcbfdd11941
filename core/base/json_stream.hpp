#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

// Reads a JSON file of any size, gzipped or not, in bounded memory. It only cuts the text into pieces, so the
// caller parses those that it needs, and a bad value elsewhere (PyTorch writes `inf`) does no harm.

namespace a2av {

/// The first bytes of a file, unzipped if it is gzipped.
std::string unzipped_start(const std::string& path, unsigned most);

/// Calls `visit(key, text)` with each member of the file's object. For a member among `lists`, it is called
/// with each element instead. Throws an Error, which does not name the file, if the object is cut off.
void stream_json(const std::string& path, std::span<const std::string_view> lists,
                 const std::function<void(std::string_view, std::string_view)>& visit);

}  // namespace a2av
