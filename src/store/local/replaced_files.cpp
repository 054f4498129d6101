#include "store/local/replaced_files.h"

#include <chrono>

#include "base/threads/thread.h"

namespace zarr::core {
namespace {

constexpr size_t most_threads = 8;
// Every tenth commit replaces the metadata of all its arrays at once.
constexpr size_t most_small_files = 64;
constexpr uint64_t small_file_bytes = 64 << 10;
// A model replaces files at every step, and starting a thread costs as much as that.
constexpr std::chrono::milliseconds linger(50);

}  // namespace

void ReplacedFiles::Closing::serve() {
  std::unique_lock lock(mutex);
  while (handed_over.wait_for(lock, linger, [&] { return !files.empty() || waiters > 0; }) &&
         !files.empty()) {
    std::optional<File> file = std::move(files.back());
    files.pop_back();
    ++busy;
    lock.unlock();
    file.reset();
    lock.lock();
    --busy;
  }
  --threads;
  ended.notify_all();
}

void ReplacedFiles::wait() {
  Closing* const closing = closing_.find();
  if (closing == nullptr) return;
  std::unique_lock lock(closing->mutex);
  ++closing->waiters;
  closing->handed_over.notify_all();
  closing->ended.wait(lock, [&] { return closing->threads == 0; });
  --closing->waiters;
}

void ReplacedFiles::close(File file, uint64_t bytes) {
  try {
    if (file.descriptor() < 0) return;
    Closing& closing = closing_.get();
    const std::lock_guard lock(closing.mutex);
    closing.files.reserve(most_small_files);
    const size_t held = closing.files.size() + closing.busy;
    if (held >= (bytes <= small_file_bytes ? most_small_files : most_threads)) return;
    if (held >= closing.threads && closing.threads < most_threads &&
        start_thread([&closing] { closing.serve(); }))
      ++closing.threads;
    if (closing.threads == 0) return;
    closing.files.push_back(std::move(file));
    closing.handed_over.notify_one();
  } catch (const std::exception&) {
    // The file is closed here instead, and the write that replaced it has succeeded.
  }
}

}  // namespace zarr::core
