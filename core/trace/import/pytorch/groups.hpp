#pragma once

#include <map>

#include "core/trace/import/pytorch/rank_file.hpp"

// Whose each file is, and among which ranks each of its calls was made.

namespace a2av::pytorch {

/// The job's size: as the files give it, or else the least that fits them.
Rank ranks_of_job(const std::vector<RankFile>& files);

/// Gives each file its rank, from its content or else its name, and puts them in that order.
void assign_ranks(std::vector<RankFile>& files, Rank ranks);

/// Finds the groups of one file's calls.
class GroupFinder {
 public:
  GroupFinder(const RankFile& file, Rank ranks);

  /// Throws an Error unless the evidence leaves exactly one. The call must have its sizes.
  [[nodiscard]] Group group_of(const RankCall& call) const;
  /// The group, if the call says which, or has all ranks. Otherwise empty.
  [[nodiscard]] Group stated_group(const RankCall& call) const;

 private:
  [[nodiscard]] std::optional<Rank> size_of(const RankCall& call) const;
  [[nodiscard]] Group members_of(const ProcessGroup& group) const;

  const RankFile& file_;
  Rank ranks_;
  std::map<std::string, Rank> size_by_name_;
};

}  // namespace a2av::pytorch
