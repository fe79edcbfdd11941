#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "generators/transforms/rescale.hpp"

namespace a2av::suite {

inline constexpr std::string_view manifest_file = "suite.json";
inline constexpr std::string_view record_file = "suite-run.json";
inline constexpr std::string_view report_file = "report.html";
inline constexpr std::size_t max_members = 1'000;
inline constexpr std::uint64_t max_launches = 1'000;
inline constexpr std::uint64_t usual_launches = 5;
inline constexpr double usual_least_between_ranks = 0.05;

/// A member that is generated for each rank count.
struct Synthetic {
  std::string family;
  Bytes message_bytes = 0;  ///< the mean message, unless a rank would then send more than `rank_bytes`
  Bytes rank_bytes = 0;
  std::vector<double> imbalances{};  ///< a sweep, of those that the rank count allows
  std::optional<double> skew{};      ///< none is 1, whatever the family's default

  bool operator==(const Synthetic&) const = default;
};

struct MemberFile {
  std::string name;  ///< in the kit
  std::uint64_t identity = 0;

  bool operator==(const MemberFile&) const = default;
};

struct Member {
  std::string name;
  double weight = 1;
  std::vector<MemberFile> files{};  ///< its trace, or its captures at several sizes; none if it is synthetic
  Keep keep = Keep::total;
  std::optional<Synthetic> synthetic{};

  [[nodiscard]] bool has_traffic_of(const Member& other) const {
    return std::ranges::equal(files, other.files, {}, &MemberFile::identity, &MemberFile::identity) &&
           keep == other.keep && synthetic == other.synthetic;
  }
  bool operator==(const Member&) const = default;
};

/// How a suite is to be run. What a kit leaves open, whoever runs it chooses.
struct Requirements {
  std::vector<Rank> ranks{};
  std::optional<Rank> ranks_per_node{};
  std::optional<std::uint64_t> launches{};
};

struct Manifest {
  std::string name;
  std::uint64_t version = 1;
  std::vector<Member> members{};
  Requirements requirements{};
  /// A member that sends a smaller share of its bytes to other ranks does not count at that rank count.
  double least_between_ranks = 0;

  /// Null if there is none.
  [[nodiscard]] const Member* find(std::string_view member) const;
};

/// What `suite run` notes beside its results. The requirements are those that it ran on.
struct Record {
  Manifest manifest;
  std::string launcher{};
  std::map<std::string, std::uint64_t>
      traffic{};                      ///< by `entry_name`: the identity of the trace that was launched
  std::set<std::string> uncounted{};  ///< by `entry_name` too
};

/// "wrf/160": one member at one rank count. It is its folder's name too.
std::string entry_name(std::string_view member, Rank ranks);

/// The placement that it is replayed under. One that is defined on nodes needs them filled in turn.
std::string placement_of(const Member& member);

/// Throws an Error for a name, a weight or requirements that a suite cannot have.
void check_manifest(const Manifest& manifest);

std::string encode_manifest(const Manifest& manifest);
std::string encode_record(const Record& record);
/// A manifest reads as a record of nothing.
Record decode_record(std::string_view text, const std::string& name);

}  // namespace a2av::suite
