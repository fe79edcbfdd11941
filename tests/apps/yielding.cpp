// Preloaded, it makes an MPICH on UCX give up its core whenever it polls in vain. MPICH has no setting for
// that, and ranks that outnumber the cores would wait a time slice for each message.
#include <dlfcn.h>
#include <sched.h>

extern "C" unsigned ucp_worker_progress(void* worker) {
  static const auto real =
      reinterpret_cast<unsigned (*)(void*)>(dlsym(dlopen("libucp.so.0", RTLD_LAZY), "ucp_worker_progress"));
  const unsigned events = real(worker);
  if (events == 0) sched_yield();
  return events;
}
