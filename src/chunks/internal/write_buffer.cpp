#include "chunks/internal/write_buffer.h"

#include "base/first_failure.h"
#include "base/scope_exit.h"
#include "store/claim.h"

namespace zarr::core {
namespace {

// So many bytes of full chunks keep all threads busy, and are still in the processor's cache.
constexpr size_t batch_bytes = size_t{4} << 20;
// Fewer are stored sooner by the commit than handed to another thread.
constexpr size_t least_aside_bytes = size_t{1} << 20;
// A chunk of this size has parts enough to share among threads, so it need not wait for others.
constexpr size_t large_chunk_bytes = size_t{1} << 20;

constexpr std::string_view buffered_lock = "/buffered";

KeyLock lock_chunk(const Store& store, const std::string& key) { return {store.hash_of(key), buffered_lock}; }

// Whether a full chunk gains by waiting for others. In a bucket each would wait for its own round trip.
bool is_better_batched(const ChunkWork& work, const Patch& patch) {
  if (!work.array.growing_axis) return false;
  if (work.store.traits().requests_in_flight > 0) return true;
  const Settings& settings = work.array.io->settings();
  return work.array.open.may_wait && settings.threads > 1 && settings.background_bytes == 0 &&
         Gathered::bytes_for(work, patch) < large_chunk_bytes;
}

}  // namespace

WriteBuffer::WriteBuffer(size_t asked_bytes)
    : takes_all_(asked_bytes > 0), capacity_bytes_(takes_all_ ? asked_bytes : default_capacity_bytes) {}

bool WriteBuffer::takes(const ChunkWork& work, const Patch& patch) const {
  // Any thread may come to store what is kept here.
  if (!work.chain.runs_on_any_thread()) return false;
  if (takes_all_) return true;
  if (work.layout.metadata.type.is_variable()) return false;
  // A filter's refusal must come from the write itself.
  if (!work.array.open.may_wait || work.chain.may_refuse_values() || !work.chain.stores_fill()) return false;
  // The background may be several commits behind, and each must store only its own steps.
  return work.array.io->settings().background_bytes > 0 ? work.may_grow_in_place(patch)
                                                        : work.is_in_open_steps(patch);
}

void WriteBuffer::write(const ChunkWork& work, const std::string& key, const Patch& patch) {
  if (!takes(work, patch)) return store_directly(work, key, patch);
  if (work.may_edit_in_place(patch)) return write_steps(work, key, patch);
  if (work.array.growing_axis && work.grows_in_place()) return store_directly(work, key, patch);
  gather(work, {key, patch.shape, patch.extent}, patch);
}

// A shard that grows in place is gathered by the steps of its inner chunks, since those are stored alone.
void WriteBuffer::write_steps(const ChunkWork& work, const std::string& key, const Patch& patch) {
  const size_t axis = *work.array.growing_axis;
  Shape shape = patch.shape;
  shape[axis] = work.chain.shard_chunk_shape()[axis];
  const Grid grid = Grid::regular(shape);
  const Split split(grid, patch.selection);
  const auto part_of = [&](size_t number) {
    return Patch{shape, grid.chunk_extent(split.index(number), patch.extent), split.part(number),
                 patch.origin};
  };
  if (split.size() > 1 && work.is_complete(part_of(0))) return store_directly(work, key, patch);
  for (size_t number = 0; number < split.size(); ++number)
    gather(work, {key, patch.shape, patch.extent, patch.first_open, split.index(number)[axis] * shape[axis]},
           part_of(number));
}

void WriteBuffer::gather(const ChunkWork& work, const Gathered::Place& place, const Patch& patch) {
  while (!gather_if_it_fits(work, place, patch)) {
    // With our own key's lock, two threads could wait for each other here.
    if (const auto slot = oldest()) {
      const KeyLock lock = lock_chunk(work.store, slot->key);
      store_and_remove(slot->name, work.team);
    }
  }
}

bool WriteBuffer::gather_if_it_fits(const ChunkWork& work, const Gathered::Place& place, const Patch& patch) {
  const KeyLock lock = lock_chunk(work.store, place.key);
  const std::string name = place.name();
  auto chunk = find(name, true);
  if (chunk && !chunk->belongs_to(work)) {
    remove(name);
    chunk = nullptr;
  }
  const size_t bytes = Gathered::bytes_for(work, patch);
  const bool is_batched = !work.layout.metadata.type.is_variable() && is_better_batched(work, patch);
  const auto store_now = [&] {
    work.store_patch(place.key, Gathered::in_stored_chunk(work.array, place, patch));
    remove(name);
    return true;
  };
  const bool replaces_all = patch.covers_all() || (!chunk && work.is_complete(patch));
  if (bytes > capacity_bytes_ || (replaces_all && !is_batched)) return store_now();
  if (!chunk) {
    chunk = std::make_shared<Gathered>(work.array, place, patch);
    if (!insert_if_it_fits({name, place.key, chunk, bytes})) return replaces_all && store_now();
  }
  chunk->add(work, place, patch);
  if (!chunk->is_full()) return true;
  if (is_batched) {
    mark_full(name);
  } else {
    store_and_remove(name, work.team);
  }
  return true;
}

void WriteBuffer::store_directly(const ChunkWork& work, const std::string& key, const Patch& patch) {
  if (slots_.get().used_bytes == 0 && !work.may_grow_in_place(patch)) return work.store_patch(key, patch);
  const KeyLock lock = lock_chunk(work.store, key);
  for (const Slot& earlier : slots_within(key)) store_and_remove(earlier.name, work.team);
  work.store_patch(key, patch);
}

void WriteBuffer::read(const ChunkWork& work, const std::string& key, const Patch& part, const Target& target,
                       FunctionRef<void()> read_stored) {
  // Another thread may be changing the inner chunk of an open step where it lies.
  const bool may_be_changing = work.grows_in_place() && work.reaches_open_steps(part);
  if (!may_be_changing && slots_within(key).empty()) return read_stored();
  std::optional<KeyLock> lock(std::in_place, work.store.hash_of(key), buffered_lock);
  for (const Slot& slot : slots_within(key)) {
    if (!slot.chunk->belongs_to(work)) continue;
    if (slot.name == key && !slot.chunk->holds_strings())
      return slot.chunk->read(work, part.selection, target);
    if (slot.name == key || part.selection.pointwise || slot.chunk->has_steps_of(part.selection))
      store_and_remove(slot.name, work.team);
  }
  if (!may_be_changing) lock.reset();
  read_stored();
}

std::vector<WriteBuffer::Slot> WriteBuffer::full_slots() {
  std::vector<Slot> slots = slots_within("");
  std::erase_if(slots, [](const Slot& slot) { return !slot.is_full; });
  return slots;
}

void WriteBuffer::store_full_chunks(const Store& store) {
  Slots& all = slots_.get();
  const bool is_slow = store.traits().requests_in_flight > 0;
  if (all.full_bytes >= std::min(is_slow ? SIZE_MAX : batch_bytes, capacity_bytes_ / 4 * 3))
    return store_all(store, full_slots());
  if (!store.traits().is_folder || all.full_bytes < least_aside_bytes || all.is_storing_aside.exchange(true))
    return;
  try {
    aside_.submit(0, [&] { return BackgroundTask{.run = [this, &store](Team*) { store_aside(store); }}; });
  } catch (...) {
    all.is_storing_aside = false;
    throw;
  }
}

void WriteBuffer::store_aside(const Store& store) {
  Slots& all = slots_.get();
  const ScopeExit end([&] { all.is_storing_aside = false; });
  try {
    while (all.full_bytes > 0 && all.storing_callers == 0) store_all(store, full_slots(), true);
  } catch (const std::exception&) {
    return;  // The chunk stays, so the commit tries again, and reports a failure.
  }
}

void WriteBuffer::wait() noexcept {
  try {
    if (slots_.find() != nullptr) aside_.wait();
  } catch (const std::exception&) {
    return;  // Its tasks do not fail.
  }
}

void WriteBuffer::flush(const Store& store, std::string_view folder) {
  store_all(store, slots_within(folder));
}

void WriteBuffer::store_all(const Store& store, std::vector<Slot> slots, bool is_aside) {
  if (slots.empty()) return;
  std::atomic<int>& callers = slots_.get().storing_callers;
  callers += is_aside ? 0 : 1;
  const ScopeExit end([&] { callers -= is_aside ? 0 : 1; });
  const auto largest = std::max_element(slots.begin(), slots.end(),
                                        [](const Slot& a, const Slot& b) { return a.bytes < b.bytes; });
  const ArraySnapshot& array = largest->chunk->array();
  // The caller is still at work on one of the cores.
  Team team = choose_team(
      array, {Direction::write, std::max<size_t>(array.io->settings().threads - (is_aside ? 1 : 0), 1)});
  for (Slot& slot : slots) slot.chunk.reset();  // so that each is freed as soon as it is stored
  FirstFailure failure;
  // One chunk's failure must not cost the others. But where a server is gone each would wait out its retries.
  const size_t patience = store.traits().requests_in_flight > 0 ? 8 : slots.size();
  std::atomic<size_t> failed_in_a_row{0};
  team.for_each(slots.size(), [&](size_t i) {
    if (failed_in_a_row >= patience || (is_aside && callers > 0)) return;
    failure.attempt([&] {
      const KeyLock lock = lock_chunk(store, slots[i].key);
      try {
        store_and_remove(slots[i].name, team);
        failed_in_a_row = 0;
      } catch (const Error& error) {
        if (error.kind() == Kind::io) ++failed_in_a_row;
        throw;
      }
    });
  });
  failure.rethrow();
}

void WriteBuffer::discard(const Store& store, std::string_view folder) {
  for (const Slot& slot : slots_within(folder)) {
    const KeyLock lock = lock_chunk(store, slot.key);
    remove(slot.name);
  }
}

void WriteBuffer::store_and_remove(const std::string& name, Team& team) {
  const auto chunk = find(name);
  try {
    if (chunk) chunk->store(team);
  } catch (const ArrayGone&) {
    remove(name);
    throw;
  } catch (const Error&) {
    if (const auto& claim = chunk->array().open.claim; claim && claim->is_lost()) remove(name);
    throw;
  }
  remove(name);
}

std::shared_ptr<Gathered> WriteBuffer::find(const std::string& name, bool renew) {
  Slots& slots = slots_.get();
  const std::lock_guard lock(slots.mutex);
  const auto found = slots.by_name.find(name);
  if (found == slots.by_name.end()) return nullptr;
  if (renew) slots.by_age.splice(slots.by_age.end(), slots.by_age, found->second);
  return found->second->chunk;
}

bool WriteBuffer::insert_if_it_fits(Slot slot) {
  std::list<Slot> added;
  added.push_back(std::move(slot));
  Slots& slots = slots_.get();
  const std::lock_guard lock(slots.mutex);
  if (slots.used_bytes + added.front().bytes > capacity_bytes_) return false;
  slots.by_name.emplace(added.front().name, added.begin());
  slots.used_bytes += added.front().bytes;
  slots.by_age.splice(slots.by_age.end(), added);
  return true;
}

void WriteBuffer::mark_full(const std::string& name) {
  Slots& slots = slots_.get();
  const std::lock_guard lock(slots.mutex);
  const auto slot = slots.by_name.at(name);
  if (!std::exchange(slot->is_full, true)) slots.full_bytes += slot->bytes;
  // It has nothing more to wait for, so it is the first to make room.
  slots.by_age.splice(slots.by_age.begin(), slots.by_age, slot);
}

void WriteBuffer::remove(const std::string& name) {
  std::list<Slot> removed;  // freed after the lock
  Slots& slots = slots_.get();
  const std::lock_guard lock(slots.mutex);
  const auto found = slots.by_name.find(name);
  if (found == slots.by_name.end()) return;
  slots.used_bytes -= found->second->bytes;
  if (found->second->is_full) slots.full_bytes -= found->second->bytes;
  removed.splice(removed.end(), slots.by_age, found->second);
  slots.by_name.erase(found);
}

std::optional<WriteBuffer::Slot> WriteBuffer::oldest() {
  Slots& slots = slots_.get();
  const std::lock_guard lock(slots.mutex);
  return slots.by_age.empty() ? std::nullopt : std::optional(slots.by_age.front());
}

std::vector<WriteBuffer::Slot> WriteBuffer::slots_within(std::string_view folder) {
  std::vector<Slot> found;
  Slots* const slots = slots_.find();
  if (slots == nullptr || slots->used_bytes == 0) return found;
  const std::lock_guard lock(slots->mutex);
  for (auto at = slots->by_name.lower_bound(folder);
       at != slots->by_name.end() && at->first.starts_with(folder); ++at) {
    if (is_within(at->first, folder)) found.push_back(*at->second);
  }
  return found;
}

}  // namespace zarr::core
