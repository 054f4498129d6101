// An open dataset. Its functions are defined in dataset.cpp, access.cpp, steps.cpp, rewind.cpp and
// follow.cpp.
#pragma once

#include <shared_mutex>

#include "dataset/additions.h"
#include "dataset/coordinate.h"
#include "dataset/declare.h"
#include "dataset/open_datasets.h"
#include "dataset/step_guard.h"
#include "tree/appender.h"

namespace zarr::core {

class Streams;
struct StreamPlan;

class DatasetGroup final : public Node {
 public:
  using Node::Node;
  using Node::replace_record;

  void edit_attributes(FunctionRef<void(Json&)> edit) override;

  std::atomic<bool> is_follower{false};  // so changes stay in this handle
};

// Invariant: the appender's members are the stepped variables of `contents_`. The appender has the number of
// steps; that in `contents_` is only what was stored when it was loaded.
class Dataset {
 public:
  // Changes nothing in the store. `streams` are those of the schema that has just been declared.
  Dataset(std::shared_ptr<Hierarchy> hierarchy, std::string path, const StreamPlan* streams = nullptr);
  // A follower, from the state of a handle in another process, which looks after the metadata.
  Dataset(std::shared_ptr<Hierarchy> hierarchy, std::string path, const Json& state);
  ~Dataset();

  Hierarchy& hierarchy() const { return group_.hierarchy(); }
  Node& group() { return group_; }
  bool has_streams() const { return streams_ != nullptr; }
  // Throws Kind::invalid_argument if it has none.
  Streams& streams();

  void add(const Schema& schema, IfDeclared if_declared);
  void refresh();
  // Throws if steps were still open.
  void close();

  std::vector<std::string> dimension_names();
  std::vector<std::string> coordinate_names();
  std::vector<std::string> data_names();
  // Those lists leave out the variables whose metadata cannot be read. This throws for the first.
  void require_readable();
  // With the open steps.
  Dimension dimension(std::string_view name);
  // `name` may lead into a subgroup.
  std::shared_ptr<Variable> variable(std::string_view name);
  // Of a variable, or of a field.
  std::vector<std::string> dimensions_of(std::string_view name);
  // The coordinate along one of its axes, from its own group or one above. Null if there is none.
  std::shared_ptr<Variable> labels_of(Variable& variable, size_t axis);

  // An empty `name` stands for the variables that the labels name.
  using Name = std::optional<std::string_view>;
  Shape shape(Name name, const Labels& labels);
  Query query(std::string_view name, const Labels& labels);
  Shape positions(std::string_view dimension, const Labels& labels);
  void read(Name name, const Labels& labels, std::optional<Type> type, MutableBytes buffer);
  void write(Name name, const Labels& labels, std::optional<Type> type, Bytes buffer);
  // As counts of `unit`, such as "1 hour", and INT64_MIN where missing.
  void read_durations(std::string_view name, const Labels& labels, std::string_view unit,
                      std::span<int64_t> counts);
  std::vector<std::string> read_texts(std::string_view name, const Labels& labels);
  void write_texts(std::string_view name, const Labels& labels, std::span<const std::string> texts);

  // Throws Kind::invalid_argument if no dimension grows, as those below do.
  std::string growing();
  void set_growing(std::string_view dimension);
  int64_t steps();
  // Those that were committed, but that a crash has taken, and so do not count.
  int64_t lost_steps();
  // The names of the variables on a dimension: with those of subgroups, if it is the one that grows.
  std::vector<std::string> variables_along(std::string_view dimension);
  // A caller that leaves no element unwritten spares marking those as missing.
  enum class Unwritten { some, none };
  // `labels` is null where the dimension has no coordinate.
  void begin_steps(size_t count, const std::vector<Label>* labels, Unwritten unwritten = Unwritten::some);
  void commit();
  void truncate(int64_t steps);
  // As the first step would. The claim lasts until the close.
  void take_claim();
  const Claim* claim() const { return appender_.claim(); }
  // Changes nothing in the store; the next step erases what they left.
  void drop_open_steps();

  // Whether it appends, or follows a handle that does.
  bool is_stepping();
  bool grows_in_time();
  // How many committed steps have ended by the instant that `limit_in` gives. Changes nothing in the store.
  int64_t steps_until(FunctionRef<Instant(Variable&)> limit_in);
  // A number in the coordinate's units, a date or a duration.
  void truncate_after(const Label& time);
  // After another handle has truncated this dataset, or one above it.
  void follow_cut(bool was_above);

  Json state(bool with_metadata);
  void follow(const Json& state);
  struct StepAxis {
    std::optional<size_t> axis;
    Range begun;
  };
  StepAxis step_axis(std::string_view name);

 private:
  // Reads and writes share it. It is held across I/O.
  using Shared = std::shared_lock<std::shared_mutex>;
  using Exclusive = std::unique_lock<std::shared_mutex>;

  // One variable's share of a read or write.
  struct Part {
    std::shared_ptr<Variable> variable;
    Query query;
  };
  struct Parts {
    std::vector<Part> parts;
    Shape shape;
    std::vector<std::string> axis_names;
    bool are_stacked;
  };

  // All below need the lock.

  void load();
  void adopt(Contents contents);
  bool continue_additions(const Schema& schema);
  void leave_out_lost_steps(Contents& contents);
  void require_no_open_steps() const;
  const Dimension& find_dimension(std::string_view name) const;
  std::shared_ptr<Variable> find_variable(std::string_view name);
  std::shared_ptr<Variable> open_elsewhere(const std::string& path);
  // As the variables in `group` see it. Null if the dimension has none.
  std::shared_ptr<Coordinate> find_coordinate(std::string_view group, const std::string& dimension,
                                              int64_t length);

  Query::AxisQuery select_axis(std::string_view group, const std::string& dimension, int64_t length,
                               const Labels& labels);
  void require_steps_named(Variable& variable, const Labels& labels);
  Parts select(Name name, const Labels& labels, Direction direction);
  void lay_out(Parts& parts, const Labels& labels, std::optional<Type> type, size_t bytes) const;
  void note_written_times(const Part& part);
  void write_parts(const Parts& parts, FunctionRef<std::unique_ptr<WriteInput>(Variable&)> input);
  void check_coordinate_write(const Part& part, WriteInput& input);

  void follow_metadata(const Json& state);
  void require_leader() const;

  void require_growing() const;
  void require_own_steps();
  [[noreturn]] void fail_overtaken() const;
  void prepare_to_step();
  void record_growing();
  void publish_steps();
  bool has_new_variables();
  void cut_to(int64_t steps);
  void write_labels(Variable& coordinate, const std::vector<Label>& labels, int64_t first);
  void require_times_written();
  void mark_missing(const Stepped& one, int64_t first_step);
  void load_new_variables(bool had_claim, FunctionRef<bool(const std::string&)> was_replaced);
  void forget_open_steps();
  void guard_committed_steps();

  DatasetGroup group_;
  PerProcess<std::shared_mutex> mutex_;
  Contents contents_;
  std::string chosen_growing_;
  std::optional<AdditionRun> additions_;  // until the next load or commit

  // The steps that were stored, and how many of them were whole, when they were last checked.
  int64_t checked_steps_ = 0;
  int64_t whole_steps_ = 0;
  std::atomic<int64_t> lost_steps_{0};
  std::atomic<int64_t> told_steps_{-1};  // by steps(), while this handle did not have the turn

  Appender appender_{group_.hierarchy(), group_.path()};
  StepGuard step_guard_{group_.hierarchy(), group_.path()};

  Mutex cache_mutex_;
  std::map<std::string, int64_t> times_written_;  // up to which step, for variables that must be
  std::map<std::string, std::map<std::string, std::string>> growing_elsewhere_;  // by subgroup
  Variables elsewhere_;                                                          // of other groups
  std::map<std::string, std::shared_ptr<Coordinate>> coordinates_;  // by the path of their variable

  std::unique_ptr<Streams> streams_;
  std::optional<DatasetListing> listing_;  // last, so that others find only a whole dataset
};

// Cuts every time axis of the store back to the steps that had ended by `date`. It checks all of them first.
void truncate_after(const std::shared_ptr<Hierarchy>& hierarchy, std::string_view date);

// Appends the committed steps of `source`, and commits.
void append_dataset(Dataset& target, Dataset& source);

}  // namespace zarr::core
