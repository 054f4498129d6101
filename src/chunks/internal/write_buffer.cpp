#include "chunks/internal/write_buffer.h"

#include "base/first_failure.h"
#include "chunks/internal/chunk_work.h"
#include "index/coverage.h"

namespace zarr::core {
namespace {

KeyLock lock_chunk(const Store& store, const std::string& key) { return store.lock(key + "//buffered"); }

}  // namespace

// One chunk. Invariant: `elements_` holds the latest value of each element that `written_` marks.
class WriteBuffer::Gathered {
 public:
  Gathered(ArraySnapshot array, const Patch& first)
      : array_(std::move(array)),
        element_bytes_(array_.layout->metadata.type.size),
        shape_(first.shape),
        extent_(first.extent),
        elements_(byte_count(shape_, element_bytes_)),
        written_(shape_) {}

  static size_t bytes_for(const ChunkWork& work, const Patch& patch) {
    constexpr size_t overhead = 1024;
    return byte_count(patch.shape, work.layout.metadata.type.size) + Coverage::bytes_for(patch.shape) +
           overhead;
  }

  const ArraySnapshot& array() const { return array_; }

  // False if another process has replaced the array.
  bool belongs_to(const ChunkWork& work) const {
    return array_.layout->fingerprint == work.layout.fingerprint;
  }

  void add(const ChunkWork& work, const Patch& patch) {
    copy_in(elements_.data(), shape_, element_bytes_, patch.selection, patch.origin);
    written_.add(patch.selection);
    for (size_t axis = 0; axis < extent_.size(); ++axis)
      extent_[axis] = std::max(extent_[axis], patch.extent[axis]);
    if (work.array.guard == Guard::required) array_.guard = Guard::required;
  }

  bool is_full() const { return written_.count() == element_count(array_.final_extent(shape_, extent_)); }

  void read(const ChunkWork& work, const std::string& key, const Selection& selection, const Target& target) {
    bool has_gaps = false;
    written_.visit_gaps(selection, [&](int64_t, int64_t) { has_gaps = true; });
    if (has_gaps) {
      const auto stored = work.store.open(key, work.chain.first_read(shape_, false));
      fill_gaps(work, bounding_box(selection, shape_, element_bytes_), stored.get());
    }
    copy_out(elements_.data(), shape_, element_bytes_, selection, target);
  }

  void store(const std::string& key, Team& team) {
    if (written_.count() == 0) return;
    const ChunkWork work(array_, team);
    const Patch patch{shape_, extent_, written_.box(element_bytes_), {elements_.data()}};
    if (patch.selection.count() == written_.count()) return work.store_patch(key, patch);
    work.update_chunk(key, patch, [&](Value* old) {
      fill_gaps(work, patch.selection, old);
      return true;
    });
  }

 private:
  // Gives the unwritten elements of a box the values that are stored.
  void fill_gaps(const ChunkWork& work, const Selection& box, Value* stored) {
    const Buffer old(elements_.size());
    Context context = work.context;
    context.missing_chunks_fail = false;
    if (stored != nullptr) {
      work.chain.read(*stored, shape_, box, {old.data()}, context);
    } else {
      work.chain.read_absent(box, {old.data()}, context);
    }
    written_.visit_gaps(box, [&](int64_t first, int64_t count) {
      copy_bytes(old.span().subspan(first * element_bytes_, count * element_bytes_),
                 elements_.data() + first * element_bytes_);
    });
  }

  ArraySnapshot array_;
  const size_t element_bytes_;
  const Shape shape_;
  Shape extent_;
  Buffer elements_;
  Coverage written_;
};

void WriteBuffer::write(const ChunkWork& work, const std::string& key, const Patch& patch) {
  // Strings have no bound on their size, and any thread may come to store what is kept here.
  if (Gathered::bytes_for(work, patch) > capacity_bytes_ || work.layout.metadata.type.is_variable() ||
      !work.chain.runs_on_any_thread())
    return work.store_patch(key, patch);
  while (!write_if_it_fits(work, key, patch)) {
    // With our own key's lock, two threads could wait for each other here.
    if (const auto oldest = oldest_key()) {
      const KeyLock lock = lock_chunk(work.store, *oldest);
      store_and_remove(*oldest, work.team);
    }
  }
}

bool WriteBuffer::write_if_it_fits(const ChunkWork& work, const std::string& key, const Patch& patch) {
  const KeyLock lock = lock_chunk(work.store, key);
  auto chunk = find(key, true);
  if (chunk && !chunk->belongs_to(work)) {
    remove(key);
    chunk = nullptr;
  }
  if (patch.covers_all() || (!chunk && work.is_complete(patch))) {
    // The commit sends a step's chunks all at once, where each would now wait for its own round trip.
    if (!chunk && work.array.growing_axis && work.store.traits().requests_in_flight > 0) {
      chunk = std::make_shared<Gathered>(work.array, patch);
      if (insert_if_it_fits({key, chunk, Gathered::bytes_for(work, patch)})) {
        chunk->add(work, patch);
        return true;
      }
      chunk.reset();
    }
    work.store_patch(key, patch);
    remove(key);
    return true;
  }
  if (!chunk) {
    chunk = std::make_shared<Gathered>(work.array, patch);
    if (!insert_if_it_fits({key, chunk, Gathered::bytes_for(work, patch)})) return false;
  }
  chunk->add(work, patch);
  if (chunk->is_full()) store_and_remove(key, work.team);
  return true;
}

bool WriteBuffer::read(const ChunkWork& work, const std::string& key, const Selection& selection,
                       const Target& target) {
  if (capacity_bytes_ == 0 || !find(key)) return false;
  const KeyLock lock = lock_chunk(work.store, key);
  const auto chunk = find(key);
  if (!chunk || !chunk->belongs_to(work)) return false;
  chunk->read(work, key, selection, target);
  return true;
}

void WriteBuffer::flush(const Store& store, std::string_view folder) {
  std::vector<Slot> slots = slots_within(folder);
  if (slots.empty()) return;
  const auto largest = std::max_element(slots.begin(), slots.end(),
                                        [](const Slot& a, const Slot& b) { return a.bytes < b.bytes; });
  Team team = choose_team(largest->chunk->array(), {Direction::write});
  for (Slot& slot : slots) slot.chunk.reset();  // so that each is freed as soon as it is stored
  FirstFailure failure;
  // One chunk's failure must not cost the others. But where a server is gone each would wait out its retries.
  const size_t patience = store.traits().requests_in_flight > 0 ? 8 : slots.size();
  std::atomic<size_t> failed_in_a_row{0};
  team.for_each(slots.size(), [&](size_t i) {
    if (failed_in_a_row >= patience) return;
    failure.attempt([&] {
      const KeyLock lock = lock_chunk(store, slots[i].key);
      try {
        store_and_remove(slots[i].key, team);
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
    remove(slot.key);
  }
}

void WriteBuffer::store_and_remove(const std::string& key, Team& team) {
  if (const auto chunk = find(key)) chunk->store(key, team);
  remove(key);
}

std::shared_ptr<WriteBuffer::Gathered> WriteBuffer::find(const std::string& key, bool renew) {
  Slots& slots = slots_.get();
  const std::lock_guard lock(slots.mutex);
  const auto found = slots.by_key.find(key);
  if (found == slots.by_key.end()) return nullptr;
  if (renew) slots.by_age.splice(slots.by_age.end(), slots.by_age, found->second);
  return found->second->chunk;
}

bool WriteBuffer::insert_if_it_fits(Slot slot) {
  std::list<Slot> added{std::move(slot)};
  Slots& slots = slots_.get();
  const std::lock_guard lock(slots.mutex);
  if (slots.used_bytes + added.front().bytes > capacity_bytes_) return false;
  slots.by_key.emplace(added.front().key, added.begin());
  slots.used_bytes += added.front().bytes;
  slots.by_age.splice(slots.by_age.end(), added);
  return true;
}

void WriteBuffer::remove(const std::string& key) {
  std::list<Slot> removed;  // freed after the lock
  Slots& slots = slots_.get();
  const std::lock_guard lock(slots.mutex);
  const auto found = slots.by_key.find(key);
  if (found == slots.by_key.end()) return;
  slots.used_bytes -= found->second->bytes;
  removed.splice(removed.end(), slots.by_age, found->second);
  slots.by_key.erase(found);
}

std::optional<std::string> WriteBuffer::oldest_key() {
  Slots& slots = slots_.get();
  const std::lock_guard lock(slots.mutex);
  return slots.by_age.empty() ? std::nullopt : std::optional(slots.by_age.front().key);
}

std::vector<WriteBuffer::Slot> WriteBuffer::slots_within(std::string_view folder) {
  std::vector<Slot> found;
  if (capacity_bytes_ == 0) return found;
  Slots& slots = slots_.get();
  const std::lock_guard lock(slots.mutex);
  for (auto at = slots.by_key.lower_bound(folder); at != slots.by_key.end() && at->first.starts_with(folder);
       ++at) {
    if (is_within(at->first, folder)) found.push_back(*at->second);
  }
  return found;
}

}  // namespace zarr::core
