#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/result_format/result.hpp"
#include "core/trace/portions.hpp"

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

/// Fails if the folder holds files and `force` is not given, or if a result would replace a file of the
/// user's.
void check_result_folder(const std::string& folder, bool force);
/// The names of the files in the folder that a2av wrote for a result.
std::vector<std::string> result_files_in(const std::string& folder);
/// Writes the files one by one, so the folder should be a draft.
void write_result(const std::string& folder, const Result& result, const ResultDetail& detail);
void write_link_check(const std::string& folder, const LinkCheck& check);

bool is_result_folder(const std::string& path);
/// Refuses a complete result whose files disagree.
Stored read_stored(const std::string& folder);
/// The same, and it refuses a check of links.
Result read_result(const std::string& folder);

/// Call it before anything can fail. In a folder that is still unused, it leaves a file that says so, until
/// `mark_finished`. A night whose launcher failed is then not taken for no night at all.
void mark_unfinished(const std::string& folder);
void mark_finished(const std::string& folder);
/// Whether it has no files but that one.
bool is_unused(const std::string& folder);

/// Whether two results can be launches of one platform.
bool same_cases(const Result& a, const Result& b);
/// `path`, or the results at any depth below it, sorted. Throws an Error if there are none.
std::vector<std::string> find_results(const std::string& path);
/// The folders below `path` in which a replay began, and did not finish.
std::vector<std::string> find_abandoned(const std::string& path);

/// The samples of each of the result's cases.
std::vector<Rounds> read_samples(const std::string& folder, const Result& result);
/// Each rank's, under one condition.
std::vector<Portion> read_rank_portions(const std::string& folder, const Result& result, Id condition = 0);

}  // namespace a2av
