#pragma once

// What the modules use of the ABI that MPI 5.0 fixes for every library, so that they are built without one.
// tests/libraries checks these declarations against a real library's.

#include <cstdint>

using MPI_Comm = struct MPI_ABI_Comm*;
using MPI_Datatype = struct MPI_ABI_Datatype*;
using MPI_Errhandler = struct MPI_ABI_Errhandler*;
using MPI_Group = struct MPI_ABI_Group*;
using MPI_Info = struct MPI_ABI_Info*;
using MPI_Op = struct MPI_ABI_Op*;
using MPI_Request = struct MPI_ABI_Request*;
using MPI_Win = struct MPI_ABI_Win*;
using MPI_Aint = std::intptr_t;
using MPI_Count = std::int64_t;
struct MPI_Status {
  int MPI_SOURCE;
  int MPI_TAG;
  int MPI_ERROR;
  int MPI_internal[5];  // NOLINT(*-avoid-c-arrays)
};
using MPI_Comm_copy_attr_function = int(MPI_Comm, int, void*, void*, void*, int*);
using MPI_Comm_delete_attr_function = int(MPI_Comm, int, void*, void*);
using MPI_Type_copy_attr_function = int(MPI_Datatype, int, void*, void*, void*, int*);
using MPI_Type_delete_attr_function = int(MPI_Datatype, int, void*, void*);
using MPI_Win_copy_attr_function = int(MPI_Win, int, void*, void*, void*, int*);
using MPI_Win_delete_attr_function = int(MPI_Win, int, void*, void*);

#define MPI_SUM reinterpret_cast<MPI_Op>(0x21)
#define MPI_MIN reinterpret_cast<MPI_Op>(0x22)
#define MPI_COMM_NULL reinterpret_cast<MPI_Comm>(0x100)
#define MPI_COMM_WORLD reinterpret_cast<MPI_Comm>(0x101)
#define MPI_COMM_SELF reinterpret_cast<MPI_Comm>(0x102)
#define MPI_GROUP_NULL reinterpret_cast<MPI_Group>(0x108)
#define MPI_WIN_NULL reinterpret_cast<MPI_Win>(0x110)
#define MPI_ERRORS_RETURN reinterpret_cast<MPI_Errhandler>(0x143)
#define MPI_REQUEST_NULL reinterpret_cast<MPI_Request>(0x180)
#define MPI_DATATYPE_NULL reinterpret_cast<MPI_Datatype>(0x200)
#define MPI_INT reinterpret_cast<MPI_Datatype>(0x209)
#define MPI_BYTE reinterpret_cast<MPI_Datatype>(0x247)
#define MPI_INT64_T reinterpret_cast<MPI_Datatype>(0x258)
#define MPI_UINT64_T reinterpret_cast<MPI_Datatype>(0x259)
#define MPI_IN_PLACE reinterpret_cast<void*>(1)
#define MPI_STATUS_IGNORE nullptr
#define MPI_STATUSES_IGNORE nullptr
#define MPI_COMM_NULL_COPY_FN nullptr
#define MPI_TYPE_NULL_COPY_FN nullptr
#define MPI_WIN_NULL_COPY_FN nullptr
#define MPI_ORDER_C 12
#define MPI_COMBINER_NAMED 101
#define MPI_COMBINER_DUP 102
#define MPI_COMBINER_CONTIGUOUS 103
#define MPI_COMBINER_VECTOR 104
#define MPI_COMBINER_HVECTOR 105
#define MPI_COMBINER_INDEXED 106
#define MPI_COMBINER_HINDEXED 107
#define MPI_COMBINER_INDEXED_BLOCK 108
#define MPI_COMBINER_HINDEXED_BLOCK 109
#define MPI_COMBINER_STRUCT 110
#define MPI_COMBINER_SUBARRAY 111
#define MPI_COMBINER_RESIZED 116
#define MPI_CART 211
#define MPI_GRAPH 212
#define MPI_DIST_GRAPH 213
#define MPI_SUCCESS 0
#define MPI_ERR_NO_MEM 39
#define MPI_ANY_SOURCE (-1)
#define MPI_ANY_TAG (-2)
#define MPI_TAG_UB 501
#define MPI_PROC_NULL (-3)
#define MPI_KEYVAL_INVALID 0
#define MPI_UNDEFINED (-32766)
#define MPI_THREAD_SINGLE 0
#define MPI_THREAD_FUNNELED 1024
#define MPI_THREAD_SERIALIZED 2048
#define MPI_MAX_LIBRARY_VERSION_STRING 8192

extern "C" {
int PMPI_Allgather(const void*, int, MPI_Datatype, void*, int, MPI_Datatype, MPI_Comm);
int PMPI_Allreduce(const void*, void*, int, MPI_Datatype, MPI_Op, MPI_Comm);
int PMPI_Bcast(void*, int, MPI_Datatype, int, MPI_Comm);
int PMPI_Cancel(MPI_Request*);
int PMPI_Cart_shift(MPI_Comm, int, int, int*, int*);
int PMPI_Cartdim_get(MPI_Comm, int*);
int PMPI_Comm_call_errhandler(MPI_Comm, int);
int PMPI_Comm_create_keyval(MPI_Comm_copy_attr_function*, MPI_Comm_delete_attr_function*, int*, void*);
int PMPI_Comm_dup(MPI_Comm, MPI_Comm*);
int PMPI_Comm_free(MPI_Comm*);
int PMPI_Comm_get_attr(MPI_Comm, int, void*, int*);
int PMPI_Comm_group(MPI_Comm, MPI_Group*);
int PMPI_Comm_rank(MPI_Comm, int*);
int PMPI_Comm_remote_group(MPI_Comm, MPI_Group*);
int PMPI_Comm_set_attr(MPI_Comm, int, void*);
int PMPI_Comm_set_errhandler(MPI_Comm, MPI_Errhandler);
int PMPI_Comm_size(MPI_Comm, int*);
int PMPI_Comm_test_inter(MPI_Comm, int*);
int PMPI_Dist_graph_neighbors(MPI_Comm, int, int*, int*, int, int*, int*);
int PMPI_Dist_graph_neighbors_count(MPI_Comm, int*, int*, int*);
int PMPI_Get_library_version(char*, int*);
int PMPI_Graph_neighbors(MPI_Comm, int, int, int*);
int PMPI_Graph_neighbors_count(MPI_Comm, int, int*);
int PMPI_Group_free(MPI_Group*);
int PMPI_Group_rank(MPI_Group, int*);
int PMPI_Group_size(MPI_Group, int*);
int PMPI_Group_incl(MPI_Group, int, const int*, MPI_Group*);
int PMPI_Group_translate_ranks(MPI_Group, int, const int*, MPI_Group, int*);
int PMPI_Ialltoallv(const void*, const int*, const int*, MPI_Datatype, void*, const int*, const int*,
                    MPI_Datatype, MPI_Comm, MPI_Request*);
int PMPI_Ibarrier(MPI_Comm, MPI_Request*);
int PMPI_Irecv(void*, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request*);
int PMPI_Isend(const void*, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request*);
int PMPI_Query_thread(int*);
int PMPI_Recv(void*, int, MPI_Datatype, int, int, MPI_Comm, MPI_Status*);
int PMPI_Request_get_status(MPI_Request, int*, MPI_Status*);
int PMPI_Send(const void*, int, MPI_Datatype, int, int, MPI_Comm);
int PMPI_Test_cancelled(const MPI_Status*, int*);
int PMPI_Topo_test(MPI_Comm, int*);
int PMPI_Type_commit(MPI_Datatype*);
int PMPI_Type_contiguous(int, MPI_Datatype, MPI_Datatype*);
int PMPI_Type_create_keyval(MPI_Type_copy_attr_function*, MPI_Type_delete_attr_function*, int*, void*);
int PMPI_Type_free(MPI_Datatype*);
int PMPI_Type_get_contents(MPI_Datatype, int, int, int, int*, MPI_Aint*, MPI_Datatype*);
int PMPI_Type_get_envelope(MPI_Datatype, int*, int*, int*, int*);
int PMPI_Type_get_extent_x(MPI_Datatype, MPI_Count*, MPI_Count*);
int PMPI_Type_get_true_extent_x(MPI_Datatype, MPI_Count*, MPI_Count*);
int PMPI_Type_set_attr(MPI_Datatype, int, void*);
int PMPI_Type_size_x(MPI_Datatype, MPI_Count*);
int PMPI_Wait(MPI_Request*, MPI_Status*);
int PMPI_Win_create_keyval(MPI_Win_copy_attr_function*, MPI_Win_delete_attr_function*, int*, void*);
int PMPI_Win_get_attr(MPI_Win, int, void*, int*);
int PMPI_Win_get_group(MPI_Win, MPI_Group*);
int PMPI_Win_set_attr(MPI_Win, int, void*);
}
