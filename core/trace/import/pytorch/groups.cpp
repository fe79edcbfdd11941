#include "core/trace/import/pytorch/groups.hpp"

#include <algorithm>
#include <set>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/trace/import/formats.hpp"

namespace a2av::pytorch {
namespace {

constexpr std::string_view label_advice =
    "Put each call inside `with torch.profiler.record_function(f\"a2av "
    "{dist.get_process_group_ranks(group)}\"):`, and record it again";

std::optional<Rank> own_size(const RankCall& call) {
  if (call.group.size) return call.group.size;
  const std::size_t splits =
      call.sizes ? std::max(call.sizes->send.splits.size(), call.sizes->receive.splits.size()) : 0;
  return splits == 0 ? std::nullopt : std::optional(checked_rank_count(splits));
}

/// The ranks by the names of the files: the number after "rank" or "worker", or else the one number in the
/// names that is a different rank in each. Empty if there is no such number.
Group ranks_by_name(const std::vector<RankFile>& files, Rank ranks) {
  std::map<std::string, std::vector<double>> candidates;
  for (const RankFile& file : files) {
    const std::string name = lowercase(file_name(file.path));
    std::string separators = name;
    std::erase_if(separators, [](char c) { return c >= '0' && c <= '9'; });
    std::size_t index = 0;
    for (const std::string_view digits : words(name, separators)) {
      std::string_view before(name.data(), digits.data());
      before = before.substr(0, before.find_last_not_of("-_.= ") + 1);
      const bool says_rank = before.ends_with("rank") || before.ends_with("worker");
      candidates[(says_rank ? "rank " : "") + std::to_string(index++)].push_back(
          as_number(digits).value_or(ranks));
    }
  }
  std::set<Group> found;
  for (const auto& [place, numbers] : candidates) {
    if (std::set(numbers.begin(), numbers.end()).size() < files.size() || std::ranges::max(numbers) >= ranks)
      continue;
    if (place.starts_with("rank")) return {numbers.begin(), numbers.end()};
    found.emplace(numbers.begin(), numbers.end());
  }
  return found.size() == 1 ? *found.begin() : Group();
}

/// NCCL gives a rank's position in the group of each call.
std::optional<Rank> rank_by_position(const RankFile& file, Rank ranks) {
  const GroupFinder finder(file, ranks);
  for (const RankCall& call : file.calls) {
    if (!call.group.position) continue;
    if (const Group group = finder.stated_group(call); *call.group.position < group.size())
      return group[*call.group.position];
  }
  return std::nullopt;
}

}  // namespace

Rank ranks_of_job(const std::vector<RankFile>& files) {
  Rank stated = 0;
  Rank least = checked_rank_count(files.size());
  for (const RankFile& file : files) {
    Rank own = file.ranks;
    for (const ProcessGroup& group : file.groups) {
      own = std::max(own, group.ranks.empty() ? group.size : 0);
      for (const Rank rank : group.ranks) least = std::max(least, rank + 1);
    }
    if (own != 0 && stated != 0 && own != stated)
      fail("{} is of a job of {}, and {} of one of {}", file.path, count_of(own, "rank"), files[0].path,
           stated);
    stated = std::max(stated, own);
    for (const RankCall& call : file.calls) least = std::max(least, own_size(call).value_or(0));
    least = std::max(least, file.rank.value_or(0) + 1);
  }
  return stated != 0 ? stated : least;
}

void assign_ranks(std::vector<RankFile>& files, Rank ranks) {
  const Group named = ranks_by_name(files, ranks);
  for (std::size_t i = 0; i < files.size(); ++i) {
    RankFile& file = files[i];
    if (!file.rank) file.rank = rank_by_position(file, ranks);
    if (!file.rank && !named.empty()) file.rank = named[i];
    if (!file.rank && ranks == 1) file.rank = 0;
    if (!file.rank) {
      fail(
          "{} does not say whose it is, and the files' names do not number the ranks. Give one file for each "
          "rank, "
          "named rank0.json, rank1.json and so on",
          file.path);
    }
    if (*file.rank >= ranks)
      fail("{} is of rank {}, and the job has {}", file.path, *file.rank, count_of(ranks, "rank"));
  }
  std::ranges::stable_sort(files, {}, &RankFile::rank);
  const auto twice = std::ranges::adjacent_find(files, {}, &RankFile::rank);
  if (twice != files.end()) {
    fail("{} and {} are both of rank {}. Name the files of one recording, with one for each rank",
         twice->path, std::next(twice)->path, *twice->rank);
  }
}

GroupFinder::GroupFinder(const RankFile& file, Rank ranks) : file_(file), ranks_(ranks) {
  for (const RankCall& call : file.calls) {
    if (const auto size = own_size(call); size && !call.group.name.empty())
      size_by_name_[call.group.name] = *size;
  }
}

std::optional<Rank> GroupFinder::size_of(const RankCall& call) const {
  if (const auto size = own_size(call)) return size;
  const auto known = size_by_name_.find(call.group.name);
  return known == size_by_name_.end() ? std::nullopt : std::optional(known->second);
}

Group GroupFinder::members_of(const ProcessGroup& group) const {
  return group.ranks.empty() ? whole_group(ranks_) : group.ranks;
}

Group GroupFinder::stated_group(const RankCall& call) const {
  const GroupHints& hints = call.group;
  if (!hints.ranks.empty()) return hints.ranks;
  const auto named = std::ranges::find(file_.groups, hints.name, &ProcessGroup::name);
  if (!hints.name.empty() && named != file_.groups.end()) return members_of(*named);
  const auto size = size_of(call);
  if (size == ranks_) return whole_group(ranks_);
  Group ranks;
  if (size && hints.start && (size == 1U || hints.stride > 0U)) {
    for (std::uint64_t i = 0; i < *size; ++i)
      ranks.push_back(checked_rank(*hints.start + i * hints.stride.value_or(0)));
  }
  return ranks;
}

Group GroupFinder::group_of(const RankCall& call) const {
  if (Group stated = stated_group(call); !stated.empty()) return stated;
  const auto size = size_of(call);
  if (size == 1U) return {*file_.rank};
  // If that is wrong, some other rank has a call in which it does not hold, or has too few calls.
  if (file_.groups.empty() && !size && call.group.position == file_.rank) return whole_group(ranks_);
  const auto divides = [](const Parts& parts, Rank peers) {
    return parts.rows.value_or(parts.elements) % peers == 0;
  };
  std::set<Group> fitting;
  for (const ProcessGroup& group : file_.groups) {
    if (size ? group.size != *size : !divides(call.sizes->send, group.size)) continue;
    const Group members = members_of(group);
    const auto own = std::ranges::find(members, *file_.rank);
    if (own != members.end() && (!call.group.position || own - members.begin() == *call.group.position))
      fitting.insert(members);
  }
  if (fitting.size() == 1) return *fitting.begin();
  const char* kind = file_.of_profiler ? "a profiler trace" : "an execution trace";
  if (fitting.empty()) fail("it does not say which ranks took part. {}", label_advice);
  fail("{} of Gloo cannot tell the groups apart: this could be among ranks {}, or among ranks {}. {}", kind,
       format_ranges(*fitting.begin(), 8), format_ranges(*fitting.rbegin(), 8), label_advice);
}

}  // namespace a2av::pytorch
