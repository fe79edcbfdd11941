#pragma once

#include <vector>

#include "core/base/datatype.hpp"

namespace a2av {

/// Where a non-empty message lay in its buffer.
struct Displacement {
  Rank peer = 0;  ///< as the call numbers them: on an intercommunicator, among the other side
  std::int64_t offset = 0;
  Id datatype = no_id;  ///< none for contiguous bytes

  bool operator==(const Displacement&) const = default;
};

/// One rank's send or receive buffer in one call, by peer.
using BufferLayout = std::vector<Displacement>;

/// Indices into `Layouts::buffers`. A buffer without one is *packed*: contiguous messages, end to end.
struct RankLayout {
  Id send = no_id;
  Id receive = no_id;

  auto operator<=>(const RankLayout&) const = default;
};

/// How the calls' messages lay in memory. It is no part of a pattern's identity.
struct Layouts {
  std::vector<Datatype> datatypes;
  std::vector<BufferLayout> buffers;
  std::vector<std::vector<RankLayout>> layouts;  ///< each by position in a call's group
  std::vector<Id> of_call;                       ///< empty, or per call its layout, if any

  [[nodiscard]] Id layout_of(Id call) const { return of_call.empty() ? no_id : of_call[call]; }
  bool operator==(const Layouts&) const = default;
};

}  // namespace a2av
