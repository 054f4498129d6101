// How a claim is kept where other processes see it.
#pragma once

#include "store/store.h"

namespace zarr::core {

struct ClaimHolder {
  std::string token;  // differs between any two claims
  std::string host = {};
  int64_t process = 0;
  bool is_lasting = false;
  bool is_locked = false;        // which shows that it is alive
  bool is_lock_trusted = false;  // to reach every writer, as on a local disk
  // Only of a turn: the file that it will rename into place, by its path from the folder of that place, and
  // how often it has been displaced.
  std::string draft = {};
  int64_t setbacks = 0;

  // Stands for a writer that was displaced, but whose files were not yet replaced.
  static ClaimHolder unfenced() { return {"unfenced", "?", 0, true}; }

  std::string print() const;
  // What cannot be read has no host.
  static ClaimHolder parse(std::string_view text);
};

class ClaimPlace {
 public:
  virtual ~ClaimPlace() = default;

  using Test = FunctionRef<bool(const ClaimHolder&)>;
  using Visit = FunctionRef<void(const ClaimHolder&)>;

  // Stores the claim, and removes all others in `folders`, each after a call of `displacing`. Returns false,
  // and changes nothing, if another is in the way.
  virtual bool enter(std::span<const std::string> folders, Test is_in_the_way, Visit displacing) = 0;
  virtual bool holds() = 0;
  // With `has_yet_to_fence` it leaves ClaimHolder::unfenced() behind.
  virtual void leave(bool has_yet_to_fence) = 0;
  virtual std::string staging_folder() const { return {}; }
};

// `folder` is an array's. The store must outlive the result.
std::unique_ptr<ClaimPlace> claim_in_folder(Store& store, const std::string& folder, ClaimHolder self);
// The claim on one file, kept in the folder at `path`. Its only `folders` are {""}.
std::unique_ptr<ClaimPlace> claim_for_turn(const std::string& path, ClaimHolder self);
std::vector<ClaimHolder> find_turn_holders(const std::string& path);
std::vector<ClaimHolder> find_locked_claims(Store& store, const std::string& folder);
std::unique_ptr<ClaimPlace> claim_in_key(Store& store, const std::string& folder, ClaimHolder self);

}  // namespace zarr::core
