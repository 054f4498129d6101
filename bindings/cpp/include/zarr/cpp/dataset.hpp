// Datasets: groups whose arrays share named dimensions, as xarray and netCDF have them.
#ifndef ZARR_CPP_DATASET_HPP
#define ZARR_CPP_DATASET_HPP

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "zarr/cpp/array.hpp"
#include "zarr/cpp/labels.hpp"
#include "zarr/cpp/schema.hpp"

namespace zarr {

// A parameter that names one variable, or a list of them with the same dimensions as a first axis.
class Variables {
 public:
  template <class T, std::enable_if_t<detail::is_text<T>, int> = 0>
  Variables(const T& name) : names_(detail::Access::strings(name)), is_list_(false) {
    detail::terminated(names_[0]);
  }

  Variables(std::vector<std::string> names) : names_(std::move(names)) {
    if (names_.empty()) detail::refuse("no variable is named");
  }

  Variables(std::initializer_list<std::string> names) : Variables(std::vector<std::string>(names)) {}

 private:
  friend class Dataset;

  const char* c_name() const { return is_list_ ? nullptr : names_.at(0).c_str(); }

  Labels with(const Labels& labels) const {
    Labels out = labels;
    if (is_list_) out.at("variable", names_);
    return out;
  }

  std::vector<std::string> names_;
  bool is_list_ = true;
};

// Values are as xarray shows them: unpacked, and in reals NaN where they are missing. Closing a dataset
// drops the steps that were not committed, and close() reports that.
class Dataset : public detail::Closable<zarr_dataset, zarr_dataset_close> {
 public:
  struct Dimension {
    std::int64_t length;  // with any open steps
    std::int64_t chunk;   // 0 if the data variables differ in it
    bool grows;
  };

  Dataset() = default;

  // Opens a group as a dataset, whoever wrote it.
  static Dataset open(const Store& store, std::string_view path = "") {
    return adopt(detail::open_node<zarr_dataset>(zarr_dataset_open, store, path));
  }

  // Creates all that `schema` declares, or nothing if any of it is wrong or already there.
  static Dataset create(const Store& store, std::string_view path, const Schema& schema) {
    return adopt(detail::open_node<zarr_dataset>(zarr_dataset_create, store, path, schema.c_handle()));
  }

  // For a run that may be resumed: creates what is missing. What is there must agree with `schema`.
  static Dataset open_or_create(const Store& store, std::string_view path, const Schema& schema) {
    return adopt(
        detail::open_node<zarr_dataset>(zarr_dataset_open_or_create, store, path, schema.c_handle()));
  }

  // Takes over a handle from the C API.
  static Dataset adopt(zarr_dataset* handle) { return Dataset(handle); }

  // Adds what `schema` declares, which may use this dataset's dimensions.
  void add(const Schema& schema) { check(zarr_dataset_add(c_handle(), schema.c_handle(), 0)); }

  // The same, but a variable that is already there loses its values.
  void add_or_replace(const Schema& schema) { check(zarr_dataset_add(c_handle(), schema.c_handle(), 1)); }

  // The names in the dataset's own group, sorted. The variables are those that are not coordinates.
  std::vector<std::string> dimensions() const {
    return detail::get_names(zarr_dataset_dimensions, c_handle());
  }
  std::vector<std::string> coordinates() const {
    return detail::get_names(zarr_dataset_coordinates, c_handle());
  }
  std::vector<std::string> variables() const { return detail::get_names(zarr_dataset_variables, c_handle()); }

  Dimension dimension(std::string_view name) const {
    Dimension out{};
    out.grows = detail::get<std::int32_t>(zarr_dataset_dimension, c_handle(),
                                          detail::terminated(name).c_str(), &out.length, &out.chunk) != 0;
    return out;
  }

  // In the order of the variable's axes.
  std::vector<std::string> dimensions_of(std::string_view variable) const {
    return detail::get_names(zarr_dataset_variable_dimensions, c_handle(),
                             detail::terminated(variable).c_str());
  }

  // A type that holds the variable's values once they are unpacked and masked.
  DType dtype(std::string_view variable) const {
    return static_cast<DType>(
        detail::get<zarr_dtype>(zarr_dataset_dtype, c_handle(), detail::terminated(variable).c_str()));
  }

  // A variable or coordinate as an array, for its attributes and stored values.
  Array array(std::string_view variable) const {
    return Array::adopt(
        detail::get<zarr_array*>(zarr_dataset_array, c_handle(), detail::terminated(variable).c_str()));
  }

  Attributes attrs() const { return detail::attributes(shared(), zarr_dataset_attrs); }

  // The shape of what read() gives.
  Shape shape(const Variables& names, const Labels& labels = Labels()) const {
    Shape out(ZARR_MAX_RANK);
    std::int32_t rank = 0;
    check(zarr_dataset_shape(c_handle(), names.c_name(), names.with(labels).c_handle(), &rank, out.data()));
    out.resize(static_cast<std::size_t>(rank));
    return out;
  }

  // Where the selected labels lie along a dimension that has a coordinate.
  std::vector<std::int64_t> positions(std::string_view name, const Labels& labels) const {
    std::vector<std::int64_t> out(detail::element_count(shape(name, labels), sizeof(std::int64_t)));
    check(zarr_dataset_positions(c_handle(), detail::terminated(name).c_str(), labels.c_handle(), out.size(),
                                 out.data()));
    return out;
  }

  // As the reads of Array. As std::string, a CF time gives dates. As a std::chrono::duration, a variable of
  // durations is converted exactly, and a missing one is min().
  template <class T>
  std::vector<T> read(const Variables& names, const Labels& labels = Labels()) const {
    if constexpr (detail::is_string<T>) {
      return detail::get_strings(zarr_dataset_read_strings, c_handle(), names.c_name(),
                                 names.with(labels).c_handle());
    } else if constexpr (detail::is_duration<T>) {
      return read_durations<T>(names, labels);
    } else {
      return detail::read_vector<T>(shape(names, labels),
                                    [&](const Buffer& out) { read_into(names, labels, out); });
    }
  }

  template <class T>
  Block<T> read_block(const Variables& names, const Labels& labels = Labels()) const {
    Block<T> out(shape(names, labels));
    read_into(names, labels, out);
    return out;
  }

  void read_into(const Variables& names, const Buffer& out) const { read_into(names, Labels(), out); }
  void read_into(const Variables& names, const Labels& labels, const Buffer& out) const {
    transfer(zarr_dataset_read, names, labels, detail::Access::memory(out));
  }

  // Unless `labels` select along the growing dimension, the values belong to the steps begun last.
  void write(const Variables& names, const Values& values) { write(names, Labels(), values); }
  void write(const Variables& names, const Labels& labels, const Values& values) {
    if (!detail::Access::is_strings(values))
      return transfer(zarr_dataset_write, names, labels, detail::Access::memory(values));
    detail::pass_strings(values, zarr_dataset_write_strings, c_handle(), names.c_name(),
                         names.with(labels).c_handle());
  }

  // The number of committed steps, which is where a resumed run goes on.
  std::int64_t steps() const { return detail::get<std::int64_t>(zarr_dataset_steps, c_handle()); }

  // The committed steps that a crash of the node has taken, and that steps() no longer counts.
  std::int64_t lost_steps() const { return detail::get<std::int64_t>(zarr_dataset_lost_steps, c_handle()); }

  // Chooses the dimension that grows, in a dataset from elsewhere where that is not its time.
  void set_growing(std::string_view name) {
    check(zarr_dataset_set_growing(c_handle(), detail::terminated(name).c_str()));
  }

  // Begins a step at a time, a date, a duration or another label.
  void begin_step(const Values& label) {
    if (!detail::Access::is_single(label))
      detail::refuse("begin_step takes one label; begin_steps takes a list");
    begin(label);
  }

  // Begins one step for each label. They are then written together.
  void begin_steps(const Values& labels) {
    // Or begin_steps(3) would pass for three steps.
    if (detail::Access::is_single(labels))
      detail::refuse("begin_steps takes a list of labels; begin_step takes one");
    begin(labels);
  }

  // For a growing dimension without a coordinate.
  void begin_unlabelled_steps(Index count = 1) {
    if (count < 0) detail::refuse("cannot begin " + std::to_string(count) + " steps");
    check(zarr_dataset_begin_steps(c_handle(), static_cast<std::size_t>(count), ZARR_STORED, nullptr));
  }

  // Shows the open steps, and changed attributes, to readers.
  void commit() { check(zarr_dataset_commit(c_handle())); }

  // Keeps the first `count` committed steps, and drops all others, open ones too.
  void truncate(Index count) { check(zarr_dataset_truncate(c_handle(), count)); }

  // Keeps the steps that had ended by a date, a duration, or a time in the units of their coordinate.
  void truncate_after(const Label& time) {
    check(zarr_dataset_truncate_after_label(c_handle(), time.type_, time.data()));
  }

  // Appends and commits the steps of a dataset with the same variables and other coordinates.
  void append(const Dataset& source) { check(zarr_dataset_append(c_handle(), source.c_handle())); }

  // Begins the model's step, and stores each period of the streams that has ended by then. Both numbers are
  // in the schema's units, and a `step` of 0 keeps the last one's length. The first call starts the run, or
  // resumes it from the checkpoint that was made just before `time`.
  void advance(double time, double step = 0) { check(zarr_dataset_advance(c_handle(), time, step)); }

  // Gives a field's values in this step to its statistics. Those that are NaN or missing are skipped.
  void sample(std::string_view field, const Values& values) {
    const std::string name = detail::terminated(field);
    const auto memory = detail::Access::memory(values);
    if (memory.layout)
      return detail::pass_strided(memory, zarr_dataset_sample_strided, c_handle(), name.c_str());
    detail::pass_memory(memory, zarr_dataset_sample, c_handle(), name.c_str());
  }

  // Stores the sums of the unfinished periods, to resume from. Only the latest `keep` stay, or with 0 all.
  void checkpoint(int keep = 0) { check(zarr_dataset_checkpoint(c_handle(), keep)); }

  // The dates at which a run can resume, from the earliest.
  std::vector<std::string> checkpoints() const {
    return detail::get_names(zarr_dataset_checkpoints, c_handle());
  }

  // Ends a run for good, and stores the unfinished periods with bounds that cover what was sampled.
  void end_periods() { check(zarr_dataset_end_periods(c_handle())); }

  // Reads the metadata again, to follow a writer.
  void refresh() { check(zarr_dataset_refresh(c_handle())); }

 private:
  explicit Dataset(zarr_dataset* handle) : Closable(handle) {}

  template <class T>
  std::vector<T> read_durations(const Variables& names, const Labels& labels) const {
    using Rep = typename T::rep;
    constexpr bool is_real = std::is_floating_point_v<Rep>;
    using Tick =
        std::chrono::duration<std::int64_t, std::conditional_t<is_real, std::nano, typename T::period>>;
    std::vector<std::int64_t> ticks(detail::element_count(shape(names, labels), sizeof(std::int64_t)));
    check(zarr_dataset_read_durations(c_handle(), names.c_name(), labels.c_handle(),
                                      detail::duration_text(Tick(1)).c_str(), ticks.size(), ticks.data()));
    std::vector<T> out;
    out.reserve(ticks.size());
    for (const std::int64_t count : ticks) {
      const bool is_missing = count == std::numeric_limits<std::int64_t>::min();
      out.push_back(is_missing ? T::min() : std::chrono::duration_cast<T>(Tick(count)));
      const bool fits = is_real || is_missing || static_cast<std::int64_t>(out.back().count()) == count;
      if (!fits || (std::is_unsigned_v<Rep> && count < 0))
        throw Error(ErrorKind::out_of_range,
                    "a duration of " + std::to_string(count) + " ticks does not fit its type");
    }
    return out;
  }

  void begin(const Values& labels) {
    if (detail::Access::is_strings(labels))
      return detail::pass_strings(labels, zarr_dataset_begin_steps_strings, c_handle());
    const auto memory = detail::Access::memory(labels);
    check(zarr_dataset_begin_steps(c_handle(), detail::Access::count(labels), memory.type, memory.data));
  }

  template <class Function, class Pointer>
  void transfer(Function function, const Variables& names, const Labels& labels,
                const detail::Memory<Pointer>& memory) const {
    const Labels chosen = names.with(labels);
    if (const detail::Layout* layout = memory.layout) {
      std::size_t width = zarr_dtype_bytes(memory.type);
      if (width == 0) width = array(names.names_.at(0)).element_bytes();
      check(zarr_labels_set_memory_layout(
          chosen.c_handle(), detail::rank_of(layout->shape), layout->shape.data(),
          layout->stride_bytes(layout->shape, width).data(), detail::to_bytes(layout->offset, width)));
    }
    detail::pass_memory(memory, function, c_handle(), names.c_name(), chosen.c_handle());
  }
};

}  // namespace zarr

#endif
