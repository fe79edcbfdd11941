// Stands in for symbols.cpp in a build without libdw. Frames keep their module and address.

#include "core/trace/join/symbols.hpp"

namespace a2av {

void resolve_sites(std::vector<Site>& /*sites*/, std::int64_t /*run_wall_ns*/) {}

}  // namespace a2av
