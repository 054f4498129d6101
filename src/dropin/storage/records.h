// The unlimited dimensions of an open file: how they grow, and when their records show in the store.
#pragma once

#include <unordered_map>

#include "dropin/storage/file_in_store.h"
#include "tree/appender.h"

namespace zarr::core::dropin {

// Each dimension has an Appender for the variables whose record axis it is. A variable's further unlimited
// axes are written past their end, and lengthened at the commit.
//
// Invariant: for each dimension, shown <= whole <= its length in the header.
class Records {
 public:
  // Of the values. Several are processes, one of which claims and commits.
  enum class Writers { one, several };

  // With the variables that exist. The file must outlive it.
  explicit Records(FileInStore& file, Writers writers = Writers::one);

  bool has_arrays(size_t dimension) const { return dimensions_.contains(dimension); }
  // The length that a new array must get.
  int64_t shown_length(size_t dimension) const;
  // For a variable that has just got its array. If some dimension has variables, claim() must come before
  // that.
  void add(StoredVariable& variable);

  bool is_claimed() const { return is_claimed_; }
  // Whether it has ever been the writer.
  bool has_written() const { return has_written_; }
  // Becomes the one writer, and erases what a killed one has left. Throws Kind::exists if another is at work,
  // or has changed a length since it was read.
  void claim();
  void release();
  // Reads the lengths again. It must not be the writer.
  void look_again();

  // The lengths and the claims, for the other writers. Each then writes and lengthens as if it had the claim.
  Json lead();
  void follow(const Json& state);

  // These need the claim.

  ArraySnapshot snapshot(const StoredVariable& variable) const;
  // The same, after writing the variable's run.
  ArraySnapshot snapshot_after_run(StoredVariable& variable) const;
  void lengthen(size_t dimension, int64_t length);
  // Before these records of the variable change, if any of them is shown.
  void prepare_revision(const StoredVariable& variable, Range records) const;
  void note_written(const StoredVariable& variable, const Slab& slab);

  // Whether every variable along the dimension has been written in its last record.
  bool is_last_written(size_t dimension) const;
  // Whether a commit for each record would mostly store earlier records again, since they share chunks.
  bool shares_chunks(size_t dimension) const;
  // Has the next commit show all its records, with all that they hold along other unlimited dimensions.
  void mark_whole(size_t dimension);
  void mark_all_whole();
  // Stores all that was written, and shows the whole records.
  void commit();

 private:
  struct Use {
    StoredVariable* variable;
    size_t axis;
  };
  struct Unlimited {
    std::vector<Use> members;
    std::vector<Use> further;
    std::unique_ptr<Appender> appender;  // null unless it has the claim
    int64_t shown = 0;
    int64_t whole = 0;
    size_t members_in_last = 0;
    long double record_bytes = 0;
    long double chunk_bytes = 0;  // of the chunks that hold one record
    bool has_own_chunks = false;  // Some member has chunks of one record.
  };

  void enter(StoredVariable& variable);
  void claim_members(size_t dimension, Unlimited& unlimited);
  int64_t read_length(size_t dimension, const Unlimited& unlimited) const;
  void store_further_lengths(const Unlimited& unlimited) const;
  int64_t& length_of(size_t dimension) const { return file_.header.dimensions[dimension].length; }
  const std::string& group_of(size_t dimension) const;

  FileInStore& file_;
  const Writers writers_;
  std::map<size_t, Unlimited> dimensions_;                      // those that a stored variable has
  std::unordered_map<const StoredVariable*, int64_t> reached_;  // the end of the last record written
  bool is_claimed_ = false;
  bool has_written_ = false;
};

}  // namespace zarr::core::dropin
