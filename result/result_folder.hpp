#pragma once

#include <span>
#include <string>
#include <vector>

#include "result/result.hpp"
#include "trace/model/portions.hpp"

namespace a2av {

/// One rank's part in the whole trace, under one condition.
struct RankFigures {
  ProcessId process{};  ///< that played it
  Traffic traffic{};
  double time = 0;  ///< the sum of weight × the median of its own exit - entry
  double wait = 0;
};

/// What a result holds beside its summary.
struct ResultDetail {
  std::vector<Rounds> samples;                  ///< per case
  std::vector<std::vector<RankFigures>> ranks;  ///< per condition, then per rank
  std::vector<Outcome> ranking{};               ///< of an explanation's changes
};

/// Fails if the folder cannot be written, or holds files and `force` is not given. Changes nothing.
void check_result_folder(const std::string& folder, bool force);
/// Creates the folder, and removes an earlier result's files from it.
void clear_result_folder(const std::string& folder);
/// May be repeated as a replay goes on. Each file is replaced whole.
void write_result(const std::string& folder, const Result& result, const ResultDetail& detail);

bool is_result_folder(const std::string& path);
Result read_result(const std::string& folder);
/// A result, or a folder of results of the same cases.
Platform read_platform(const std::string& path);
/// The samples of each of the result's cases.
std::vector<Rounds> read_samples(const std::string& folder, const Result& result);
/// Each rank's, under the first condition.
std::vector<Portion> read_rank_portions(const std::string& folder, const Result& result);

}  // namespace a2av
