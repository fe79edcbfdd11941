// System V's shared memory is no file, so neither a full /dev/shm nor `ulimit -f` can raise a signal.
#include "core/preload/host_board.hpp"

#include <sys/shm.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <atomic>

#include "core/base/clock.hpp"

namespace a2av::preload {

HostBoard::HostBoard(const std::string& name, std::size_t flags) : own_(1 + flags), words_(own_) {
  if (name.empty()) return;
  utsname names{};
  uname(&names);
  const auto key = static_cast<key_t>(std::hash<std::string>{}(name + names.nodename) >> 33 | 1);
  // No other program's segment is likely to have this size.
  const std::size_t bytes = words_.size_bytes() + 13;
  const int segment = shmget(key, bytes, IPC_CREAT | 0600);
  shmid_ds about{};
  if (segment < 0 || shmctl(segment, IPC_STAT, &about) != 0 || about.shm_segsz != bytes ||
      about.shm_perm.cuid != geteuid())
    return;
  void* shared = shmat(segment, nullptr, 0);
  if (reinterpret_cast<std::intptr_t>(shared) == -1) return;
  words_ = {static_cast<std::int64_t*>(shared), own_.size()};
  segment_ = segment;
}

HostBoard::~HostBoard() {
  if (segment_ < 0) return;
  shmctl(segment_, IPC_RMID, nullptr);
  shmdt(words_.data());
}

bool HostBoard::take_turn() {
  constexpr std::int64_t longest_turn_ns = 2'000'000'000;
  const std::atomic_ref due(words_[0]);
  const std::int64_t now_ns = monotonic_ns();
  std::int64_t due_ns = due.load();
  return now_ns >= due_ns && due.compare_exchange_strong(due_ns, now_ns + longest_turn_ns);
}

void HostBoard::end_turn(std::int64_t pause_ns) {
  std::atomic_ref(words_[0]).store(monotonic_ns() + pause_ns);
}

void HostBoard::set(std::size_t flag) {
  if (flag < words_.size() - 1) std::atomic_ref(words_[1 + flag]).store(1);
}

bool HostBoard::has(std::size_t flag) const { return std::atomic_ref(words_[1 + flag]).load() != 0; }

}  // namespace a2av::preload
