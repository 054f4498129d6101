#include "base/threads/at_exit.h"

#include <pthread.h>

#include <csignal>
#include <thread>

namespace zarr::core {

std::chrono::seconds patience_at_exit() {
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  return std::chrono::seconds(sigismember(&blocked, SIGSEGV) == 1 ? 1 : 60);
}

bool lock_until(std::unique_lock<std::mutex>& lock, std::chrono::steady_clock::time_point deadline) {
  while (!lock.try_lock()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

}  // namespace zarr::core
