#pragma once

#include <cstdlib>
#include <cstring>
#include <initializer_list>

// What the launcher's variables say of this process, for when MPI cannot be asked. Header-only and on the C
// library alone, because the preload uses it too.

namespace a2av {

/// Whether a launcher has made this process a rank other than the first.
inline bool is_later_process() {
  for (const char* name :
       {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PALS_RANKID", "FLUX_TASK_RANK", "SLURM_PROCID"}) {
    if (const char* rank = std::getenv(name)) return std::strcmp(rank, "0") != 0;
  }
  return false;
}

/// How many processes the launcher started together with this one, or 1 if it does not say. An MPI's own
/// launcher goes before a scheduler's, inside which it may run.
inline long launched_processes() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "FLUX_JOB_SIZE"}) {
    if (const char* size = std::getenv(name)) return std::atol(size);
  }
  // A shell from `srun --pty` has its step's variables too, and what is typed into it is one process.
  const char* tasks =
      std::getenv("SLURM_PTY_PORT") == nullptr ? std::getenv("SLURM_STEP_NUM_TASKS") : nullptr;
  return tasks == nullptr ? 1 : std::atol(tasks);
}

}  // namespace a2av
