#include "dataset/store_commit.h"

#include "store/pending.h"

namespace zarr::core {

void commit_store(Hierarchy& hierarchy) {
  Store& store = hierarchy.store();
  store.require_writable("");
  if (const auto dataset = awaits_commit(store) ? dataset_with_open_steps(hierarchy) : std::nullopt)
    store.fail(Kind::invalid_argument, *dataset, "steps are open; commit them before the store");
  hierarchy.flush();
  if (!awaits_commit(store)) return move_into_place(store);
  const auto destination = open_destination(store, hierarchy.settings());
  if (!destination->enclosure()) return move_into_place(store);
  ConsolidatedMetadata above(*destination, hierarchy.settings(), hierarchy.claims());
  above.withhold({""}, Extent::all_below, [&] { move_into_place(store); });
  above.refresh();
  hierarchy.consolidated().look_around_again();
}

void commit_dataset(Dataset& dataset) {
  dataset.commit();
  if (dataset.group().path().empty() && awaits_commit(dataset.group().store()))
    commit_store(dataset.hierarchy());
}

void require_committed(Hierarchy& hierarchy) {
  if (awaits_commit(hierarchy.store()))
    hierarchy.store().fail(
        Kind::invalid_argument, "",
        "it was opened with the option all_or_nothing but not committed, so what was "
        "written is dropped; commit the store, or the dataset at its root, before the close");
}

}  // namespace zarr::core
