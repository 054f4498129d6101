// The one owner of a growing length: a dataset's steps, a ragged array's rows, or one axis of an array. Its
// functions are defined in appender.cpp and appender_claim.cpp.
#pragma once

#include "tree/length_file.h"
#include "tree/step_log.h"

namespace zarr::core {

// Steps are begun, written and committed. While they are open, the arrays' handles assume the longer length,
// and the stored metadata keeps the committed one. One thread at a time may change an Appender.
//
// Invariant: a commit stores chunks, then each array's length, then a ragged array's number of rows, and last
// the consolidated metadata. So after a kill at any moment, the shortest stored length covers whole steps
// only. Whatever it erases or writes, it does under the writer's claim.
class Appender {
 public:
  // An array that grows.
  struct Member {
    std::shared_ptr<Array> array;
    size_t axis;
    int64_t length;             // with the committed steps
    int64_t stored_length = 0;  // in its metadata, when it became a member
    int64_t added = 0;          // by the open steps
    std::shared_ptr<LengthFile> file = std::make_shared<LengthFile>();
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
  // Keeps appenders from the array while the result lives.
  static std::shared_ptr<Claim> exclude_others(Array& array);
  // Writes `count` steps past the end of `axis`, and commits them. After a failure the array is as it was.
  static void append(Array& array, int64_t axis, int64_t count, WriteInput& input,
                     const std::optional<Query::Strides>& strides = {});
  // For writing into steps that another process has begun. A length of -1 ends it.
  static void assume_length(Array& array, int64_t axis, int64_t length);
  // Of a ragged array. Throws Kind::corrupt.
  static int64_t stored_rows(const Json& attributes);
  // Whether an array keeps its dataset's claim and log, if there is such an array. Otherwise the first does.
  static bool is_home(Array& array, const std::string& dataset);

  int64_t steps() const { return steps_; }  // the committed ones
  int64_t open_steps() const { return open_steps_; }
  int64_t length() const { return steps_ + open_steps_; }
  Range last_begun() const { return {length() - last_begun_, last_begun_}; }
  const std::vector<Member>& members() const { return members_; }
  // Throws if a queued write or commit has failed.
  void check() const { hierarchy_.chunks().check_for_failure(); }

  // Starts from what the owner has just read. Open steps stay open, and new members get them too.
  // `revision` changes when variables join a dataset.
  void reset(std::vector<Member> members, int64_t steps, int64_t revision = 0);
  // As reset() with one member more.
  void add_member(Member member);
  // Asks the store whether nobody else has changed the number of steps.
  bool is_stored_as_known() const;

  // One handle at a time appends. It takes the writer's claim, reads all again, calls reset(), and then
  // take_turn() or truncate().

  // For a dataset, until its close. Returns whether the claim is new. `before_displacing` is as in Claim.
  bool claim_members(std::function<void()> before_displacing);
  // For open steps, after the owner has replaced the array that kept the claim.
  void regain_claim();
  // For a ragged array, until end_append(), or until the rows are stored if that is later.
  void claim_arrays(std::span<const Member> arrays, std::function<void()> hurry);
  void end_append();
  // Gives up the claim. The steps must be stored or dropped.
  void close();
  bool has_claim() const { return claim_ && !claim_->is_lost() && claimed_in_ == fork_generation(); }
  const Claim* claim() const { return claim_.get(); }
  // Whether the shortest member has no more than `steps` in the store at this moment.
  bool has_stored_at_most(int64_t steps) const;

  // Whether this one took the turn, in this process, and has not given it up.
  bool has_turn() const { return turn_taken_in_ == fork_generation(); }
  // Whether it can go on, since nobody else has appended meanwhile. Throws if another process has taken over.
  bool keeps_turn();
  void take_turn();
  void give_up_turn() { turn_taken_in_.reset(); }
  // Lets a handle that was displaced try again.
  void forget_lost_claim();

  // The array as this appender writes it: without locks where there are none, once it appends.
  ArraySnapshot snapshot_for_writing(Array& array) const;
  // The same for a member whose committed steps may change often; see ArraySnapshot::revises_in_place.
  ArraySnapshot snapshot_for_revising(Array& array) const;
  // Before such changes, so that a step that comes to hold the fill value never passes for lost.
  void log_revising(const Array& array, Range steps);

  // Opens `count` more steps and runs `write`. If that throws, they are not open. Member i grows by
  // growth[i], or by `count` if `growth` is empty.
  void begin(int64_t count, FunctionRef<void()> write, ShapeView growth = {});
  // After a failure the steps are still open, and it may be tried again.
  void commit();
  // The same for the first `count` of a dataset's open steps. The others stay open.
  void commit_first(int64_t count);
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
  // Returns what the followers need of the claim.
  Json lead();
  void follow(int64_t steps, int64_t open_steps, int64_t last_begun, const Json& claim);

 private:
  enum class Form { dataset, ragged, array };
  struct Commit;

  Appender(Hierarchy& hierarchy, std::string path, Form form, std::shared_ptr<Node> group);
  void take_claim(std::span<const Member> arrays, const Claim::Request& request);
  ArraySnapshot snapshot_of(const Member& member) const;
  std::vector<ArraySnapshot> snapshots() const;
  Guard metadata_guard() const;
  void add_open_steps(int64_t count, ShapeView growth, int64_t sign);
  void assume_lengths();
  void assume_length_of(const Member& member);
  void start_log();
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

  std::shared_ptr<Claim> claim_;
  std::weak_ptr<Claim> last_claim_;  // which queued or buffered rows may still hold
  uint64_t claimed_in_ = 0;          // the process
  bool is_claim_new_ = false;
  std::shared_ptr<StepLog> log_;
  int64_t revision_ = 0;

  std::optional<uint64_t> turn_taken_in_;  // the process
  bool writes_alone_ = false;
  bool is_shared_ = false;  // with other processes, which must see each write when it returns
  bool is_deferred_ = false;
};

}  // namespace zarr::core
