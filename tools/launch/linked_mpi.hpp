#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace a2av::launch {

struct LinkedMpi {
  std::string library;  ///< its path; or its name, if the loader does not find it
  bool found = false;
  std::string version{};  ///< such as "Open MPI v4.1.4"
  std::string abi{};      ///< as in a recorder's name; empty if a2av does not know it
};

/// The name and version at the start of what MPI_Get_library_version gives.
std::string short_version(std::string_view library);

/// The MPI library that a program is linked to. Nothing if that cannot be told, as for a script, or for
/// Python, which loads MPI later.
std::optional<LinkedMpi> linked_mpi(const std::string& program);

}  // namespace a2av::launch
