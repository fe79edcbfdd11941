#pragma once

#include "exchange/catalogue.hpp"

namespace a2av::exchange {

/// Collective, just after MPI_Init. The exchange that A2AV_EXCHANGE names, if every rank has this library and
/// names the same. Otherwise null on every rank, and rank 0 says why.
const Listing* agree_on_exchange();

}  // namespace a2av::exchange
