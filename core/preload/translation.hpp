#pragma once

#include <algorithm>
#include <cstdlib>
#include <span>
#include <vector>

namespace a2av::preload {

/// Open MPI translates a rank by going through the whole target group, which for a large communicator takes
/// ranks² steps. But its members mostly come in runs. So a few positions at a time are looked for among the
/// few world ranks that would go on with the last run. Tiles and space-filling curves repeat their jumps
/// between runs, so those are tried next. Only a position that is still not found is looked for among all.
///
/// `find(first, among, found)` gives, for each position from `first`, its index in `among`, or `undefined`.
/// An empty `among` stands for the whole world.
template <class Find>
std::vector<int> translate_in_runs(int size, int world_size, int undefined, Find find) {
  constexpr int few = 32;
  constexpr std::size_t most_jumps = 512;
  std::vector<int> ranks(static_cast<std::size_t>(size));
  std::vector<int> among;
  std::vector<int> jumps;
  int done = 0;
  const auto add = [&](int rank) {
    if (rank >= 0 && rank < world_size) among.push_back(rank);
  };
  const auto find_next = [&](int count) {
    const int before = done;
    const int end = among.empty() ? done : std::min(size, done + count);
    if (end > done) find(done, among, std::span(ranks).subspan(done, end - done));
    for (; done < end && ranks[done] != undefined; ++done) ranks[done] = among[ranks[done]];
    among.clear();
    return done - before;
  };
  int reach = 2;  // twice what the last run gave
  const auto go_on_by = [&](int stride) {
    for (int step = 1; step <= reach && std::abs(stride) <= world_size / step; ++step)
      add(ranks[done - 1] + step * stride);
    const int found = find_next(reach);
    reach = std::clamp(2 * found, 2, few);
    return found > 0;
  };
  const auto jump_as_before = [&] {
    for (const int jump : jumps) add(ranks[done - 1] + jump);
    return find_next(1) > 0;
  };
  while (done < size) {
    const bool has_run = done >= 2 && ranks[done - 1] != undefined && ranks[done - 2] != undefined;
    if (has_run && (go_on_by(ranks[done - 1] - ranks[done - 2]) || go_on_by(1) || jump_as_before())) continue;
    find(done, std::span<const int>(), std::span(ranks).subspan(done, 1));
    if (has_run && ranks[done] != undefined && jumps.size() < most_jumps)
      jumps.push_back(ranks[done] - ranks[done - 1]);
    ++done;
  }
  return ranks;
}

}  // namespace a2av::preload
