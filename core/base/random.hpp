#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace a2av {

/// Boost.Random's engine and distributions: unlike the standard library's, they are the same code everywhere.
class Random {
 public:
  explicit Random(std::uint64_t seed);
  Random(const Random&) = delete;
  Random& operator=(const Random&) = delete;
  ~Random();

  /// From 0 to `limit` - 1.
  std::uint64_t below(std::uint64_t limit);
  /// In [0, 1).
  double uniform();
  /// Mean 0, deviation 1.
  double normal();

  template <class T>
  void shuffle(std::vector<T>& values) {
    for (std::size_t size = values.size(); size > 1; --size) std::swap(values[size - 1], values[below(size)]);
  }

 private:
  struct Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace a2av
