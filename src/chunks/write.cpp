// Sends a write on its way: to the background, to the write buffer, or to the store.
#include "base/scope_exit.h"
#include "chunks/internal/chunk_work.h"
#include "chunks/internal/state.h"

namespace zarr::core {
namespace {

// On this thread and its team.
void write_now(const ArraySnapshot& array, const Selection& selection, const Origin& origin,
               const WritePolicy& policy, WriteBuffer& write_buffer) {
  ChunkWork::in_team(array, policy.team, Direction::write, [&](Team& team) {
    const ChunkWork work(array, team);
    work.for_each_chunk(work.split(selection), policy.progress, [&](const Shape& index, Selection part) {
      const std::string key = array.key_of(index);
      const Patch patch = work.patch_of(index, std::move(part), origin);
      if (policy.is_exclusive && !patch.covers_all() && work.is_complete(patch)) {
        // No other writer can be appending to this edge chunk, so it is neither read nor locked.
        write_buffer.discard(work.store, key);
        work.replace_chunk(key, patch);
      } else if (policy.may_wait) {
        write_buffer.write(work, key, patch);
      } else {
        work.store_patch(key, patch);
      }
    });
  });
  if (policy.team == nullptr && policy.may_wait) write_buffer.store_full_chunks(array.store());
}

void write_whole_chunk(const ArraySnapshot& array, const Shape& index, const Bound<Origin>& values) {
  Team team = choose_team(array, {Direction::write});
  const ChunkWork work(array, team);
  Patch patch = work.patch_of(index, values.selection, values.memory);
  for (size_t axis = 0; axis < index.size(); ++axis) patch.selection.axes[axis].count = patch.extent[axis];
  work.replace_chunk(array.key_of(index), patch);
}

// A write with its own copy of the values, in the array's type and in C order.
class DetachedWrite {
 public:
  explicit DetachedWrite(const CheckedWrite& write)
      : array_(write.array()), query_(write.query()), is_exclusive_(write.policy().is_exclusive) {
    const DataType& type = array_.layout->metadata.type;
    const Bound<Origin>& values = write.values();
    const Shape shape = result_shape(query_, array_.layout->bounds());
    const StringKeeper keeper(text_);
    elements_ = Buffer(byte_count(shape, type.size));
    copy_in(elements_.data(), shape, type.size, values.layout,
            {values.memory.base, type.is_variable() ? &keeper : values.memory.converter});
    query_.strides.reset();
  }

  const ArraySnapshot& array() const { return array_; }

  void run(Team* team, WriteBuffer& write_buffer) const {
    const Layout& layout = *array_.layout;
    const Resolved resolved(query_, layout.bounds(), layout.metadata.type.size, elements_.size(),
                            Direction::write);
    write_now(array_, resolved.selection(), {elements_.data()}, {.is_exclusive = is_exclusive_, .team = team},
              write_buffer);
  }

 private:
  const ArraySnapshot array_;
  Query query_;
  const bool is_exclusive_;
  Buffer elements_;
  Arena text_;
};

size_t text_bytes(const Bound<Origin>& strings) {
  size_t bytes = 0;
  for (int64_t i = 0; i < strings.layout.count(); ++i)
    bytes += load<StringCell>(strings.memory.base + i * sizeof(StringCell)).size();
  return bytes;
}

}  // namespace

// Returns false, and does nothing, unless the background can take the write.
bool ChunkIO::queue_write(const CheckedWrite& write) {
  const ArraySnapshot& array = write.array();
  const Bound<Origin>& values = write.values();
  const DataType& type = array.layout->metadata.type;
  if (!state_->background.is_on() || write.policy().progress || !array.layout->runs_on_any_thread() ||
      values.layout.count() == 0)
    return false;
  const size_t bytes = checked_multiply<size_t>(values.layout.count(), type.size) +
                       (type.is_variable() ? text_bytes(values) : 0);
  if (!state_->background.can_take(bytes)) return false;
  state_->background.submit(bytes, [&] {
    const Split split = array.with_error_context([&] { return Split(array.layout->grid, values.selection); });
    const auto detached = std::make_shared<const DetachedWrite>(write);
    return BackgroundTask{
        .run = [detached, &buffer = state_->write_buffer](Team* team) { detached->run(team, buffer); },
        .array = &detached->array(),
        .chunk_key = split.size() == 1 ? array.key_of(split.index(0)) : ""};
  });
  return true;
}

void ChunkIO::write(const CheckedWrite& write) {
  const ArraySnapshot& array = write.array();
  const Bound<Origin>& values = write.values();
  const WritePolicy& policy = write.policy();
  WriteHistory& history = state_->history_of(array.path);
  const ScopeExit count([&] { history.count += policy.only_adds ? 0 : 1; });
  if (const auto& chunk = write.chunk()) {
    settle(array.key_of(*chunk));
    write_whole_chunk(array, *chunk, values);
    return state_->note_written(array, [&] { return array.layout->box_of_chunk(*chunk); });
  }
  if (array.open.may_wait && !settings_.cache_bytes && !gathers_writes())
    state_->cache.shrink_to(default_cache_bytes - WriteBuffer::default_capacity_bytes);
  if (!policy.may_wait) settle(array.path);
  if (policy.may_wait && !policy.is_exclusive && delays_writes()) history.shared_writes_may_wait = true;
  if (!policy.may_wait || !queue_write(write)) {
    state_->background.wait();
    write_now(array, values.selection, values.memory, policy, state_->write_buffer);
  }
  state_->note_written(array, [&] { return dense_box(values.selection); });
}

void ChunkIO::create_chunks(const ArraySnapshot& array, const Selection& selection, const Origin& origin,
                            const ChunkSet& wanted, Team& team, FunctionRef<void(const Shape&, bool)> done) {
  const ChunkWork work(array, team);
  work.for_each_chunk(work.split(selection), {}, [&](const Shape& index, Selection part) {
    if (!wanted.contains(index)) return;
    const std::string key = array.key_of(index);
    const Patch patch = work.patch_of(index, std::move(part), origin);
    Encoded encoded;
    const bool is_stored = store_.with_error_context(
        key, [&] { return work.chain.write(patch, nullptr, encoded, work.context); });
    if (is_stored) {
      std::optional<Waiting> waiting;
      if (may_wait_for_disk(store_, total_bytes(encoded.pieces))) waiting.emplace();
      store_.put(key, encoded.pieces);
    }
    done(index, is_stored);
  });
}

}  // namespace zarr::core
