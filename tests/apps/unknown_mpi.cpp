// An MPI library of an ABI that a2av does not know, and with -DAPPLICATION a program that uses it.
// With -DSERIAL it is only a serial library's stand-in for MPI, which has no profiling interface.

#include <cstdio>
#include <cstring>

extern "C" int MPI_Init(int* argc, char*** argv);
extern "C" int MPI_Alltoallv(long a, long b, long c, long d, long e, long f, long g, long h, long i);

#ifdef APPLICATION
int main() { std::printf("%d %d\n", MPI_Init(nullptr, nullptr), MPI_Alltoallv(1, 2, 3, 4, 5, 6, 7, 8, 9)); }
#else
#ifndef SERIAL
extern "C" int PMPI_Get_library_version(char* version, int* length) {
  *length = std::snprintf(version, 64, "Some Other MPI 1.0");
  return 0;
}
#endif
extern "C" int MPI_Init(int* /*argc*/, char*** /*argv*/) { return 7; }
extern "C" int MPI_Alltoallv(long a, long b, long c, long d, long e, long f, long g, long h, long i) {
  return static_cast<int>(a + b + c + d + e + f + g + h + i);
}
#endif
