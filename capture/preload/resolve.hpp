#pragma once

namespace a2av::capture {

/// The definition of an MPI function that the application would have reached without this library, or null.
void* find_next(const char* symbol) noexcept;

/// The recorder's hook for an MPI function. The first call loads the recorder that fits the application's
/// MPI. Null if there is none, in which case calls are only forwarded.
void* find_hook(const char* function) noexcept;

}  // namespace a2av::capture
