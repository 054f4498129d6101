// An open store's consolidated metadata: the summary of all its nodes, which xarray reads.
#pragma once

#include "base/settings.h"
#include "tree/kept_consolidated.h"

namespace zarr::core {

// Invariant: a change that was noted stays noted until a refresh has stored it.
class ConsolidatedMetadata {
 public:
  // The arguments must outlive it.
  ConsolidatedMetadata(Store& store, const Settings& settings, const Claims& claims)
      : store_(store), settings_(settings), claims_(claims) {}

  // What nodes are found in. Null if their own metadata files are to be read.
  std::shared_ptr<const MetadataFiles> for_reading();
  // Has for_reading() ask the store again.
  void forget();

  void note_change(const std::string& path, Extent extent = Extent::node);
  // Stores the noted changes, where there is consolidated metadata. A commit must not fail because some
  // unrelated group needs locks that the store lacks, so it leaves that change to the next flush.
  enum class Scope { all, commit };
  void refresh(Scope scope = Scope::all);

  // Runs change(nodes), which stores the metadata of these nodes, and publishes the result: all of it or
  // nothing. Gives the root consolidated metadata if it has none.
  void publish(ChangedNodes nodes, const Amend& amend, const std::function<void(ChangedNodes&)>& change = {},
               const Claim* claim = nullptr);

  // As they are stored now, though without parsing what the last commit has stored. Null if there is no node.
  std::shared_ptr<const Json> read_attributes(const std::string& group);

 private:
  std::shared_ptr<const MetadataFiles> load();
  KeyLock lock_refreshes() const { return store_.lock("/consolidated"); }
  bool refresh_with(ChangedNodes changed, const Amend& amend, Scope scope, const Claim* claim = nullptr);
  bool has_only_lengths(const ChangedNodes& nodes);

  Store& store_;
  const Settings& settings_;
  const Claims& claims_;
  KeptConsolidated kept_{store_};
  Mutex mutex_;
  std::optional<std::shared_ptr<const MetadataFiles>> read_;  // empty until it is looked for
  ChangedNodes changed_;
};

}  // namespace zarr::core
