// The right of one writer to grow an array, or the arrays of a dataset.
#pragma once

#include <functional>

#include "store/claim_place.h"
#include "store/local/kept_files.h"

namespace zarr::core {

// Where a lock shows that the holder is alive, a second writer waits or is refused. Elsewhere a dead writer
// cannot be told from a live one, so the newer one displaces the older. No lock is trusted to reach every
// node: each change that is made under a claim is also fenced by the store.
//
// Invariant: once a claim is displaced or released, check() throws, and so does every change under it.
class Claim {
 public:
  enum class Term { until_close, one_append };

  struct Request {
    std::vector<std::string> folders;  // Of arrays. It is kept in the first, and no other claim stays in any.
    Term term;
    std::function<void()> hurry =
        {};  // how another handle of this process makes the holder finish its append
    std::function<void()> before_displacing =
        {};  // a writer that may be alive; it may throw to spare that one
  };
  // Throws Kind::exists.
  static std::shared_ptr<Claim> take(Store& store, const Request& request);
  // Whether a claim in `folder` is known to have a living holder.
  static bool is_alive(Store& store, const std::string& folder);
  // Throws Kind::exists if that holder is another process.
  static void require_no_other_holder(Store& store, const std::string& folder);
  // Before a node is deleted or moved: the same for all in it, and then this process's claims there end.
  static void clear_away(Store& store, const std::string& folder);
  // For a process that helps the holder, from what describe() gave there.
  static std::shared_ptr<Claim> join(Store& store, const Json& description);

  ~Claim() { release(); }
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;

  // False for a store that only keeps the handles of one process apart.
  bool is_stored() const { return place_ != nullptr; }
  const std::string& folder() const { return folder_; }
  // Null unless it is stored.
  Json describe() const;
  // Where a file must be written before it is renamed into place. Empty unless the store is a folder.
  std::string staging_folder() const { return place_ ? place_->staging_folder() : ""; }

  KeptFiles& kept_files() const { return kept_files_; }

  // Asks the store, and throws Kind::exists unless the claim still holds.
  void check() const;
  // The same, from what is known already.
  void check_known() const;
  bool is_released() const { return is_released_; }
  bool is_lost() const { return is_lost_ || is_released_; }

  // Runs `fence` if the displaced writer may be alive. It must leave that one's open files and known
  // versions leading nowhere. Until it has succeeded, the duty passes on to the next claim.
  void fence_displaced(FunctionRef<void()> fence);
  void release() noexcept;

 private:
  Claim(Store& store, std::string folder, ClaimHolder self);
  void enter(const Request& request);

  const std::string folder_;
  const std::string location_;
  const ClaimHolder self_;
  const std::unique_ptr<ClaimPlace> place_;
  const Store& store_;
  mutable KeptFiles kept_files_;
  std::function<void()> hurry_;
  std::optional<uint64_t> taken_in_;  // the process, so that neither a helper nor a forked child releases it
  std::atomic<bool> must_fence_{false};
  std::atomic<bool> is_released_{false};
  mutable std::atomic<bool> is_lost_{false};
};

}  // namespace zarr::core
