// Stores what a program defines, as late as it can. Many programs leave and enter define mode for each
// variable, and a variable's first write tells which chunks suit it.
#pragma once

#include "dropin/storage/overrides.h"
#include "dropin/storage/records.h"

namespace zarr::core::dropin {

// Invariant: unless `has_changes_`, every group and variable of the header is stored as it is there.
class Definitions {
 public:
  // The first two arguments must outlive it. Takes the header to be as it is stored.
  Definitions(FileInStore& file, Records& records, Compression overrides);

  void note_changes() {
    has_changes_ = may_have_renames_ = true;
    exact_.reset();
  }

  // Sees that the variable has its array, and that this process may write its records.
  void prepare_write(size_t variable, const Slab& slab) {
    if (has_changes_ || !records_.is_claimed()) prepare_changed(variable, slab);
  }
  // Sees that it is filled in as the header now says, if it has an array.
  void prepare_read(size_t variable) {
    if (has_changes_) follow_fill(variable);
  }
  // The consolidated metadata shows them after the next commit or flush.
  void store_all();

 private:
  void prepare_changed(size_t variable, const Slab& slab);
  void store_renames();
  void create_group_of(size_t group);
  void store_groups();
  void create_arrays(const std::vector<size_t>& variables, const Shape& first_write);
  void create_record_arrays();
  bool must_be_exact(size_t variable);
  void note_stored(size_t variable);
  void follow_fill(size_t variable);
  void update_array(size_t variable);

  FileInStore& file_;
  Records& records_;
  const Compression overrides_;
  bool has_changes_ = false;
  bool may_have_renames_ = false;
  std::optional<std::vector<bool>> exact_;  // by variable, until the header changes
};

}  // namespace zarr::core::dropin
