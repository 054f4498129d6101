// The place that a copy goes to.
//
// Chunks are stored first, in their places or, to replace a node, in the journal's folder. The metadata files
// follow once all are there, the top one last, and then the journal goes.
#pragma once

#include <chrono>
#include <set>

#include "copy/journal.h"
#include "copy/nodes.h"

namespace zarr::core {

// Where temporary arrays go.
struct Scratch {
  std::shared_ptr<Hierarchy> hierarchy;
  std::string folder;
};

// For a copy that changes the node at the target's path. Null if there is none, or only what a copy that
// creates it has left unfinished. Changes nothing.
std::shared_ptr<Hierarchy> open_existing_target(const CopyRequest& request);
// The ordinary copy that creates the node instead.
CopyRequest creating_request(CopyRequest request);

class CopyTarget {
 public:
  // Looks at the place, and changes nothing. Throws if the copy may not go there.
  explicit CopyTarget(const CopyRequest& request);

  // That of the groups which the copy joins, or 0.
  int format_there() const { return format_there_; }
  // Checks the nodes against the place, and returns for each whether it is to be left alone.
  std::vector<bool> admit(const std::vector<CopiedNode>& nodes);
  // Finds the arrays whose source may have changed since the interrupted copy. If it is too late to make
  // them again, it throws, or returns false where the copy may start over.
  bool admit_versions(const std::vector<CopiedNode>& nodes, const std::vector<bool>& skipped,
                      std::vector<std::string> versions);

  bool resumes() const { return resumes_; }
  // Whether the interrupted copy's chunks of this node are known to come from the source as it is now.
  bool keeps_chunks_of(size_t node) const { return resumes_ && !outdated_.contains(node); }
  bool keeps_old_node() const { return journal_.is_staged && !holds_only_scraps_; }
  // In a folder, a crash may have damaged chunks at any stage.
  bool needs_chunks() const { return journal_.stage == Journal::Stage::chunks || store().traits().is_folder; }
  const Journal& journal() const { return journal_; }
  const Settings& settings() const { return hierarchy_->settings(); }
  size_t requests_in_flight() const { return store().traits().requests_in_flight; }
  std::string name() const;
  const std::shared_ptr<Hierarchy>& hierarchy() const { return hierarchy_; }
  std::string scratch_name() const;

  // All workers call this, and from then on the target changes.
  void begin(const std::vector<CopiedNode>& nodes, const std::vector<bool>& skipped, bool needs_scratch);
  // Where the chunks of an array go.
  ArraySnapshot snapshot_of(const CopiedNode& node) const;
  // Where those of an interrupted copy may lie.
  std::vector<ArraySnapshot> places_of(const CopiedNode& node) const;
  Scratch scratch() const;

  // The rest is for the leader.
  void note(Watermark reached) { journal_.reached = std::move(reached); }
  // Stores what was noted, about once a second.
  void checkpoint();
  void finish(const std::vector<CopiedNode>& nodes, const std::vector<bool>& skipped);
  // Removes the temporary store, and leaves the rest for a later run. It follows a failure, so it reports
  // none.
  void suspend() noexcept;

 private:
  Store& store() const { return hierarchy_->store(); }
  std::string own_folder() const { return join_key(path_, join_key(copy_folder, journal_.id)); }
  std::string staging() const { return join_key(own_folder(), "new"); }
  std::string inner_scratch() const { return join_key(own_folder(), "temporary"); }
  void open(bool creates);
  void refuse_overlap(const Store& source, const std::string& source_path) const;
  [[noreturn]] void refuse_unshared() const;
  [[noreturn]] void refuse_link(const std::string& path) const;
  void examine();
  std::vector<bool> choose_skipped(const std::vector<CopiedNode>& nodes) const;
  void check_replaced_root(const CopiedNode& top) const;
  void check_replaced_node(const CopiedNode& top) const;
  void require_only_zarr_replaced() const;
  std::vector<bool> find_skipped(const std::vector<CopiedNode>& nodes) const;
  void require_own_metadata(const std::vector<CopiedNode>& nodes) const;
  bool was_swapping() const { return journal_.is_staged && journal_.stage == Journal::Stage::placing; }
  void erase_nodes(const std::vector<CopiedNode>& nodes, const std::vector<bool>& skipped);
  void erase_chunks(const CopiedNode& node);
  void write_journal();
  // Leaves out the nodes for whose paths from the top of the copy `shows` is false.
  void refresh_groups_above(FunctionRef<bool(std::string_view)> shows);
  void clear_old_node();
  void place_staged_chunks();
  void write_metadata_files(const std::vector<CopiedNode>& nodes, const std::vector<bool>& skipped);
  void remove_leftovers(const CopiedNode& node);

  const CopyRequest& request_;
  const std::string& path_;
  std::shared_ptr<Hierarchy> hierarchy_;
  bool is_absent_ = false;          // the store is yet to be created, and an empty one stands in
  bool has_journal_ = false;        // that this process wrote
  bool holds_only_scraps_ = false;  // the chunks of an unfinished copy, which are not worth keeping
  int format_there_ = 0;
  std::vector<std::string> replaced_;  // the nodes that give way with all below them: the top, or variables
  std::set<size_t> outdated_;          // the nodes whose stored chunks may come from an older source
  Journal journal_;
  std::optional<Journal> abandoned_;
  bool resumes_ = false;
  bool starts_over_ = false;  // it was to resume, but the journal is lost, so no chunk is known to be right
  std::chrono::steady_clock::time_point noted_at_;
};

}  // namespace zarr::core
