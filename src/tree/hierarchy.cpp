#include "tree/hierarchy.h"

#include "base/first_failure.h"

namespace zarr::core {

Catalog Hierarchy::catalog_for_listing() {
  if (store_->traits().can_list || !store_->traits().writable || settings_.consolidated == false)
    return catalog();
  consolidated_.refresh();
  return Catalog(*store_, read_consolidated(*store_));
}

void Hierarchy::flush() {
  FirstFailure failure;
  failure.attempt([&] { chunks_.settle(""); });
  failure.attempt([&] { claims_.run_deferred_commits(); });
  failure.attempt([&] { consolidated_.refresh(); });
  failure.attempt([&] { store_->flush(); });
  failure.rethrow();
}

}  // namespace zarr::core
