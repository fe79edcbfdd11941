#include "core/base/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "core/base/machine.hpp"

namespace a2av {

void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
  // A login node's cores are everybody's.
  static const std::size_t most_threads = std::min<std::size_t>(allowed_cpus().size(), 8);
  std::atomic<std::size_t> next = 0;
  const auto take_turns = [&] {
    for (std::size_t index = next++; index < count; index = next++) work(index);
  };
  std::vector<std::future<void>> others;
  // Where no thread may be started, the work is left to this one.
  while (others.size() + 1 < std::min(count, most_threads))
    others.push_back(std::async(std::launch::async | std::launch::deferred, take_turns));
  take_turns();
  for (std::future<void>& other : others) other.get();
}

}  // namespace a2av
