#include "node/chunk_work.h"

#include <thread>

#include "base/key.h"

namespace zarr::core {
namespace {

constexpr size_t bytes_in_flight = size_t{256} << 20;

Team make_team(const Hierarchy& hierarchy, const Layout& layout) {
  const StoreTraits& traits = hierarchy.store().traits();
  if (!traits.any_thread || !layout.chain().runs_on_any_thread()) return Team(1);
  return Team(hierarchy.settings().threads,
              std::min(traits.requests_in_flight, bytes_in_flight / layout.largest_chunk_bytes));
}

}  // namespace

ChunkWork::ChunkWork(Array& worked_on, std::shared_ptr<const Layout> current)
    : array(worked_on),
      store(array.store()),
      layout(std::move(current)),
      chain(array.at([&]() -> const Chain& { return layout->chain(); })),
      key_style(array.key_style(*layout)),
      team(make_team(array.hierarchy(), *layout)),
      context{.team = team,
              .max_chunk_bytes = array.hierarchy().settings().max_chunk_bytes,
              // Without a fill value, other readers may take an absent chunk for anything.
              .store_fill_chunks = array.hierarchy().settings().store_fill_chunks || !layout->metadata.fill,
              .missing_chunks_fail = array.hierarchy().settings().missing_chunks_fail} {}

std::string ChunkWork::key_of(ShapeView index) const {
  return join_key(array.path(), print_chunk_key(index, key_style));
}

void ChunkWork::check_array_exists() const {
  if (store.traits().requests_in_flight > 0 || array.hierarchy().uses_consolidated()) return;
  if (!store.contains(array.document_key(*layout)))
    store.fail(Kind::not_found, array.path(), "the array no longer exists");
}

void ChunkWork::for_each(size_t count, const Progress& progress, FunctionRef<void(size_t)> task) {
  if (!progress) return team.for_each(count, task);
  const auto total = static_cast<int64_t>(count);
  const auto report = [&](int64_t done) { array.at([&] { progress(done, total); }); };
  const auto caller = std::this_thread::get_id();
  std::atomic<int64_t> finished{0};
  if (total > 0) report(0);
  team.for_each(count, [&](size_t number) {
    task(number);
    const int64_t done = ++finished;
    if (done < total && std::this_thread::get_id() == caller) report(done);
  });
  report(total);
}

}  // namespace zarr::core
