#include "tools/tuning/candidates.hpp"

#include <algorithm>
#include <array>

#include "analysis/profile/cost.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/trace/traffic.hpp"
#include "exchange/catalogue.hpp"
#include "tools/tuning/rows.hpp"

namespace a2av::tuning {
namespace {

/// Of the messages, or of their bytes.
constexpr double least_affected = 0.05;
/// The most that glibc before 2.35 takes as its threshold.
constexpr Bytes largest_threshold = 32 << 20;

bool is_in_use(const CandidateRow& row, const Survey& survey) {
  const Result& launched = survey.result;
  const std::vector<double> version = open_mpi_version(launched.mpi);
  const bool is_open_mpi = !version.empty();
  const bool is_intel = launched.mpi.starts_with("Intel");
  const bool is_cray = launched.mpi.find("CRAY MPICH") != std::string::npos;
  const auto may_carry = [&](std::string_view name) {
    return launched.transport.empty() || launched.transport == name;
  };
  // MPICH's family has its own shared memory, and gives UCX only what leaves the node.
  const bool uses_ucx =
      may_carry("ucx") && (is_open_mpi || (launched.hosts.size() > 1 && row.scope != Scope::on_node));
  switch (row.in_use) {
    case InUse::anything: return true;
    // Open MPI 5 still answers to the names of Open MPI 4.
    case InUse::ob1:
      return may_carry("ob1") && !(row.needs.starts_with("btl_vader") && survey.variables.contains("smsc"));
    case InUse::tuned: return exchange::may_be_tuned(launched.collectives);
    case InUse::ucx: return uses_ucx;
    case InUse::ucx_by_place:
      return uses_ucx && launched.hosts.size() > 1 &&
             survey.variables.at(std::string(row.needs)).find("intra") != std::string::npos;
    // han has MPI_Alltoallv from Open MPI 6.
    case InUse::other_than:
      return is_open_mpi && launched.collectives != row.component &&
             (row.component != "han" || version[0] >= 6);
    case InUse::component: return launched.collectives == row.component;
    case InUse::open_mpi: return is_open_mpi;
    case InUse::intel: return is_intel;
    case InUse::cray: return is_cray;
    case InUse::mpich_on_libfabric: return !is_intel && !is_cray && may_carry("ofi");
    case InUse::mpich: break;
  }
  return !is_intel && !is_cray;
}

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
      case Scope::large_page_faults: return faults_ && largest_buffer_ >= Bytes{2} << 20;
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
  candidate.component = row.component;
  candidate.drops_component = row.in_use == InUse::component;
  if (row.pages.empty()) {
    const std::string& last = candidate.assignments.back().name;
    candidate.listed_as = last.starts_with("UCC_") ? last : row.needs;
    return candidate;
  }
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
  const CandidateRow& row = candidate_rows()[0];
  if (!survey.variables.contains(std::string(row.needs))) return std::nullopt;
  return candidate_of(row, max_total_bytes);
}

ReadBack read_back(const Candidate& candidate, const Survey& before, const Survey& after) {
  ReadBack found;
  const std::string& taker = after.result.collectives;
  if (!candidate.component.empty() && !taker.empty()) {
    found = {taker + " takes the call", (taker == candidate.component) != candidate.drops_component};
    if (!found.took_effect || !candidate.listed_as.starts_with("UCC_")) return found;
  }
  const auto value = after.variables.find(candidate.listed_as);
  if (value == after.variables.end()) return found;
  const auto earlier = before.variables.find(candidate.listed_as);
  return {value->first + "=" + value->second, earlier == before.variables.end() ||
                                                  earlier->second != value->second ||
                                                  value->second == candidate.assignments.back().value};
}

std::vector<Candidate> candidates_for(const Trace& trace, const Survey& survey,
                                      const std::string& library_folder) {
  const Needs needs(trace, survey.result);
  std::vector<Candidate> candidates;
  for (const CandidateRow& row : candidate_rows()) {
    if ((!row.needs.empty() && !survey.variables.contains(std::string(row.needs))) ||
        !is_in_use(row, survey) || !needs.met_by(row))
      continue;
    Candidate candidate = candidate_of(row, needs.largest_buffer());
    const auto present = survey.variables.find(candidate.listed_as);
    const bool is_so_already = present != survey.variables.end() &&
                               present->second == candidate.assignments.back().value &&
                               (row.component != "ucc" || survey.result.collectives == "ucc");
    // Of rows with one name, the first counts.
    if (!is_so_already && std::ranges::count(candidates, row.name, &Candidate::name) == 0)
      candidates.push_back(std::move(candidate));
  }
  const Rank partners = survey.result.ranks == trace.ranks ? most_partners(trace) : survey.result.ranks - 1;
  // Our exchanges send no empty message, and so would leave a receiver that expects more waiting for ever.
  const bool counts_agree = std::ranges::none_of(
      trace.notes, [](const std::string& note) { return note.ends_with(trusted_senders_note); });
  for (const exchange::Listing& entry : exchange::catalogue()) {
    if (entry.can_be_preloaded() && counts_agree && replaceable_calls(trace) > 0 &&
        (entry.window == 0 || entry.window < partners))
      candidates.push_back(exchange_candidate(entry, library_folder));
  }
  return candidates;
}

}  // namespace a2av::tuning
