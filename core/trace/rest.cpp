#include "core/trace/rest.hpp"

#include <xxhash.h>

#include <algorithm>
#include <tuple>

#include "core/base/bytes.hpp"
#include "core/trace/trace.hpp"

namespace a2av {
namespace {

/// `count` is the field that says how many an entry stands for. The first of a key stays, with the sums.
template <class T, class Key>
void add_up(std::vector<T>& all, std::uint64_t T::*count, Key key) {
  std::erase_if(all, [&](const T& entry) { return entry.*count == 0; });
  const auto full_key = [&](const T& entry) {
    return std::pair(key(entry), -int{rest_size_class(entry.bytes / entry.*count)});
  };
  std::ranges::stable_sort(all, {},
                           [&](const T& entry) { return std::pair(full_key(entry), ~(entry.*count)); });
  std::size_t kept = 0;
  for (const T entry : all) {
    if (kept > 0 && full_key(all[kept - 1]) == full_key(entry)) {
      all[kept - 1].*count = add_bytes(all[kept - 1].*count, entry.*count);
      all[kept - 1].bytes = add_bytes(all[kept - 1].bytes, entry.bytes);
      all[kept - 1].on_device |= entry.on_device;
    } else {
      all[kept++] = entry;
    }
  }
  all.resize(kept);
}

}  // namespace

double Rest::bytes() const {
  double sum = 0;
  for (const RestMessages& each : messages) sum += static_cast<double>(each.bytes);
  for (const RestCollective& each : collectives) sum += static_cast<double>(each.bytes);
  return sum;
}

void normalise(Rest& rest) {
  add_up(rest.messages, &RestMessages::messages,
         [](const RestMessages& each) { return std::tuple(each.function, each.src, each.dst); });
  add_up(rest.collectives, &RestCollective::calls,
         [](const RestCollective& each) { return std::pair(each.function, each.group); });
}

std::uint64_t rest_identity(const Rest& rest) {
  ByteWriter writer;
  const auto put = [&](auto... numbers) { (writer.varint(static_cast<std::uint64_t>(numbers)), ...); };
  for (const auto& [function, src, dst, messages, bytes, on_device] : rest.messages)
    put(function, src, dst, messages, bytes);
  for (const Group& group : rest.groups) {
    for (const Rank rank : group) put(rank);
  }
  for (const auto& [function, group, root, calls, bytes, on_device] : rest.collectives)
    put(function, group, root, calls, bytes);
  return XXH64(writer.bytes().data(), writer.bytes().size(), 0);
}

std::string_view function_name(RestFunction function) {
  constexpr auto names = std::to_array<std::string_view>(
      {"point-to-point", "messages of collectives", "MPI_Barrier", "MPI_Bcast", "MPI_Reduce", "MPI_Allreduce",
       "MPI_Scan", "MPI_Exscan", "MPI_Gather", "MPI_Gatherv", "MPI_Scatter", "MPI_Scatterv", "MPI_Allgather",
       "MPI_Allgatherv", "MPI_Reduce_scatter", "MPI_Reduce_scatter_block", "MPI_Alltoall"});
  static_assert(names.size() == rest_functions);
  return names[static_cast<std::size_t>(function)];
}

}  // namespace a2av
