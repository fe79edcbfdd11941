#include "core/base/json.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace a2av {

Json parse_json(std::string_view text) {
  constexpr int max_depth = 64;
  // The parser that takes a callback is quadratic in an array of objects, so depth is checked beforehand.
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') in_string = !in_string;
    if (in_string && c == '\\') ++at;
    if (!in_string && (c == ']' || c == '}')) --depth;
    if (!in_string && (c == '[' || c == '{') && ++depth > max_depth) {
      fail("its JSON is nested more than {} deep", max_depth);
    }
  }
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    fail("{}", error.what());
  }
}

std::string valid_utf8(std::string_view text) { return Json::parse(json_text(text)); }

std::string json_text(const Json& value) {
  return value.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace a2av
