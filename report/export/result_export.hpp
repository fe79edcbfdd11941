#pragma once

#include <string>
#include <vector>

#include "core/result_format/result.hpp"

namespace a2av {

/// Google Benchmark's JSON, with each round's median as one repetition, for its compare.py.
std::string gbench_json(const Result& result, const std::vector<Rounds>& samples);

/// The columns of osu_alltoallv: the mean non-empty message, and the mean over ranks and calls in
/// microseconds.
std::string osu_text(const Result& result);

}  // namespace a2av
