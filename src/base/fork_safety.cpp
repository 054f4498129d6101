#include "base/fork_safety.h"

namespace zarr::core {
namespace {

// Shared by every holder of a Mutex, and taken alone around fork().
pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;
thread_local int mutexes_held = 0;
std::atomic<uint64_t> generation{0};

void close_gate() { pthread_rwlock_wrlock(&gate); }
void open_gate() { pthread_rwlock_unlock(&gate); }
void start_child() {
  pthread_rwlock_init(&gate, nullptr);  // the child's thread has a new id, so it cannot unlock
  ++generation;
}

[[maybe_unused]] const int registered = pthread_atfork(close_gate, open_gate, start_child);

}  // namespace

void Mutex::lock() {
  if (mutexes_held++ == 0) pthread_rwlock_rdlock(&gate);
  mutex_.lock();
}

void Mutex::unlock() {
  mutex_.unlock();
  if (--mutexes_held == 0) pthread_rwlock_unlock(&gate);
}

uint64_t fork_generation() { return generation.load(std::memory_order_relaxed); }

}  // namespace zarr::core
