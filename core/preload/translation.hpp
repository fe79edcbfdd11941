#pragma once

#include <algorithm>
#include <span>
#include <vector>

namespace a2av::preload {

/// Open MPI translates a rank by going through the whole target group, which for a large communicator takes
/// ranks² steps. But its members mostly come in runs. So a few positions at a time are looked for among the
/// few world ranks that would go on with the last run, and only a position that is not there among all.
///
/// `find(first, among, found)` gives, for each position from `first`, its index in `among`, or `undefined`.
/// An empty `among` stands for the whole world.
template <class Find>
std::vector<int> translate_in_runs(int size, int world_size, int undefined, Find find) {
  constexpr int few = 32;
  std::vector<int> ranks(static_cast<std::size_t>(size));
  std::vector<int> among;
  int done = 0;
  const auto go_on_by = [&](int stride) {
    among.clear();
    for (int next = ranks[done - 1] + stride; next >= 0 && next < world_size && among.size() < few;
         next += stride)
      among.push_back(next);
    if (among.empty()) return false;
    const int before = done;
    const int end = std::min(size, done + few);
    find(done, among, std::span(ranks).subspan(done, end - done));
    for (; done < end && ranks[done] != undefined; ++done) ranks[done] = among[ranks[done]];
    return done > before;
  };
  while (done < size) {
    const bool has_run = done >= 2 && ranks[done - 1] != undefined && ranks[done - 2] != undefined;
    if (has_run && (go_on_by(ranks[done - 1] - ranks[done - 2]) || go_on_by(1))) continue;
    find(done, std::span<const int>(), std::span(ranks).subspan(done, 1));
    ++done;
  }
  return ranks;
}

}  // namespace a2av::preload
