#pragma once

#include <string>
#include <string_view>

#include "core/result_format/result.hpp"

namespace a2av {

inline constexpr int result_format_version = 1;

std::string encode_run_json(const Result& result);

struct RunJson {
  Result result;                 ///< without the cases, which are in summary.csv
  std::vector<Estimate> totals;  ///< as it states them
};
RunJson decode_run_json(std::string_view text);

}  // namespace a2av
