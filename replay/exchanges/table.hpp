#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace a2av::replay {

struct Communicator;
struct PlannedKind;

struct Regions {
  std::byte* send = nullptr;
  std::byte* receive = nullptr;
};

/// One way to move one pattern. All set-up is in its construction, which is collective and not timed.
class Exchange {
 public:
  Exchange() = default;
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  virtual ~Exchange() = default;

  /// Whether it sends from the receive buffer.
  [[nodiscard]] virtual bool in_place() const { return false; }
  virtual void start(Regions regions) = 0;
  virtual void finish() {}
  /// Both at once, with as little else as can be inside the timed region.
  virtual void run(Regions regions) {
    start(regions);
    finish();
  }
};

using MakeExchange = std::unique_ptr<Exchange>(Communicator&, const PlannedKind&);

MakeExchange make_recorded, make_ialltoallv, make_sparse, make_pairwise, make_neighbor, make_bruck, make_node;
MakeExchange make_open_mpi_linear, make_open_mpi_pairwise;

struct ExchangeRow {
  std::string_view name;
  std::string_view description;
  MakeExchange* make;
  int open_mpi_algorithm = 0;  ///< the value of coll_tuned_alltoallv_algorithm, if this is one
};

/// The first is the call as it was recorded.
std::span<const ExchangeRow> exchange_table();

/// How an application gets a row's `open_mpi_algorithm`.
std::string open_mpi_flags(int algorithm);

}  // namespace a2av::replay
