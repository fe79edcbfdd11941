#pragma once

#include <array>
#include <cstring>
#include <initializer_list>

// Header-only and on the C library alone: the preload uses it inside the application, and a2av before a
// launch.

namespace a2av::preload {

/// Every MPI library has it, it may be called before MPI_Init, and the preload does not wrap it.
inline constexpr const char* version_function = "PMPI_Get_library_version";

struct MpiIdentity {
  std::array<char, 8192> version{};  ///< the largest MPI_MAX_LIBRARY_VERSION_STRING, MPICH's
  const char* abi = nullptr;         ///< "openmpi", "mpich" or "standard", as in a module's name; or null
};

/// `find(symbol)` gives an address in the MPI library, or null.
///
/// A wrong ABI crashes the application, so a known name in the version is not enough. MPICH gives the same
/// version under the standard ABI, and adapters such as MPIwrapper quote the library behind them.
template <class Find>
void identify_mpi(Find find, MpiIdentity& identity) {
  int length = 0;
  if (void* function = find(version_function))
    reinterpret_cast<int (*)(char*, int*)>(function)(identity.version.data(), &length);
  const auto names_one_of = [&](std::initializer_list<const char*> names) {
    for (const char* name : names) {
      if (std::strstr(identity.version.data(), name) != nullptr) return true;
    }
    return false;
  };

  int major = -1;  // which is also the answer of an MPI 5 library that keeps to its own ABI
  int minor = -1;
  if (void* function = find("PMPI_Abi_get_version"))
    reinterpret_cast<int (*)(int*, int*)>(function)(&major, &minor);
  if (major == 1) identity.abi = "standard";
  if (major > 0 || names_one_of({"MPIwrapper", "MPItrampoline"})) return;

  // Each family's mpi.h refers to one of these symbols, so every library with that ABI defines it.
  if (names_one_of({"Open MPI", "FUJITSU MPI"}) && find("ompi_mpi_comm_world") != nullptr) {
    identity.abi = "openmpi";
  } else if (names_one_of({"MPICH", "Intel(R) MPI", "MVAPICH", "HPE HMPT"}) &&
             find("MPIR_Dup_fn") != nullptr) {
    identity.abi = "mpich";
  }
}

}  // namespace a2av::preload
