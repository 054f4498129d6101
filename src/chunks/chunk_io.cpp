// Stored bytes, and what waits. read.cpp, write.cpp, owned_boxes.cpp and open_chunk.cpp have the rest.
#include "base/first_failure.h"
#include "chunks/internal/state.h"

namespace zarr::core {

ChunkIO::ChunkIO(Store& store, const Settings& settings)
    : store_(store), settings_(settings), state_(std::make_unique<State>(store, settings)) {}

ChunkIO::~ChunkIO() {
  state_->read_ahead.stop();
  state_->write_buffer.wait();
}

bool ChunkIO::delays_writes() const { return gathers_writes() || state_->background.is_on(); }

bool ChunkIO::with_stored(const std::string& key, FirstRead first, FunctionRef<void(Value&)> body) {
  settle(key);
  bool is_stored = false;
  store_.retry_if_replaced(key, [&] {
    const auto value = store_.open(key, first);
    is_stored = value != nullptr;
    if (is_stored) body(*value);
  });
  return is_stored;
}

std::optional<int64_t> ChunkIO::stored_bytes(const ArraySnapshot& array, ShapeView index) {
  std::optional<int64_t> bytes;
  with_stored(array.key_of(index), size_only, [&](Value& value) { bytes = value.size(); });
  return bytes;
}

void ChunkIO::put_stored(const ArraySnapshot& array, ShapeView index, Bytes encoded) {
  const std::string key = array.key_of(index);
  WriteHistory& history = state_->history_of(array.path);
  settle(key);
  store_.put(key, Pieces(&encoded, 1), array.open.claim.get());
  ++history.count;
  state_->note_written(array, [&] { return array.layout->box_of_chunk(index); });
}

void ChunkIO::settle(std::string_view prefix) {
  FirstFailure failure;
  failure.attempt([&] { state_->background.wait(); });
  failure.attempt([&] { state_->write_buffer.flush(store_, prefix); });
  failure.rethrow();
}

void ChunkIO::settle_visible(std::string_view prefix) {
  if (gathers_writes()) return settle(prefix);
  state_->background.wait();
}

void ChunkIO::settle_with_others(std::string_view prefix) {
  if (delays_writes()) refresh(prefix);
  settle(prefix);
}

void ChunkIO::discard(const std::string& prefix, FunctionRef<void()> erase) {
  state_->background.wait();
  state_->write_buffer.wait();
  // On NFS an open file keeps its folder from going. The store may refuse, and then waiting writes must stay.
  state_->read_ahead.pause_for(erase);
  state_->write_buffer.discard(store_, prefix);
  if (!gathers_writes()) return;
  // Another thread may have stored one of them meanwhile, to make room for its own.
  if (store_.traits().can_list && !store_.list(prefix).empty()) store_.erase_folder(prefix);
}

void ChunkIO::refresh(std::string_view prefix) {
  state_->read_ahead.forget(prefix);
  state_->cache.forget_names(prefix_of(prefix));
}

ChunkIO::Ticket ChunkIO::run_commit(const void* committer, size_t held_bytes, std::function<void()> commit) {
  if (!state_->background.is_on()) {
    commit();
    return 0;
  }
  return state_->background.submit(held_bytes, [&] {
    // With a write buffer it is the commit that stores chunks, so it must not wait for later writes.
    return BackgroundTask{.run = [commit = std::move(commit)](Team*) { commit(); },
                          .committer = gathers_writes() ? nullptr : committer};
  });
}

bool ChunkIO::has_run(Ticket commit) { return state_->background.has_finished(commit); }

void ChunkIO::wait_for_commits() { state_->background.wait(); }

void ChunkIO::check_for_failure() { state_->background.check(); }

void ChunkIO::note_whole_steps(const std::string& key, Range steps) {
  const std::lock_guard lock(state_->mutex);
  state_->whole_steps.insert_or_assign(key, std::pair(store_.stamp(key), steps));
}

bool ChunkIO::has_whole_steps(const std::string& key, Range steps) {
  const std::lock_guard lock(state_->mutex);
  const auto noted = state_->whole_steps.extract(key);
  if (!noted) return false;
  const auto& [stamp, whole] = noted.mapped();
  return stamp.holds() && whole.start == steps.start && whole.count == steps.count;
}

uint64_t ChunkIO::write_count(const std::string& path) { return state_->history_of(path).count; }

std::vector<Box> ChunkIO::written_boxes(const std::string& path) {
  const std::lock_guard lock(state_->mutex);
  return state_->histories[path].boxes;
}

void ChunkIO::forget_written_boxes(const std::string& path) {
  const std::lock_guard lock(state_->mutex);
  if (const auto found = state_->histories.find(path); found != state_->histories.end())
    found->second.boxes.clear();
}

}  // namespace zarr::core
