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
  std::optional<ScalingPoint> point{};    ///< on its member's curve, if it has launches
};

/// What `suite run` leaves: the record, MEMBER/RANKS/LAUNCH for the replays, and links/RANKS.
struct SuiteResults {
  std::string path;
  Record record;
  std::vector<Entry> entries{};        ///< by member, then by rank count
  std::vector<ScalingCurve> curves{};  ///< by member, over the rank counts that have launches
  std::vector<LinkCheck> link_checks{};
  HostFigures hosts{};  ///< of the last check, which has the most hosts

  /// Null if the record has no such entry.
  [[nodiscard]] const Entry* find(std::string_view member, Rank ranks) const;
  [[nodiscard]] std::uint64_t launches() const {
    return record.manifest.requirements.launches.value_or(usual_launches);
  }
  /// Null if no launch is complete.
  [[nodiscard]] const Result* any_launch() const;
};

bool is_suite_results(const std::string& path);
Record read_record(const std::string& path);
SuiteResults read_suite_results(const std::string& path);
/// The launches in the folder that `record` asks for.
SuiteResults read_suite_results(const std::string& path, Record record);

/// "4 hosts of 40 ranks"
std::string layout_text(const Context& context);

}  // namespace a2av::suite
