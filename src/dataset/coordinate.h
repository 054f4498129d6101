// The labels of one dimension, and the search for their positions.
#pragma once

#include <chrono>

#include "dataset/labels.h"
#include "dataset/variable.h"

namespace zarr::core {

// Invariant: `order_` sorts `labels_`.
class Coordinate {
 public:
  // Reads the first `length` labels of a 1-D variable.
  Coordinate(std::shared_ptr<Variable> variable, int64_t length);
  // With texts that the caller has read from it.
  Coordinate(std::shared_ptr<Variable> variable, const std::vector<std::string>& texts);

  Variable& variable() const { return *variable_; }
  // False once this process may have changed the labels, through any handle of the store.
  bool is_fresh() const { return write_count_ == count_writes(); }
  // Whether another process has stored the first or the last labels anew. A remote store is asked once a
  // second.
  bool is_rewritten() const;
  int64_t size() const { return static_cast<int64_t>(labels_.size()); }

  // A text is a date or a duration, unless the labels are strings. Throws Kind::not_found, naming the label.
  Query::AxisQuery select(const LabelList& list, const std::optional<LabelTolerance>& tolerance) const;
  Query::AxisQuery select(const LabelRange& range) const;

  // The labels as they would be stored. Throws if one cannot be, or may not follow the others.
  std::vector<Label> check_next(const std::vector<Label>& given) const;
  void append(const std::vector<Label>& checked);

 private:
  using Places = std::pair<size_t, size_t>;  // a stretch of `order_`

  uint64_t count_writes() const {
    return variable_->array().hierarchy().chunks().write_count(variable_->path());
  }
  void sort_labels();
  std::string read_versions(int64_t length) const;
  Label as_stored(const Label& given) const;
  Places equal_to(const Label& label, bool as_float32) const;
  Places at_instant(const TimeCode& time, Instant instant) const;
  Places at_duration(Duration duration) const;
  Places covered_by(const Label& end) const;
  bool runs_backwards(const LabelRange& range) const;
  template <class IsBefore>
  size_t first_not(const IsBefore& is_before) const;
  std::string suggest_text(const std::string& label) const;
  int64_t position_of(const Label& label, bool was_float32,
                      const std::optional<LabelTolerance>& tolerance) const;
  bool is_within(const LabelTolerance& tolerance, const Label& given, const Number& number,
                 const Number& found) const;
  std::optional<size_t> nearest(const Number& number) const;
  std::string describe(const Label& stored) const;
  void require_suitable(const Label& label) const;
  const Number& number_at(size_t place) const { return std::get<Number>(labels_[order_[place]]); }

  std::shared_ptr<Variable> variable_;
  uint64_t write_count_;  // of the variable, when the labels were read
  mutable std::atomic<std::chrono::steady_clock::time_point> compared_at_ = std::chrono::steady_clock::now();
  std::string versions_;  // of those chunks, before they were read
  DataType type_;
  std::optional<DurationCode> durations_;
  std::vector<Label> labels_;
  Shape order_;  // the positions by rising label, without those of NaN
};

}  // namespace zarr::core
