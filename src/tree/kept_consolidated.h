// The texts of consolidated metadata that commits have stored, so that the next commit only changes lengths.
#pragma once

#include "base/json/numbered_text.h"
#include "tree/consolidation.h"

namespace zarr::core {

// Invariant: each kept text was once stored, and is used only while the store holds the same bytes.
class KeptConsolidated {
 public:
  explicit KeptConsolidated(Reach reach) : reach_(std::move(reach)), store_(reach_.store()) {}

  const Reach& reach() const { return reach_; }

  // Each of `changed` has only a new length. Stores those in every copy at or above them. Returns false if a
  // copy lacks one of the arrays, or the root has no copy; then all must be refreshed in the general way.
  bool store_lengths(const ChangedNodes& changed, const Claims& claims, const Claim* claim);

  // Of a group of format 3, if its metadata file is still a text that is kept here. Otherwise null.
  std::shared_ptr<const Json> attributes_if_unchanged(const std::string& group);

 private:
  // What stays while only lengths change.
  struct Entries {
    std::map<std::string, std::pair<size_t, size_t>, std::less<>> shapes;  // first number and rank, by path
    Json attributes;
  };
  struct Copy {
    NumberedText text;
    std::shared_ptr<const Entries> entries;
  };
  enum class Outcome { no_copy, stored, lacks_an_array };

  static std::shared_ptr<const Copy> take_apart(Json holder, int format);
  Outcome store_in(const std::string& group, int format, const ChangedNodes& changed, Guard guard,
                   const Claim* claim);
  std::shared_ptr<const Copy> find(const std::string& key);

  const Reach reach_;
  Store& store_;
  Mutex mutex_;
  std::map<std::string, std::shared_ptr<const Copy>> copies_;  // by key
};

}  // namespace zarr::core
