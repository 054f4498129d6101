// The one owner of a growing length: a dataset's steps, a ragged array's rows, or one axis of an array.
#pragma once

#include "tree/array.h"

namespace zarr::core {

// Steps are begun, written and committed. While they are open, the arrays' handles assume the longer length,
// and the stored metadata keeps the committed one. One thread at a time may change an Appender.
//
// Invariant: a commit stores chunks, then each array's length, then a ragged array's number of rows, and last
// the consolidated metadata. So after a kill at any moment, the shortest stored length covers whole steps
// only.
class Appender {
 public:
  // An array that grows.
  struct Member {
    std::shared_ptr<Array> array;
    size_t axis;
    int64_t length;             // with the committed steps
    int64_t stored_length = 0;  // in its metadata, when it became a member
    int64_t added = 0;          // by the open steps
  };

  // For the dataset at `path`, whose members each have one element along their axis for each step.
  Appender(Hierarchy& hierarchy, std::string path);
  // For a ragged array, whose group keeps the number of steps in its attribute "length".
  explicit Appender(const std::shared_ptr<Node>& group);
  ~Appender();
  Appender(const Appender&) = delete;
  Appender& operator=(const Appender&) = delete;

  // From now on this process looks after the metadata at `path`; see Claims.
  static void claim(Hierarchy& hierarchy, const std::string& path);
  // Writes `count` steps past the end of `axis`, and commits them. After a failure the array is as it was.
  static void append(Array& array, int64_t axis, int64_t count, WriteInput& input,
                     const std::optional<Query::Strides>& strides = {});
  // For writing into steps that another process has begun. A length of -1 ends it.
  static void assume_length(Array& array, int64_t axis, int64_t length);
  // Of a ragged array. Throws Kind::corrupt.
  static int64_t stored_rows(const Json& attributes);

  int64_t steps() const { return steps_; }  // the committed ones
  int64_t open_steps() const { return open_steps_; }
  int64_t length() const { return steps_ + open_steps_; }
  Range last_begun() const { return {length() - last_begun_, last_begun_}; }
  const std::vector<Member>& members() const { return members_; }
  // Throws if a queued write or commit has failed.
  void check() const { hierarchy_.chunks().check_for_failure(); }

  // Starts from what the owner has just read. Open steps stay open, and new members get them too.
  void reset(std::vector<Member> members, int64_t steps);

  // Of the handles of one store, one at a time appends to a node.

  // Whether this one took the turn, in this process, and has not given it up.
  bool has_turn() const { return turn_taken_in_ == fork_generation(); }
  // Whether it can go on, since nobody else has appended meanwhile. If not, the owner reads all again, calls
  // reset(), and then take_turn() or truncate().
  bool keeps_turn();
  void take_turn();
  void give_up_turn() { turn_taken_in_.reset(); }

  // The array as this appender writes it: without locks where there are none, once it appends.
  ArraySnapshot snapshot_for_writing(Array& array) const;

  // Opens `count` more steps and runs `write`. If that throws, they are not open. Member i grows by
  // growth[i], or by `count` if `growth` is empty.
  void begin(int64_t count, FunctionRef<void()> write, ShapeView growth = {});
  // After a failure the steps are still open, and it may be tried again.
  void commit();
  // For callers whose next try would append the steps again: after a failure they are dropped, and unstored.
  void commit_or_undo();
  // Leaves the commit to `at_flush`, which each flush of the store then runs, if small writes gather in
  // memory. Returns whether it did.
  bool defer_commit(const std::function<void()>& at_flush);
  // Changes nothing in the store, and gives up the turn, since something now lies past the end.
  void drop_open_steps();

  // Keeps the first `steps`, and takes the turn. The members must be fresh. `publish` tells the consolidated
  // metadata the new length.
  void truncate(int64_t steps, FunctionRef<void()> publish);

  // For a dataset that several processes write, each with chunks of its own. One leads, and commits.
  void lead() { writes_alone_ = true; }
  void follow(int64_t steps, int64_t open_steps, int64_t last_begun);

 private:
  enum class Form { dataset, ragged, array };
  struct Commit;

  Appender(Hierarchy& hierarchy, std::string path, Form form, std::shared_ptr<Node> group);
  void assume_lengths();
  std::optional<int64_t> stored_steps() const;
  void store_steps(int64_t steps);
  void for_each_member(FunctionRef<void(const Member&, const ArraySnapshot&)> task) const;
  bool undo();

  Hierarchy& hierarchy_;
  const std::string path_;
  const Form form_;
  const std::shared_ptr<Node> group_;  // of a ragged array
  std::vector<Member> members_;

  int64_t steps_ = 0;
  int64_t open_steps_ = 0;
  int64_t last_begun_ = 0;    // how many of the open steps
  int64_t tried_length_ = 0;  // of a failed commit, which may have stored it in part
  ChunkIO::Ticket queued_commit_ = 0;
  std::shared_ptr<int64_t> last_stored_;  // Queued commits pass it on, since some are left out.

  std::optional<uint64_t> turn_taken_in_;  // the process
  bool writes_alone_ = false;
  bool is_deferred_ = false;
};

}  // namespace zarr::core
