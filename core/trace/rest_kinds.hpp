#pragma once

#include <bit>
#include <cstdint>

// How the rest, an application's MPI calls other than the recorded all-to-all ones, is sorted. Files store
// these numbers.

namespace a2av {

enum class RestClass : std::uint8_t { point_to_point, collectives, one_sided, io };
inline constexpr std::size_t rest_classes = 4;

/// A collective stands for its nonblocking and persistent forms too.
enum class RestFunction : std::uint8_t {
  send,
  collective_send,  ///< a message of MPI_Alltoallw or of a neighbourhood collective
  barrier,
  bcast,
  reduce,
  allreduce,
  scan,
  exscan,
  gather,
  gatherv,
  scatter,
  scatterv,
  allgather,
  allgatherv,
  reduce_scatter,
  reduce_scatter_block,
  alltoall,
};
inline constexpr std::size_t rest_functions = 17;

constexpr bool is_message(RestFunction function) { return function <= RestFunction::collective_send; }
/// Only the root then has a block for each rank.
constexpr bool gathers_or_scatters(RestFunction function) {
  using enum RestFunction;
  return function == gather || function == gatherv || function == scatter || function == scatterv;
}
/// Whether some buffer holds a block for each rank.
constexpr bool has_block_per_rank(RestFunction function) { return function >= RestFunction::gather; }
constexpr RestClass class_of(RestFunction function) {
  return function == RestFunction::send ? RestClass::point_to_point : RestClass::collectives;
}

/// Sizes of one class are within a factor of 2. Empty messages have their own.
constexpr std::uint8_t rest_size_class(std::uint64_t bytes) {
  return static_cast<std::uint8_t>(std::bit_width(bytes));
}

}  // namespace a2av
