#include "tools/tuning/rows.hpp"

#include <array>

namespace a2av::tuning {
namespace {

constexpr Effect allocator_effect{
    "The allocator keeps the memory that is freed, so that buffers are not mapped anew for each call.",
    "each rank stays at its peak, and keeps up to 2 GiB that it has freed."};
constexpr Effect huge_pages_effect{
    "The allocator keeps the memory that is freed, and asks for huge pages for it.",
    "each rank stays at its peak, in whole huge pages, and keeps up to 2 GiB that it has freed."};
constexpr Effect eager_effect{"Messages up to this size are sent without waiting for their receiver.",
                              "a buffer of that size for each message that arrives before its receive."};
constexpr Effect handshake_effect{
    "Messages over this size wait for their receiver before libfabric gets them."};
constexpr Effect scheme_effect{
    "Which end moves a large message: the receiver gets it, or the sender puts it."};
constexpr Effect two_copies_effect{
    "Large messages on a node go through shared memory, and not through the kernel."};
constexpr Effect one_copy_effect{"Large messages on a node are copied once, by the kernel."};
constexpr Effect algorithm_effect{"The MPI library uses this algorithm for every MPI_Alltoallv."};
constexpr Effect throttle_effect{
    "The most messages that the library has under way in a call; 0 is no limit."};
constexpr Effect component_effect{"Another component of Open MPI takes MPI_Alltoallv.",
                                  "the application's other collectives change hands too."};
constexpr Effect matching_effect{
    "Where Slingshot matches messages to receives: in the adapter, or in software."};

constexpr CandidateRow switching(std::string_view name, InUse in_use, std::string_view component,
                                 std::string_view needs, std::string_view assignments,
                                 Scope scope = Scope::algorithm) {
  return {name, "algorithm", in_use, needs, assignments, scope, component_effect,
          0,    UINT64_MAX,  "",     "",    component};
}

#define UCC_ON "OMPI_MCA_coll_ucc_priority=100 OMPI_MCA_coll_ucc_enable=1"
#define UCC_PAIRWISE " UCC_TL_UCP_TUNE=alltoallv:@pairwise"
// Old glibc, UCX and MVAPICH read these into an `int`.
#define KEEP_PAGES "MALLOC_MMAP_THRESHOLD_=33554432 MALLOC_TRIM_THRESHOLD_=2147483647"

// clang-format off
constexpr auto all_rows = [] {
  using enum InUse;
  using enum Scope;
  constexpr Bytes kib = 1024;
  return std::to_array<CandidateRow>({
    {"allocator keeps its pages", "allocator", anything, "glibc.malloc.mmap_threshold", KEEP_PAGES,
     page_faults, allocator_effect, 0, UINT64_MAX, "mapped"},
    {"allocator keeps huge pages", "allocator", anything, "glibc.malloc.hugetlb",
     KEEP_PAGES " GLIBC_TUNABLES=glibc.malloc.hugetlb=1", large_page_faults, huge_pages_effect, 0, UINT64_MAX, "huge"},

    // Open MPI 4. No eager limit may pass the largest fragment, which is 32 KiB on a node and 128 KiB on TCP.
    {"eager to 32 KiB on a node", "on-node eager limit", ob1, "btl_vader_eager_limit",
     "OMPI_MCA_btl_vader_eager_limit=32768", on_node, eager_effect, 3 * kib, 32 * kib},
    {"eager to 128 KiB on a node", "on-node eager limit", ob1, "btl_vader_eager_limit",
     "OMPI_MCA_btl_vader_max_send_size=131072 OMPI_MCA_btl_vader_eager_limit=131072",
     on_node, eager_effect, 31 * kib, 128 * kib},
    {"no single copy", "single copy", ob1, "btl_vader_single_copy_mechanism",
     "OMPI_MCA_btl_vader_single_copy_mechanism=none", on_node, two_copies_effect, 3 * kib},
    // Open MPI 5
    {"eager to 32 KiB on a node", "on-node eager limit", ob1, "btl_sm_eager_limit",
     "OMPI_MCA_btl_sm_eager_limit=32768", on_node, eager_effect, 3 * kib, 32 * kib},
    {"eager to 128 KiB on a node", "on-node eager limit", ob1, "btl_sm_eager_limit",
     "OMPI_MCA_btl_sm_max_send_size=131072 OMPI_MCA_btl_sm_eager_limit=131072",
     on_node, eager_effect, 31 * kib, 128 * kib},
    {"no single copy", "single copy", ob1, "smsc", "OMPI_MCA_smsc=^cma,knem,xpmem", on_node, two_copies_effect, 3 * kib},
    // Both
    {"eager to 512 KiB on TCP", "TCP's eager limit", ob1, "btl_tcp_eager_limit",
     "OMPI_MCA_btl_tcp_max_send_size=524288 OMPI_MCA_btl_tcp_eager_limit=524288",
     off_node, eager_effect, 63 * kib, 512 * kib},
    {"linear algorithm", "algorithm", tuned, "coll_tuned_alltoallv_algorithm",
     "OMPI_MCA_coll_tuned_use_dynamic_rules=1 OMPI_MCA_coll_tuned_alltoallv_algorithm=1",
     algorithm, algorithm_effect, 0, UINT64_MAX, "", "ompi-linear"},
    {"pairwise algorithm", "algorithm", tuned, "coll_tuned_alltoallv_algorithm",
     "OMPI_MCA_coll_tuned_use_dynamic_rules=1 OMPI_MCA_coll_tuned_alltoallv_algorithm=2",
     algorithm, algorithm_effect, 0, UINT64_MAX, "", "ompi-pairwise"},

    switching("hcoll off", component, "hcoll", "coll_hcoll_enable", "OMPI_MCA_coll_hcoll_enable=0"),
    switching("hcoll on", other_than, "hcoll", "coll_hcoll_enable", "OMPI_MCA_coll_hcoll_enable=1"),
    switching("UCC off", component, "ucc", "coll_ucc_enable", "OMPI_MCA_coll_ucc_enable=0"),
    switching("UCC on", other_than, "ucc", "coll_ucc_enable", UCC_ON),
    switching("han off", component, "han", "coll_han_priority", "OMPI_MCA_coll_han_priority=0"),
    switching("han on", other_than, "han", "coll_han_priority", "OMPI_MCA_coll_han_priority=100", off_node),
    switching("UCC's hybrid algorithm", open_mpi, "ucc", "coll_ucc_enable", UCC_ON " UCC_TL_UCP_TUNE=alltoallv:@hybrid"),
    // From UCC 1.3 and 64 ranks the default is hybrid, which has a limit of its own.
    switching("UCC's pairwise algorithm", open_mpi, "ucc", "coll_ucc_enable", UCC_ON UCC_PAIRWISE, many_ranks),
    switching("UCC, 1 message at a time", open_mpi, "ucc", "coll_ucc_enable",
              UCC_ON UCC_PAIRWISE " UCC_TL_UCP_ALLTOALLV_PAIRWISE_NUM_POSTS=1", many_ranks),
    switching("UCC, 16 messages at a time", open_mpi, "ucc", "coll_ucc_enable",
              UCC_ON UCC_PAIRWISE " UCC_TL_UCP_ALLTOALLV_PAIRWISE_NUM_POSTS=16", many_ranks),

    // UCX, under any library
    {"eager to 8 KiB in UCX", "UCX's threshold", ucx, "UCX_RNDV_THRESH", "UCX_RNDV_THRESH=8192",
     messages, eager_effect, 8 * kib, 256 * kib},
    {"eager to 64 KiB in UCX", "UCX's threshold", ucx, "UCX_RNDV_THRESH", "UCX_RNDV_THRESH=65536",
     messages, eager_effect, 4 * kib, 64 * kib},
    {"eager to 1 MiB in UCX", "UCX's threshold", ucx, "UCX_RNDV_THRESH", "UCX_RNDV_THRESH=1048576",
     messages, eager_effect, 64 * kib, 1024 * kib},
    {"eager to 64 KiB in UCX, on a node", "UCX's threshold", ucx_by_place, "UCX_RNDV_THRESH",
     "UCX_RNDV_THRESH=intra:65536,inter:auto", on_node, eager_effect, 4 * kib, 64 * kib},
    {"eager to 256 KiB in UCX, off the node", "UCX's threshold", ucx_by_place, "UCX_RNDV_THRESH",
     "UCX_RNDV_THRESH=intra:auto,inter:262144", off_node, eager_effect, 8 * kib, 256 * kib},
    {"rendezvous by get in UCX", "UCX's scheme", ucx, "UCX_RNDV_SCHEME", "UCX_RNDV_SCHEME=get_zcopy",
     messages, scheme_effect, 8 * kib},
    {"rendezvous by put in UCX", "UCX's scheme", ucx, "UCX_RNDV_SCHEME", "UCX_RNDV_SCHEME=put_zcopy",
     messages, scheme_effect, 8 * kib},

    // Intel MPI, whose list has its variables under other names. It lists no value for the algorithm.
    {"all messages at once", "algorithm", intel, "", "I_MPI_ADJUST_ALLTOALLV=1", algorithm, algorithm_effect},
    {"Plum's algorithm", "algorithm", intel, "", "I_MPI_ADJUST_ALLTOALLV=2", algorithm, algorithm_effect},
    {"eager to 64 KiB on a node", "on-node eager limit", intel, "MPIR_CVAR_INTEL_SHM_EAGER_THRESHOLD",
     "I_MPI_SHM_EAGER_THRESHOLD=65536", on_node, eager_effect, 4 * kib, 64 * kib},
    {"single copy", "single copy", intel, "MPIR_CVAR_INTEL_SHM_CMA", "I_MPI_SHM_CMA=1", on_node, one_copy_effect, 8 * kib},
    {"no single copy", "single copy", intel, "MPIR_CVAR_INTEL_SHM_CMA", "I_MPI_SHM_CMA=0",
     on_node, two_copies_effect, 8 * kib},
    {"4 messages at a time", "throttle", intel, "MPIR_CVAR_ALLTOALLV_THROTTLE",
     "I_MPI_ADJUST_ALLTOALLV_SCATTERED_THROTTLE=4", many_ranks, throttle_effect},
    {"no throttle", "throttle", intel, "MPIR_CVAR_ALLTOALLV_THROTTLE",
     "I_MPI_ADJUST_ALLTOALLV_SCATTERED_THROTTLE=0", many_ranks, throttle_effect},

    // Cray MPICH, whose throttle is 8 and whose single copy is by XPMEM
    {"2 messages at a time", "throttle", cray, "", "MPICH_ALLTOALLV_THROTTLE=2", many_ranks, throttle_effect},
    {"32 messages at a time", "throttle", cray, "", "MPICH_ALLTOALLV_THROTTLE=32", many_ranks, throttle_effect},
    {"256 messages at a time", "throttle", cray, "", "MPICH_ALLTOALLV_THROTTLE=256", many_ranks, throttle_effect},
    {"MPICH's own algorithm", "algorithm", cray, "", "MPICH_COLL_OPT_OFF=mpi_alltoallv", algorithm, algorithm_effect},
    {"single copy by the kernel", "single copy", cray, "", "MPICH_SMP_SINGLE_COPY_MODE=CMA",
     on_node, one_copy_effect, 8 * kib},
    {"no single copy", "single copy", cray, "", "MPICH_SMP_SINGLE_COPY_MODE=NONE", on_node, two_copies_effect, 8 * kib},
    {"hybrid matching", "matching", cray, "", "FI_CXI_RX_MATCH_MODE=hybrid", off_node, matching_effect},
    {"software matching", "matching", cray, "", "FI_CXI_RX_MATCH_MODE=software", off_node, matching_effect},

    // MPICH and MVAPICH
    {"single copy", "single copy", mpich, "MPIR_CVAR_CH4_CMA_ENABLE", "MPIR_CVAR_CH4_CMA_ENABLE=1",
     on_node, one_copy_effect, 8 * kib},
    {"no single copy", "single copy", mpich, "MPIR_CVAR_CH4_CMA_ENABLE",
     "MPIR_CVAR_CH4_XPMEM_ENABLE=0 MPIR_CVAR_CH4_CMA_ENABLE=0", on_node, two_copies_effect, 8 * kib},
    {"rendezvous from 256 KiB in libfabric", "libfabric's eager limit", mpich_on_libfabric,
     "MPIR_CVAR_CH4_OFI_EAGER_THRESHOLD", "MPIR_CVAR_CH4_OFI_EAGER_THRESHOLD=262144", off_node, handshake_effect, 256 * kib},
    {"nonblocking algorithm", "algorithm", mpich, "MPIR_CVAR_ALLTOALLV_INTRA_ALGORITHM",
     "MPIR_CVAR_ALLTOALLV_INTRA_ALGORITHM=nb", algorithm, algorithm_effect},
    {"4 messages at a time", "throttle", mpich, "MPIR_CVAR_ALLTOALL_THROTTLE", "MPIR_CVAR_ALLTOALL_THROTTLE=4",
     many_ranks, throttle_effect},
    {"no throttle", "throttle", mpich, "MPIR_CVAR_ALLTOALL_THROTTLE", "MPIR_CVAR_ALLTOALL_THROTTLE=0",
     many_ranks, throttle_effect},
  });
}();
// clang-format on

}  // namespace

std::span<const CandidateRow> candidate_rows() { return all_rows; }

}  // namespace a2av::tuning
