#pragma once

#include <string>
#include <string_view>

#include "core/result_format/result.hpp"

namespace a2av {

/// The file has a check of links as a result of this mode, with no cases.
inline constexpr std::string_view links_mode = "links";

std::string encode_run_json(const Result& result);

struct RunJson {
  Result result;              ///< without the cases, which are in summary.csv
  std::vector<Total> totals;  ///< as it states them
};
RunJson decode_run_json(std::string_view text);

}  // namespace a2av
