#include "replay/memory/memories.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <new>

#include "core/base/machine.hpp"
#include "core/base/units.hpp"

namespace a2av::replay {
namespace {

using exchange::Block;

class HostMemory final : public exchange::Memory {
 public:
  Block allocate(Bytes size) override {
    require_memory(static_cast<double>(size), "a buffer");
    const auto mapping = std::make_shared<probes::Mapping>(map_buffer(size));
    mapping->touch();
    return {{mapping, mapping->data()}, mapping->size()};
  }
  void copy(std::byte* to, const std::byte* from, Bytes bytes) override { std::memcpy(to, from, bytes); }
};

#define A2AV_CUDA_REMEDY                                                                         \
  "Use a CUDA-aware library with that support switched on, as by OMPI_MCA_opal_cuda_support=1, " \
  "MPICH_GPU_SUPPORT_ENABLED=1 or I_MPI_OFFLOAD=1. --memory host replays from host memory"

struct sigaction earlier_fault_action {};

void on_fault(int signal, siginfo_t* info, void* /*context*/) {
  constexpr std::string_view message =
      "a2av: error: this MPI library is not CUDA-aware, or not in this call: it took a buffer on a GPU for "
      "the "
      "host's. " A2AV_CUDA_REMEDY "\n";
  if (is_near_cuda_memory(info->si_addr)) {
    std::ignore = write(STDERR_FILENO, message.data(), message.size());
    _exit(1);
  }
  // The same fault comes again, to whoever had it before.
  sigaction(signal, &earlier_fault_action, nullptr);
  if (info->si_code <= 0) raise(signal);
}

/// Not every library can be asked, and one that says yes may still use a transport or an algorithm that
/// cannot.
void explain_faults() {
  struct sigaction action {};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &action, &earlier_fault_action);
}

/// One process's message to itself, so that a library that cannot do it is reported once.
void try_message(exchange::Memory& memory) {
  const Block block = memory.allocate(16);
  MPI_Sendrecv(block.data.get(), 8, MPI_BYTE, 0, 0, block.data.get() + 8, 8, MPI_BYTE, 0, 0, MPI_COMM_SELF,
               MPI_STATUS_IGNORE);
}

}  // namespace

probes::Mapping map_buffer(Bytes size, Pages pages) try {
  return probes::Mapping(size, pages);
} catch (const std::bad_alloc&) {
  fail("a buffer of {} does not fit in a rank's memory; raise `ulimit -v`, or lower --scale-bytes",
       format_bytes(static_cast<double>(size)));
}

Memories::Memories(MemoryKind kind, const Machine& machine) : host_(std::make_unique<HostMemory>()) {
  broadcast(kind);
  if (kind == MemoryKind::host) return;
  together([&] {
    try {
      gpu_ = open_cuda(machine.own_number());
    } catch (const Error& error) {
      fail("the buffers are to be on a GPU, but {}. --memory host replays from host memory", error.what());
    }
    const auto is_aware = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support"));
    if (is_aware != nullptr && is_aware() == 0) fail("this MPI library is not CUDA-aware. " A2AV_CUDA_REMEDY);
    explain_faults();
  });
  on_root([&] { try_message(*gpu_.memory); });
  MPI_Comm_size(processes_with(std::hash<std::string>{}(gpu_.uuid)).get(), &most_on_one_gpu_);
  MPI_Allreduce(MPI_IN_PLACE, &most_on_one_gpu_, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
}

void Memories::describe(Result& result) const {
  result.gpu = gpu_.name;
  if (most_on_one_gpu_ > 1) {
    result.warnings.push_back(fmt::format(
        "up to {} ranks share a GPU, so their times include taking turns on it, and no link between GPUs",
        most_on_one_gpu_));
  }
}

}  // namespace a2av::replay
