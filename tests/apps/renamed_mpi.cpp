// Preloaded, it gives the MPI library the name in MPI_NAME and, if that is set, the ABI version in MPI_ABI.

#include <cstdio>
#include <cstdlib>

extern "C" int PMPI_Get_library_version(char* version, int* length) {
  *length = std::snprintf(version, 200, "%s", std::getenv("MPI_NAME"));
  return 0;
}

extern "C" int PMPI_Abi_get_version(int* major, int* minor) {
  const char* version = std::getenv("MPI_ABI");
  *major = version == nullptr ? -1 : std::atoi(version);
  *minor = version == nullptr ? -1 : 0;
  return 0;
}
