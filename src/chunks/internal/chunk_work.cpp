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

Patch ChunkWork::patch_of(const Shape& index, Selection part, const Origin& origin) const {
  return {layout.grid.chunk_shape(index), layout.grid.chunk_extent(index, layout.metadata.shape),
          std::move(part), origin};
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

void ChunkWork::replace_chunk(const std::string& key, const Patch& patch) const {
  Encoded encoded;
  if (store.with_error_context(key, [&] { return chain.write(patch, nullptr, encoded, context); })) {
    store.put(key, encoded.pieces);
  } else {
    store.erase(key);
  }
}

void ChunkWork::update_chunk(const std::string& key, const Patch& patch,
                             FunctionRef<bool(Value*)> prepare) const {
  std::optional<Encoded> encoded;
  const auto apply = [&](Value* old) -> Change {
    if (!prepare(old)) return {};
    if (!chain.write(patch, old, encoded.emplace(), context)) {
      if (old == nullptr || store.guards_erase()) return {Change::Action::erase};
      // An unguarded deletion could take another writer's elements with it.
      Context keep_fill = context;
      keep_fill.store_fill_chunks = true;
      chain.write(patch, old, encoded.emplace(), keep_fill);
    }
    return {Change::Action::put, encoded->pieces};
  };
  store.update(key, apply, array.guard);
}

}  // namespace zarr::core
