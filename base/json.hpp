#pragma once

// A heavy header: include it from source files only.
#include <nlohmann/json.hpp>

#include <string>
#include <string_view>

namespace a2av {

using Json = nlohmann::ordered_json;

/// Throws an Error for text that is not JSON, or is nested too deeply.
Json parse_json(std::string_view text);
/// Indented, with a final newline. Bytes that are not UTF-8 are replaced.
std::string json_text(const Json& value);

}  // namespace a2av
