// An open store's consolidated metadata: the summary of all its nodes, which xarray reads.
#pragma once

#include <atomic>
#include <chrono>

#include "base/settings.h"
#include "tree/kept_consolidated.h"

namespace zarr::core {

// It may lack a new node, the last steps or a harmless attribute until the next refresh. Any change that
// would make it wrong goes through withhold() instead.
//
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
  // When for_reading() was read, unless that is null.
  std::optional<std::chrono::steady_clock::time_point> read_at();

  // Takes the nodes out of all consolidated metadata, also that above the store, or throws. Then runs
  // `change`, after which their chunks may mean something else. What was listed and is still there comes back
  // at once.
  void withhold(const std::vector<std::string>& paths, Extent extent, FunctionRef<void()> change);
  // For nodes that are about to be created, where some other program may have left an entry behind.
  // Returns whether one of them was listed, then or before this store deleted it.
  bool clear_place(const std::vector<std::string>& paths);
  // Stores the noted changes at once, if some copy lists this node.
  void refresh_if_listed(const std::string& path);
  // For a store that has moved, or is about to lose steps.
  void look_around_again() { kept(true); }

  void note_change(const std::string& path, Extent extent = Extent::node);
  // Stores the noted changes, where there is consolidated metadata. A commit must not fail because some
  // unrelated group needs locks that the store lacks, so it leaves that change to the next flush.
  enum class Scope { all, commit };
  void refresh(Scope scope = Scope::all);

  // Runs change(nodes), which stores the metadata of these nodes, and publishes the result: all of it or
  // nothing. Gives the root consolidated metadata if it has none.
  void publish(ChangedNodes nodes, const Amend& amend, const std::function<void(ChangedNodes&)>& change = {},
               const Claim* claim = nullptr);

  // What `commits` publishes is shown at once at its end. If it throws, that stays noted.
  void publish_together(FunctionRef<void()> commits);

  // As they are stored now, though without parsing what the last commit has stored. Null if there is no node.
  std::shared_ptr<const Json> read_attributes(const std::string& group);

 private:
  std::shared_ptr<const MetadataFiles> load();
  // With `look_again`, it asks anew what encloses the store.
  std::shared_ptr<KeptConsolidated> kept(bool look_again = false);
  bool withhold_in(const Reach& reach, const std::vector<std::string>& paths, Extent extent,
                   FunctionRef<void()> change);
  KeyLock lock_refreshes() const { return store_.lock("/consolidated"); }
  bool refresh_with(ChangedNodes changed, const Amend& amend, Scope scope, const Claim* claim = nullptr);
  bool has_only_lengths(const ChangedNodes& nodes);

  Store& store_;
  const Settings& settings_;
  const Claims& claims_;
  Mutex mutex_;
  std::shared_ptr<KeptConsolidated> kept_;                    // null until the first change
  std::optional<std::shared_ptr<const MetadataFiles>> read_;  // empty until it is looked for
  std::chrono::steady_clock::time_point read_at_;
  ChangedNodes changed_;
  std::atomic<int> holders_{0};      // the calls of publish_together() that are running
  std::set<std::string> withdrawn_;  // and not yet created again
};

}  // namespace zarr::core
