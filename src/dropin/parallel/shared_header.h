// Keeps the ranks' arrays and record counts alike. Rank 0 alone reads and writes metadata, and tells the
// rest.
#pragma once

#include "dropin/parallel/ranks.h"
#include "dropin/storage/definitions.h"

namespace zarr::core::dropin {

// For a store that is only read.
constexpr size_t rank_cache_capacity = size_t{32} << 20;

// What is not const is collective, but for file() and the three that note something.
//
// Invariant: between collective calls, a variable has an array on all ranks or on none, rank 0 holds the
// writer's claim, and netCDF's fill value has been written up to the lengths that were last agreed.
class SharedHeader {
 public:
  SharedHeader(Ranks& ranks, const std::string& url, Storage::Access access);

  FileInStore& file() { return file_; }
  bool is_writable() const { return is_writable_; }
  // Throws if its array could not be created.
  const StoredVariable& stored(size_t variable) const;
  ArraySnapshot snapshot(const StoredVariable& variable) const { return records_.snapshot(variable); }

  void note_definitions();
  void note_write(const StoredVariable& variable, const Slab& slab);
  // Lengthens the variable's dimensions for this rank, until the ranks next meet.
  void note_independent_growth(const StoredVariable& variable, const Slab& slab);

  // Lengthens the variable's dimensions to `ends`, which are the same on all ranks.
  void grow(const StoredVariable& variable, ShapeView ends);
  void agree_on_lengths();
  void end_definitions();
  void sync();
  void close();
  void discard();

 private:
  bool meet(const char* call);
  void take_longest_lengths();
  bool lengthen(const StoredVariable& variable, FunctionRef<int64_t(size_t)> end_of_axis);
  [[noreturn]] void fail_different_definitions() const;
  void change_on_root(const char* call, FunctionRef<void()> change);
  Json describe_changes();
  void follow_changes(const Json& changes);

  // These are for rank 0.
  void store_definitions();
  void fill_new_elements();
  void commit();
  void commit_and_release();

  Ranks& ranks_;
  const bool is_writable_;
  FileInStore file_;
  Records records_;
  std::optional<Definitions> definitions_;                    // on rank 0, if it writes
  std::vector<std::shared_ptr<const NodeRecord>> described_;  // by variable: what the others know
  std::optional<int64_t> digest_;                             // of the definitions, until they change
  int64_t first_revised_ = INT64_MAX;                         // of the committed records, since the commit
  bool has_grown_alone_ = false;
};

}  // namespace zarr::core::dropin
