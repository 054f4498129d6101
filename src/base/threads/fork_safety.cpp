#include "base/threads/fork_safety.h"

#include <pthread.h>

#include <list>
#include <vector>

namespace zarr::core {
namespace {

// Shared by every holder of a Mutex, and taken alone around fork().
pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;
thread_local int mutexes_held = 0;
std::atomic<uint64_t> generation{0};
std::atomic<uint64_t> forks{0};

void close_gate() {
  pthread_rwlock_wrlock(&gate);
  ++forks;
}
void open_gate() { pthread_rwlock_unlock(&gate); }
void start_child() {
#ifdef ZARR_THREAD_SANITIZER
  open_gate();  // it does not know that the next line frees the lock
#endif
  pthread_rwlock_init(&gate, nullptr);  // the child's thread has a new id, so it cannot unlock
  ++generation;
}

[[maybe_unused]] const int registered = pthread_atfork(close_gate, open_gate, start_child);

using ThreadObjects = std::vector<std::pair<std::unique_ptr<ThreadObject>, ThreadObject**>>;

// All threads' objects are listed, so that a leak checker in a forked child still finds those of the
// threads that are gone.
struct Threads {
  std::list<ThreadObjects> all;
  pthread_key_t key{};
};
constinit Immortal<Mutex> threads_mutex;
Threads* all_threads = nullptr;

void end_thread(void* own) {
  for (auto& [object, slot] : *static_cast<ThreadObjects*>(own)) {
    *slot = nullptr;
    object.reset();
  }
  const std::lock_guard lock(threads_mutex.value);
  all_threads->all.remove_if([&](const ThreadObjects& objects) { return &objects == own; });
}

}  // namespace

void ThreadObject::adopt(std::unique_ptr<ThreadObject> object, ThreadObject*& slot) {
  const std::lock_guard lock(threads_mutex.value);
  if (all_threads == nullptr) {
    auto created = std::make_unique<Threads>();
    if (pthread_key_create(&created->key, end_thread) != 0) throw std::bad_alloc();
    all_threads = created.release();
  }
  auto* own = static_cast<ThreadObjects*>(pthread_getspecific(all_threads->key));
  if (own == nullptr) {
    own = &all_threads->all.emplace_back();
    if (pthread_setspecific(all_threads->key, own) != 0) throw std::bad_alloc();
  }
  slot = own->emplace_back(std::move(object), &slot).first.get();
}

void Mutex::lock() {
  if (mutexes_held++ == 0) pthread_rwlock_rdlock(&gate);
  mutex_.lock();
}

void Mutex::unlock() {
  mutex_.unlock();
  if (--mutexes_held == 0) pthread_rwlock_unlock(&gate);
}

uint64_t forks_so_far() { return forks; }

uint64_t fork_generation() { return generation.load(std::memory_order_relaxed); }

}  // namespace zarr::core
