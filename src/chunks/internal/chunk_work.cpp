#include "chunks/internal/chunk_work.h"

namespace zarr::core {

ChunkWork::ChunkWork(const ArraySnapshot& worked_on, Team& threads, bool absent_is_fill)
    : array(worked_on),
      store(array.store()),
      layout(*array.layout),
      chain(array.chain()),
      team(threads),
      context{.team = team,
              .max_chunk_bytes = array.io->settings().max_chunk_bytes,
              // Without a fill value, other readers may take an absent chunk for anything.
              .store_fill_chunks = array.io->settings().store_fill_chunks || !layout.metadata.fill,
              .missing_chunks_fail = array.io->settings().missing_chunks_fail && !absent_is_fill} {}

void ChunkWork::in_team(const ArraySnapshot& array, Team* team, Direction direction,
                        FunctionRef<void(Team&)> body) {
  if (team != nullptr) return body(*team);
  Team own = choose_team(array, {direction});
  body(own);
}

Split ChunkWork::split(const Selection& selection) const {
  return array.with_error_context([&] { return Split(layout.grid, selection); });
}

void ChunkWork::for_each_chunk(const Split& split, const Progress& progress,
                               FunctionRef<void(const Shape&, Selection)> task) const {
  const auto run = [&](size_t number) { task(split.index(number), split.part(number)); };
  if (!progress) {
    const bool size_tells_time = !array.io->settings().fsync && !layout.metadata.type.is_variable();
    return team.for_each(split.size(), size_tells_time ? layout.largest_chunk_bytes : SIZE_MAX, run);
  }
  Meter meter([&](int64_t done, int64_t total) { array.with_error_context([&] { progress(done, total); }); },
              split.size());
  meter.add(0);
  team.for_each(split.size(), [&](size_t number) {
    run(number);
    meter.add(1);
  });
  meter.finish();
}

std::unique_ptr<Value> ChunkWork::open(const std::string& key, const Shape& shape, bool wants_all,
                                       size_t fetched_bytes) const {
  FirstRead first = chain.first_read(shape, wants_all);
  if (first.part == FirstRead::Part::whole && fetched_bytes > 0) first.bytes = fetched_bytes;
  return store.open(key, first);
}

Patch ChunkWork::patch_of(const Shape& index, Selection part, const Origin& origin) const {
  Patch patch{layout.grid.chunk_shape(index), layout.grid.chunk_extent(index, layout.metadata.shape),
              std::move(part), origin};
  if (const auto axis = array.growing_axis; axis && array.open.first != INT64_MAX)
    patch.first_open = array.open.first - layout.grid.axis(*axis).start(index[*axis]);
  return patch;
}

// Empty unless steps are open.
std::optional<int64_t> ChunkWork::first_step_of(const Patch& patch) const {
  if (!patch.first_open || patch.selection.count() == 0) return std::nullopt;
  const Axis& steps = patch.selection.axes[*array.growing_axis];
  int64_t first = steps.position(0);
  for (int64_t i = 1; patch.selection.pointwise && i < steps.count; ++i)
    first = std::min(first, steps.position(i));
  return first;
}

bool ChunkWork::is_in_open_steps(const Patch& patch) const {
  const auto first = first_step_of(patch);
  return first && *first >= *patch.first_open;
}

bool ChunkWork::may_grow_in_place(const Patch& patch) const {
  const auto first = grows_in_place() ? first_step_of(patch) : std::nullopt;
  return first && *first - *first % chain.shard_chunk_shape()[*array.growing_axis] >= *patch.first_open;
}

// Whether the patch is all that the open steps put into its shard.
bool ChunkWork::fills_open_steps(const Patch& patch) const {
  if (array.open.first_may_be_stale) return false;
  const size_t axis = *array.growing_axis;
  Shape open = patch.extent;
  open[axis] -= std::max<int64_t>(*patch.first_open, 0);
  Selection selection = patch.selection;
  selection.axes[axis].first -= patch.extent[axis] - open[axis];
  return open[axis] <= 0 || selection.covers(open);
}

void ChunkWork::store_patch(const std::string& key, const Patch& patch) const {
  if (patch.covers_all()) return replace_chunk(key, patch);
  // Even past the array's edge another writer may have elements, since it may be appending.
  try {
    update_chunk(key, patch, [](Value*) { return true; });
  } catch (const Error& error) {
    // Writing a whole array must not need locks.
    if (error.kind() != Kind::unsupported || !is_complete(patch)) throw;
    replace_chunk(key, patch);
  }
}

// Stores a large shard while it is encoded. Returns false if it must be put whole.
bool ChunkWork::replace_in_parts(const std::string& key, const Patch& patch) const {
  constexpr size_t least_bytes = 8 << 20;
  if (!chain.is_bare_shard() || array.open.claim ||
      byte_count(patch.extent, layout.metadata.type.size) < least_bytes)
    return false;
  const auto draft = store.draft_of(key);
  if (!draft) return false;
  array.check_current(ArrayWatch::Occasion::chunk);
  try {
    const auto sink = [&](uint64_t offset, Pieces pieces) { draft->write(offset, pieces); };
    const bool has_values =
        store.with_error_context(key, [&] { return chain.write_in_parts(patch, sink, context); });
    array.check_current(ArrayWatch::Occasion::chunk);
    if (has_values) {
      store.put_draft(key, *draft);
    } else {
      store.erase(key);
    }
    return true;
  } catch (const Error& error) {
    // A put knows how to make room, and what to do if another process has taken the draft for a leftover.
    if (error.kind() != Kind::io) throw;
    return false;
  }
}

void ChunkWork::replace_chunk(const std::string& key, const Patch& patch) const {
  if (replace_in_parts(key, patch)) return;
  Encoded encoded;
  const bool has_values =
      store.with_error_context(key, [&] { return chain.write(patch, nullptr, encoded, context); });
  array.check_current(ArrayWatch::Occasion::chunk);
  if (has_values) {
    store.put(key, encoded.pieces, array.open.claim.get());
  } else {
    store.erase(key, array.open.claim.get());
  }
}

void ChunkWork::update_chunk(const std::string& key, const Patch& patch,
                             FunctionRef<bool(Value*)> prepare) const {
  std::optional<Encoded> encoded;
  std::optional<ShardEdits> edits;
  std::optional<ShardEdits> copy_edits;
  const bool is_growing = may_grow_in_place(patch);
  const bool is_revising = !is_growing && may_edit_in_place(patch);
  Context in_place = context;
  Context anew = context;
  if (is_revising)
    std::tie(in_place.old_bytes, anew.old_bytes) = std::pair(OldBytes::kept, OldBytes::dropped);
  const auto may_replace = [&] {
    if (is_revising || !array.open.first_may_be_stale) return true;
    Patch now = patch;
    *now.first_open += array.read_stored_length() - array.open.first;
    return may_grow_in_place(now);
  };
  const auto apply = [&](Value* old) -> Change {
    if (!prepare(old)) return {};
    if ((is_growing || is_revising) && old != nullptr && old->is_editable() &&
        chain.write_in_place(patch, *old, may_replace, edits.emplace(), in_place)) {
      if (edits->edits.empty() && !edits->new_size) return {};
      return {.action = Change::Action::edit, .edits = edits->edits, .new_size = edits->new_size};
    }
    if (old != nullptr && old->is_editable() &&
        chain.write_over_copy(patch, *old, copy_edits.emplace(), anew))
      return {
          .action = Change::Action::put_edited, .edits = copy_edits->edits, .new_size = copy_edits->new_size};
    if (!chain.write(patch, old, encoded.emplace(), anew)) {
      if (old == nullptr || store.guards_erase()) return {Change::Action::erase};
      // An unguarded deletion could take another writer's elements with it.
      Context keep_fill = context;
      keep_fill.store_fill_chunks = true;
      chain.write(patch, old, encoded.emplace(), keep_fill);
    }
    return {Change::Action::put, encoded->pieces};
  };
  const Guard guard = is_growing ? Guard::if_available : array.guard;
  array.check_current(ArrayWatch::Occasion::chunk);
  store.update(key, apply, guard, array.open.claim.get());
  // That spares the commit a look at the shard.
  if (is_growing && array.open.may_wait && !array.io->settings().fsync && edits && edits->stores_all &&
      !encoded && !copy_edits && fills_open_steps(patch)) {
    const Axis& steps = patch.selection.axes[*array.growing_axis];
    array.io->note_whole_steps(key, {steps.position(0), steps.count});
  }
}

}  // namespace zarr::core
