// Lets writers change one file in turn, with no lock. A turn is a claim on that file, kept in the folder
// .zarr-turn-NAME beside it. It names its draft, the file that it will rename into place. Whoever displaces a
// holder that seems dead removes that draft first, so one that was only paused can change nothing, and starts
// again.
#pragma once

#include "base/platform.h"
#include "store/claim_place.h"
#include "store/local/file.h"

namespace zarr::core {

class Turn {
 public:
  struct Request {
    std::string path;
    FileSystem file_system;
    bool durable;
    const Claim* claim = nullptr;  // which then fences the draft too
  };
  // Runs `change` with a new Turn until it returns true, and again if that turn was taken away.
  static void run(const Request& request, FunctionRef<bool(Turn&)> change);
  // A read-modify-write. It also waits for a writer that has locked the file, as far as locks reach.
  static void update(const Request& request, Updater updater);
  // Whether a writer has or wants the turn, or was killed in it.
  static bool is_wanted(const std::string& path);
  // Whether the file has a second name that outlasted its rename, and so stands for no value.
  static bool has_left_outgoing(const std::string& path);
  // Takes a turn that changes no value, and removes what a killed holder left.
  static void clear_leftovers(const Request& request);

  ~Turn();
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

  // It may be written before the turn has come.
  PendingFile& draft() { return draft_; }
  // Waits for the turn. What follows needs it.
  void take();

  // The caller must have closed the old file.
  void replace();
  // False if the file exists.
  bool create();
  // For a file that nobody edits in place.
  void needs_no_new_file() { must_renew_ = false; }

 private:
  Turn(const Request& request, const std::string& staging, int64_t setbacks);
  bool apply(Updater updater);
  void erase();
  bool holds() { return place_->holds(); }
  void fence(const ClaimHolder& other);
  void restore_outgoing() const;
  void drop_outgoing();

  const Request& request_;
  PendingFile draft_;
  ClaimHolder self_;
  std::optional<KeyLock> among_threads_;
  std::unique_ptr<ClaimPlace> place_;
  // A displaced holder may yet edit the file that it has open, so the name must get another.
  bool must_renew_ = false;
  bool must_restore_ = false;  // A displaced holder had yet to rename its draft.
};

}  // namespace zarr::core
