// Up to which step a dataset in a folder is known to be on the disk, and what the later steps should hold.
//
// The log is the file .zarr-steps in the folder of one of the arrays. Each line is a JSON object:
//   {"synced": 120, "at": 1767225600, "arrays": ["time", "tas"], "counts_all": true}
//       First: the steps on the disk, since when, and whether steps of very many chunks are counted too.
//   {"array": "tas", "step": 121, "blank": [1, 0, 1]}
//       The blank chunks of this and the next steps, unless all are 0.
//   {"forget": "tas"}
//       This array was replaced.
//   {"closed": [1767225660, 0], "boot": "6f0c…"}
//       Last: when, and on which boot of a node, the writer closed.
#pragma once

#include <map>
#include <set>

#include "chunks/blank_steps.h"
#include "store/claim.h"
#include "store/local/disk_sync.h"

namespace zarr::core {

// Invariant: the steps below `synced_` are on the disk. For each later step, its blank chunks are logged
// before its commit, so a chunk that is blank otherwise was lost. A lost line only makes a step seem lost.
class StepLog {
 public:
  // Of the dataset at `path`. Empty if the array at `home` has no log that can be read.
  static std::optional<StepLog> read(Store& store, const std::string& path, const std::string& home);

  // For the holder of `claim`, before it erases or writes anything. The dataset keeps `steps`. Whatever was
  // there before the first log counts as synced. `is_shared` if other processes write the steps too.
  static StepLog start(const std::string& path, std::span<const ArraySnapshot> arrays, int64_t steps,
                       int64_t revision, bool is_shared, const Claim& claim);
  // For a writer that syncs each file itself.
  static void remove(Store& store, const Claim& claim);
  // Before an array is replaced, whose steps are then blank by right.
  static void forget(Store& store, const std::string& path, const std::string& home,
                     const std::string& array);

  // `arrays` have a growing axis, and at least `steps`. Returns the first that has lost any of its values.
  int64_t count_whole_steps(std::span<const ArraySnapshot> arrays, int64_t steps) const;
  // Whether a crash can have kept this array's length from the disk.
  bool may_have_lost_length(const ArraySnapshot& array, int64_t stored_length) const;

  // Before the lengths of a commit of `steps` are stored.
  void log_blanks(std::span<const ArraySnapshot> arrays, Range steps, int64_t revision, const Claim& claim);
  // After it. Syncs about once a minute, on another thread.
  void note_commit(int64_t steps) noexcept;
  // Before `steps` of the array change, of which the first `committed` are shown. Any of their chunks may
  // then be blank.
  void log_revising(const std::string& array, Range steps, int64_t committed, const Claim& claim);
  void close(std::span<const ArraySnapshot> arrays, int64_t steps, const Claim& claim);

 private:
  using Time = std::pair<int64_t, int64_t>;
  struct Sync {
    DiskSync disk;
    int64_t steps;
    int64_t at;
  };

  StepLog(Store& store, std::string path, const std::string& home)
      : store_(&store), path_(std::move(path)), key_(join_key(home, step_log_name)) {}

  int64_t most_counted_chunks() const;
  void parse_line(const Json& line);
  std::string count_blanks(std::span<const ArraySnapshot> arrays, Range steps);
  void rewrite(const Claim& claim) const;
  void append(const std::string& lines, const Claim* claim) const;
  void finish_sync(bool succeeded, const Claim& claim);
  std::optional<Time> changed_at(std::string_view key) const;
  bool may_have_crashed() const;
  bool was_edited_later(const ArraySnapshot& array, std::string_view key) const;
  std::optional<int64_t> find_lost_step(const ArraySnapshot& array, Range steps) const;

  Store* store_;
  std::string path_;
  std::string key_;
  int64_t synced_ = 0;
  int64_t synced_at_ = 0;
  bool counts_all_ = false;
  int64_t revision_ = 0;                              // of the dataset's set of variables
  std::map<std::string, Shape, std::less<>> blanks_;  // by array, from the step `synced_` on
  std::set<std::string, std::less<>> arrays_;         // whose blank chunks are logged
  std::optional<Time> closed_at_;
  std::string closed_in_boot_;
  std::shared_ptr<const Sync> sync_;
};

}  // namespace zarr::core
