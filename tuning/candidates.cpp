#include "tuning/candidates.hpp"

#include <algorithm>
#include <array>

#include "analysis/profile/cost.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "exchange/catalogue.hpp"

namespace a2av::tuning {
namespace {

constexpr Bytes kib = 1024;
/// Of the messages, or of their bytes.
constexpr double least_affected = 0.05;
/// The most that glibc before 2.35 takes as its threshold.
constexpr Bytes largest_threshold = 32 << 20;

/// What a setting acts on.
enum class Scope { on_node, off_node, messages, algorithm, many_ranks, page_faults, large_page_faults };

struct Effect {
  std::string_view what;
  std::string_view cost{};
};

struct CandidateRow {
  std::string_view name;
  std::string_view topic;
  std::string_view needs;  ///< in the libraries' own list
  std::string_view assignments;
  Scope scope;
  Effect effect;
  Bytes above = 0;  ///< the sizes of message that it changes
  Bytes up_to = UINT64_MAX;
  std::string_view pages{};  ///< for the replay's --pages
  std::string_view exchange{};
};

constexpr Effect allocator_effect{
    "The allocator keeps the memory that is freed, so that buffers are not mapped anew for each call.",
    "each rank stays at its peak, and keeps up to 4 GiB that it has freed."};
constexpr Effect huge_pages_effect{
    "The allocator keeps the memory that is freed, and asks for huge pages for it.",
    "each rank stays at its peak, in whole huge pages, and keeps up to 4 GiB that it has freed."};
constexpr Effect eager_effect{"Messages up to this size are sent without waiting for their receiver.",
                              "a buffer of that size for each message that arrives before its receive."};
constexpr Effect two_copies_effect{
    "Large messages on a node go through shared memory, and not through the kernel."};
constexpr Effect one_copy_effect{"Large messages on a node are copied once, by the kernel."};
constexpr Effect algorithm_effect{"The MPI library uses this algorithm for every MPI_Alltoallv."};
constexpr Effect throttle_effect{
    "The most messages that the library has under way in a call; 0 is no limit."};

// clang-format off
constexpr auto candidate_rows = std::to_array<CandidateRow>({
    {"allocator keeps its pages", "allocator", "glibc.malloc.mmap_threshold",
     "MALLOC_MMAP_THRESHOLD_=33554432 MALLOC_TRIM_THRESHOLD_=4294967296",
     Scope::page_faults, allocator_effect, 0, UINT64_MAX, "mapped"},
    {"allocator keeps huge pages", "allocator", "glibc.malloc.hugetlb",
     "MALLOC_MMAP_THRESHOLD_=33554432 MALLOC_TRIM_THRESHOLD_=4294967296 GLIBC_TUNABLES=glibc.malloc.hugetlb=1",
     Scope::large_page_faults, huge_pages_effect, 0, UINT64_MAX, "huge"},

    // Open MPI 4. No eager limit may pass the largest fragment, which is 32 KiB on a node and 128 KiB on TCP.
    {"eager to 32 KiB on a node", "on-node eager limit", "btl_vader_eager_limit",
     "OMPI_MCA_btl_vader_eager_limit=32768", Scope::on_node, eager_effect, 3 * kib, 32 * kib},
    {"eager to 128 KiB on a node", "on-node eager limit", "btl_vader_eager_limit",
     "OMPI_MCA_btl_vader_eager_limit=131072 OMPI_MCA_btl_vader_max_send_size=131072",
     Scope::on_node, eager_effect, 31 * kib, 128 * kib},
    {"no single copy", "single copy", "btl_vader_single_copy_mechanism",
     "OMPI_MCA_btl_vader_single_copy_mechanism=none", Scope::on_node, two_copies_effect, 3 * kib},
    // Open MPI 5
    {"eager to 32 KiB on a node", "on-node eager limit", "btl_sm_eager_limit",
     "OMPI_MCA_btl_sm_eager_limit=32768", Scope::on_node, eager_effect, 3 * kib, 32 * kib},
    {"eager to 128 KiB on a node", "on-node eager limit", "btl_sm_eager_limit",
     "OMPI_MCA_btl_sm_eager_limit=131072 OMPI_MCA_btl_sm_max_send_size=131072",
     Scope::on_node, eager_effect, 31 * kib, 128 * kib},
    {"no single copy", "single copy", "smsc",
     "OMPI_MCA_smsc=^cma,knem,xpmem", Scope::on_node, two_copies_effect, 3 * kib},
    // Both
    {"eager to 512 KiB on TCP", "TCP's eager limit", "btl_tcp_eager_limit",
     "OMPI_MCA_btl_tcp_eager_limit=524288 OMPI_MCA_btl_tcp_max_send_size=524288",
     Scope::off_node, eager_effect, 63 * kib, 512 * kib},
    {"linear algorithm", "algorithm", "coll_tuned_alltoallv_algorithm",
     "OMPI_MCA_coll_tuned_use_dynamic_rules=1 OMPI_MCA_coll_tuned_alltoallv_algorithm=1",
     Scope::algorithm, algorithm_effect, 0, UINT64_MAX, "", "ompi-linear"},
    {"pairwise algorithm", "algorithm", "coll_tuned_alltoallv_algorithm",
     "OMPI_MCA_coll_tuned_use_dynamic_rules=1 OMPI_MCA_coll_tuned_alltoallv_algorithm=2",
     Scope::algorithm, algorithm_effect, 0, UINT64_MAX, "", "ompi-pairwise"},

    // UCX, under any library
    {"eager to 8 KiB in UCX", "UCX's threshold", "UCX_RNDV_THRESH", "UCX_RNDV_THRESH=8192",
     Scope::messages, eager_effect, 8 * kib, 256 * kib},
    {"eager to 64 KiB in UCX", "UCX's threshold", "UCX_RNDV_THRESH", "UCX_RNDV_THRESH=65536",
     Scope::messages, eager_effect, 4 * kib, 64 * kib},
    {"eager to 1 MiB in UCX", "UCX's threshold", "UCX_RNDV_THRESH", "UCX_RNDV_THRESH=1048576",
     Scope::messages, eager_effect, 64 * kib, 1024 * kib},

    // Intel MPI, whose list has its variables under other names
    {"all messages at once", "algorithm", "MPIR_CVAR_USE_ALLTOALLV", "I_MPI_ADJUST_ALLTOALLV=1",
     Scope::algorithm, algorithm_effect},
    {"Plum's algorithm", "algorithm", "MPIR_CVAR_USE_ALLTOALLV", "I_MPI_ADJUST_ALLTOALLV=2",
     Scope::algorithm, algorithm_effect},
    {"eager to 64 KiB on a node", "on-node eager limit", "MPIR_CVAR_INTEL_SHM_EAGER_THRESHOLD",
     "I_MPI_SHM_EAGER_THRESHOLD=65536", Scope::on_node, eager_effect, 4 * kib, 64 * kib},
    {"single copy", "single copy", "MPIR_CVAR_INTEL_SHM_CMA", "I_MPI_SHM_CMA=1",
     Scope::on_node, one_copy_effect, 8 * kib},
    {"no single copy", "single copy", "MPIR_CVAR_INTEL_SHM_CMA", "I_MPI_SHM_CMA=0",
     Scope::on_node, two_copies_effect, 8 * kib},
    {"4 messages at a time", "throttle", "MPIR_CVAR_ALLTOALLV_THROTTLE",
     "I_MPI_ADJUST_ALLTOALLV_SCATTERED_THROTTLE=4", Scope::many_ranks, throttle_effect},
    {"no throttle", "throttle", "MPIR_CVAR_ALLTOALLV_THROTTLE",
     "I_MPI_ADJUST_ALLTOALLV_SCATTERED_THROTTLE=0", Scope::many_ranks, throttle_effect},

    // MPICH, and the libraries that are built on it
    {"single copy", "single copy", "MPIR_CVAR_CH4_CMA_ENABLE", "MPIR_CVAR_CH4_CMA_ENABLE=1",
     Scope::on_node, one_copy_effect, 8 * kib},
    {"no single copy", "single copy", "MPIR_CVAR_CH4_CMA_ENABLE",
     "MPIR_CVAR_CH4_CMA_ENABLE=0 MPIR_CVAR_CH4_XPMEM_ENABLE=0", Scope::on_node, two_copies_effect, 8 * kib},
    {"rendezvous from 256 KiB in libfabric", "libfabric's eager limit", "MPIR_CVAR_CH4_OFI_EAGER_THRESHOLD",
     "MPIR_CVAR_CH4_OFI_EAGER_THRESHOLD=262144", Scope::off_node, eager_effect, 256 * kib},
    {"scattered algorithm", "algorithm", "MPIR_CVAR_ALLTOALLV_INTRA_ALGORITHM",
     "MPIR_CVAR_ALLTOALLV_INTRA_ALGORITHM=scattered", Scope::algorithm, algorithm_effect},
    {"nonblocking algorithm", "algorithm", "MPIR_CVAR_ALLTOALLV_INTRA_ALGORITHM",
     "MPIR_CVAR_ALLTOALLV_INTRA_ALGORITHM=nb", Scope::algorithm, algorithm_effect},
    {"4 messages at a time", "throttle", "MPIR_CVAR_ALLTOALL_THROTTLE", "MPIR_CVAR_ALLTOALL_THROTTLE=4",
     Scope::many_ranks, throttle_effect},
    {"no throttle", "throttle", "MPIR_CVAR_ALLTOALL_THROTTLE", "MPIR_CVAR_ALLTOALL_THROTTLE=0",
     Scope::many_ranks, throttle_effect},
});
// clang-format on

/// What a trace has for a setting to act on.
class Needs {
 public:
  Needs(const Trace& trace, const Result& launched)
      : trace_(trace),
        launched_(launched),
        weights_(weights_of(trace)),
        faults_(launched.ranks == trace.ranks && maps_buffers_anew(trace, page_faults_of(trace))) {
    for (const Pattern& pattern : trace.patterns) {
      std::vector<Bytes> sent(trace.group_of(pattern).size());
      std::vector<Bytes> received(sent.size());
      for (const auto& [src, dst, bytes] : pattern.cells)
        largest_buffer_ = std::max({largest_buffer_, sent[src] += bytes, received[dst] += bytes});
    }
  }

  [[nodiscard]] Bytes largest_buffer() const { return largest_buffer_; }

  [[nodiscard]] bool met_by(const CandidateRow& row) const {
    switch (row.scope) {
      case Scope::page_faults: return faults_;
      // Smaller buffers share their huge page with whatever lies beside them, which no replay knows.
      case Scope::large_page_faults: return faults_ && largest_buffer_ >= 2048 * kib;
      case Scope::algorithm: return replaceable_calls(trace_) > 0;
      case Scope::many_ranks: return launched_.ranks > 4;
      case Scope::on_node: return launched_.hosts.size() < launched_.ranks && has_messages(row);
      case Scope::off_node: return launched_.hosts.size() > 1 && has_messages(row);
      case Scope::messages: break;
    }
    return has_messages(row);
  }

 private:
  [[nodiscard]] bool has_messages(const CandidateRow& row) const {
    if (launched_.ranks != trace_.ranks) return true;  // rescaling changes their sizes
    std::array<double, 2> messages{};                  // outside the row's sizes, and inside
    std::array<double, 2> bytes{};
    for (Id id = 0; id < trace_.patterns.size(); ++id) {
      for (const Cell& cell : trace_.patterns[id].cells) {
        if (cell.src == cell.dst) continue;
        const std::size_t inside = cell.bytes > row.above && cell.bytes <= row.up_to ? 1 : 0;
        messages[inside] += static_cast<double>(weights_[id]);
        bytes[inside] += static_cast<double>(weights_[id]) * static_cast<double>(cell.bytes);
      }
    }
    return messages[1] > least_affected * messages[0] || bytes[1] > least_affected * bytes[0];
  }

  const Trace& trace_;
  const Result& launched_;
  std::vector<std::uint64_t> weights_;
  bool faults_;
  Bytes largest_buffer_ = 0;
};

Candidate candidate_of(const CandidateRow& row, Bytes largest_buffer) {
  Candidate candidate{std::string(row.name),
                      std::string(row.topic),
                      {},
                      std::string(row.effect.what),
                      std::string(row.effect.cost)};
  for (const std::string_view word : words(row.assignments)) {
    const std::string name(word.substr(0, word.find('=')));
    candidate.assignments.push_back(
        {name, std::string(word.substr(name.size() + 1)), name == "GLIBC_TUNABLES" ? ':' : '\0'});
  }
  candidate.exchange = row.exchange;
  if (row.pages.empty()) return candidate;
  candidate.stand_in = {"--pages", std::string(row.pages)};
  // An application's allocation may be larger than the part of it that a call uses.
  if (largest_buffer > largest_threshold / 4) candidate.assignments.push_back({"MALLOC_MMAP_MAX_", "0"});
  return candidate;
}

/// It goes last among the preloads, so that other tools still see the calls.
Candidate exchange_candidate(const exchange::Listing& entry, const std::string& library_folder) {
  Candidate candidate{
      fmt::format("exchange {}", entry.name),
      "algorithm",
      {{"A2AV_EXCHANGE", std::string(entry.name)}},
      fmt::format("a2av's library carries out each blocking MPI_Alltoallv: {}.", entry.description)};
  std::ranges::copy(exchange_preload(library_folder), std::back_inserter(candidate.assignments));
  candidate.exchange = entry.name;
  return candidate;
}

}  // namespace

std::vector<Assignment> exchange_preload(const std::string& library_folder) {
  // The loader splits LD_PRELOAD at spaces.
  if (library_folder.find(' ') == std::string::npos)
    return {{"LD_PRELOAD", library_folder + "/liba2av_exchange.so", ':'}};
  return {{"LD_PRELOAD", "liba2av_exchange.so", ':'}, {"LD_LIBRARY_PATH", library_folder + "/a2av", ':'}};
}

std::optional<Candidate> allocator_candidate(const Survey& survey) {
  const CandidateRow& row = candidate_rows[0];
  if (!survey.variables.contains(std::string(row.needs))) return std::nullopt;
  return candidate_of(row, max_total_bytes);
}

std::vector<Candidate> candidates_for(const Trace& trace, const Survey& survey,
                                      const std::string& library_folder) {
  const Needs needs(trace, survey.result);
  std::vector<Candidate> candidates;
  for (const CandidateRow& row : candidate_rows) {
    // Open MPI 5 still answers to the names of Open MPI 4. Of other rows with one name, the first counts.
    const bool outdated = row.needs.starts_with("btl_vader") && survey.variables.contains("smsc");
    if (outdated || !survey.variables.contains(std::string(row.needs)) || !needs.met_by(row)) continue;
    if (std::ranges::count(candidates, row.name, &Candidate::name) == 0)
      candidates.push_back(candidate_of(row, needs.largest_buffer()));
  }
  // Our exchanges send no empty message, and so would leave a receiver that expects more waiting for ever.
  const bool counts_agree = std::ranges::none_of(
      trace.notes, [](const std::string& note) { return note.ends_with(trusted_senders_note); });
  for (const exchange::Listing& entry : exchange::catalogue()) {
    if (entry.can_be_preloaded() && counts_agree && replaceable_calls(trace) > 0)
      candidates.push_back(exchange_candidate(entry, library_folder));
  }
  return candidates;
}

}  // namespace a2av::tuning
