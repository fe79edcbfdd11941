#pragma once

#include <mpi.h>

#include <memory>

#include "core/base/datatype.hpp"

namespace a2av::capture {

/// A datatype that a call has named, for as long as its handle is valid or a call holds on to it.
struct KnownType {
  Bytes size = 0;
  std::int64_t extent = 0;
  bool described = true;
  std::shared_ptr<const Datatype> shape{};  ///< null if it is contiguous, or not described
  Id logged = no_id;                        ///< the shape's number in the log; only under the log's lock
  std::weak_ptr<KnownType> self{};
};

/// Call it whenever MPI comes into use: a keyval ends with the last session.
void start_tracking_datatypes();

/// Null for a handle that is plainly wrong.
KnownType* learn_type(MPI_Datatype type);

}  // namespace a2av::capture
