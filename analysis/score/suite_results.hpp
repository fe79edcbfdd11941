#pragma once

#include <string>
#include <vector>

#include "analysis/score/manifest.hpp"
#include "analysis/series/scaling.hpp"

namespace a2av::suite {

/// One member at one rank count.
struct Entry {
  std::string member;
  double weight = 1;  ///< the member's
  Rank ranks = 0;
  Platform platform{};                    ///< its complete launches, which may be none
  std::vector<std::string> unreadable{};  ///< why, for each launch that is
};

/// What `suite run` leaves: the record, MEMBER/RANKS/LAUNCH for the replays, and links/RANKS.
struct SuiteResults {
  std::string path;
  Record record;
  std::vector<Entry> entries{};  ///< by member, then by rank count
  std::vector<Result> link_checks{};

  /// Null if the record has no such entry.
  [[nodiscard]] const Entry* find(std::string_view member, Rank ranks) const;
  [[nodiscard]] std::uint64_t launches() const {
    return record.manifest.requirements.launches.value_or(usual_launches);
  }
  /// Over the rank counts that have launches. It has no points if none has.
  [[nodiscard]] ScalingCurve curve_of(std::string_view member) const;
  /// Null if no launch is complete.
  [[nodiscard]] const Result* any_launch() const;
};

bool is_suite_results(const std::string& path);
Record read_record(const std::string& path);
SuiteResults read_suite_results(const std::string& path);
/// The launches in the folder that `record` asks for.
SuiteResults read_suite_results(const std::string& path, Record record);

/// "4 hosts of 40 ranks"
std::string layout_text(const Result& result);

}  // namespace a2av::suite
