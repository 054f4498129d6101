// Selecting from a dataset by the values of its coordinates.
#ifndef ZARR_CPP_LABELS_HPP
#define ZARR_CPP_LABELS_HPP

#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "zarr/cpp/indices.hpp"
#include "zarr/cpp/memory.hpp"
#include "zarr/cpp/text.hpp"

namespace zarr {

// A parameter that takes one number, string, date or duration exactly, or std::nullopt for an open end.
class Label {
 public:
  Label(std::nullopt_t /*open*/ = std::nullopt) {}

  template <class T, std::enable_if_t<detail::is_number<T> || detail::is_textual<T>, int> = 0>
  Label(const T& value) {
    if constexpr (detail::is_number<T>) {
      type_ = detail::code(dtype_of<T>);
      bytes_.emplace(reinterpret_cast<const char*>(&value), sizeof value);
    } else {
      bytes_ = detail::terminated(detail::Access::strings(value)[0]);
    }
  }

  template <class T>
  Label(const std::optional<T>& value) : Label(value ? Label(*value) : Label()) {}

 private:
  friend class Labels;
  friend class Dataset;

  const char* data() const { return bytes_ ? bytes_->c_str() : nullptr; }

  zarr_dtype type_ = ZARR_STRING;
  std::optional<std::string> bytes_;
};

// One list or range for each dimension that is named; the others are taken whole. Every dimension stays
// an axis. It serves any number of calls, and a dimension that a variable lacks is ignored.
class Labels {
 public:
  // Explicit, so that empty braces are never taken for everything.
  explicit Labels() : handle_(detail::make<zarr_labels, zarr_labels_free>(zarr_labels_new)) {}

  // Moving copies, so that there is no empty state.
  Labels(const Labels& other)
      : handle_(detail::make<zarr_labels, zarr_labels_free>(zarr_labels_copy, other.c_handle())) {}
  Labels& operator=(const Labels& other) {
    if (this != &other) Labels(other).handle_.swap(handle_);
    return *this;
  }

  // One label or a list, in this order: numbers, strings, durations, or dates such as "2000-01-31 12:00".
  Labels& at(std::string_view dimension, const Values& labels) {
    const std::string name = detail::terminated(dimension);
    if (detail::Access::is_strings(labels)) {
      detail::pass_strings(labels, zarr_labels_set_strings, c_handle(), name.c_str());
    } else {
      const auto memory = detail::Access::memory(labels);
      check(zarr_labels_set_numbers(c_handle(), name.c_str(), detail::Access::count(labels), memory.type,
                                    memory.data));
    }
    return *this;
  }

  // The nearest label to each, if it is no further away than `tolerance`: a number in the coordinate's units,
  // or a duration.
  Labels& nearest(std::string_view dimension, const Values& labels,
                  const Label& tolerance = std::numeric_limits<double>::infinity()) {
    at(dimension, labels);
    check(zarr_labels_set_tolerance(c_handle(), detail::terminated(dimension).c_str(), tolerance.type_,
                                    tolerance.data()));
    return *this;
  }

  // All labels from `first` to `last`, both included, in that direction. As a date, "2000-02" is that whole
  // month. std::nullopt leaves an end open.
  Labels& between(std::string_view dimension, const Label& first, const Label& last) {
    check(zarr_labels_set_between(c_handle(), detail::terminated(dimension).c_str(), first.type_,
                                  first.data(), last.type_, last.data()));
    return *this;
  }

  // By position: the `count` positions start, start + step, ...
  Labels& positions(std::string_view dimension, Index start, Index count, Index step = 1) {
    check(zarr_labels_set_positions(c_handle(), detail::terminated(dimension).c_str(), start, count, step));
    return *this;
  }

  // Moves values as they are stored: not packed, and not masked.
  Labels& raw(bool as_stored = true) {
    check(zarr_labels_set_raw(c_handle(), as_stored ? 1 : 0));
    return *this;
  }

  // For calling the C API. This object still owns the handle.
  zarr_labels* c_handle() const noexcept { return handle_.get(); }

 private:
  detail::Owned<zarr_labels, zarr_labels_free> handle_;
};

}  // namespace zarr

#endif
