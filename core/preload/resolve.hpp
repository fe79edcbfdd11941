#pragma once

namespace a2av::preload {

/// Each preloaded library defines its own.
struct Purpose {
  const char* module;   ///< as in liba2av_recorder_mpich.so
  const char* without;  ///< what follows if there is none: "nothing is captured"
};
extern const Purpose purpose;

/// The definition of an MPI function that the application would have reached without this library.
void* find_next(const char* symbol) noexcept;

/// The module's hook for an MPI function, from its one export, `a2av_find_hook`. The first call loads the
/// module that fits the application's MPI. Null if there is none, in which case calls are only forwarded.
void* find_hook(const char* function) noexcept;

}  // namespace a2av::preload
