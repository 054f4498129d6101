#include "base/threads/thread.h"

#include <pthread.h>

#include <csignal>
#include <memory>

namespace zarr::core {

bool start_thread(std::function<void()> main) {
  using Main = std::function<void()>;
  Main* const handed_over = new (std::nothrow) Main(std::move(main));
  if (handed_over == nullptr) return false;
  const auto run = [](void* function) -> void* {
    (*std::unique_ptr<Main>(static_cast<Main*>(function)))();
    return nullptr;
  };
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  const bool started = pthread_create(&thread, nullptr, run, handed_over) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (started) {
    pthread_detach(thread);
  } else {
    delete handed_over;
  }
  return started;
}

}  // namespace zarr::core
