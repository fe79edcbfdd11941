#pragma once

// A heavy header: include it from source files only.
#include <nlohmann/json.hpp>

#include <cmath>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "core/base/error.hpp"

namespace a2av {

template <class T, class = void>
struct JsonConverter : nlohmann::adl_serializer<T> {};

/// The library would cast any number to an integer, and so read -1, 2.5 or 1e20 as some other number.
template <class T>
requires(std::is_integral_v<T> && !std::is_same_v<T, bool>) || std::is_enum_v<T> struct JsonConverter<T, void>
    : nlohmann::adl_serializer<T> {
  using Integer =
      typename std::conditional_t<std::is_enum_v<T>, std::underlying_type<T>, std::type_identity<T>>::type;
  using Limits = std::numeric_limits<Integer>;

  static bool fits(const auto& json) {
    if (const auto* number = json.template get_ptr<const std::uint64_t*>())
      return std::in_range<Integer>(*number);
    if (const auto* number = json.template get_ptr<const std::int64_t*>())
      return std::in_range<Integer>(*number);
    const auto* real = json.template get_ptr<const double*>();
    return real != nullptr && *real == std::trunc(*real) && *real >= static_cast<double>(Limits::min()) &&
           *real < std::ldexp(1.0, Limits::digits);
  }

  static void from_json(const auto& json, T& value) {
    if (!fits(json)) {
      fail("it has {} in the place of a whole number from {} to {}",
           json.is_number() ? json.dump() : std::string("a JSON ") + json.type_name(), Limits::min(),
           Limits::max());
    }
    nlohmann::adl_serializer<T>::from_json(json, value);
  }
};

using Json = nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool, std::int64_t,
                                  std::uint64_t, double, std::allocator, JsonConverter>;

/// Throws an Error for text that is not JSON, or is nested too deeply.
Json parse_json(std::string_view text);
/// Indented, with a final newline. Bytes that are not UTF-8 are replaced.
std::string json_text(const Json& value);

}  // namespace a2av
