// Jobs that read a whole array or hierarchy: verify, diff, stats and tune.
#ifndef ZARR_CPP_INSPECTION_HPP
#define ZARR_CPP_INSPECTION_HPP

#include <cstddef>
#include <cstdint>
#include <limits>
#include <locale>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "zarr/cpp/progress.hpp"
#include "zarr/cpp/store.hpp"

namespace zarr {

// What a job found: rows, each with the named fields that apply to it. It needs no open store.
class Report {
 public:
  std::size_t size() const { return zarr_report_count(handle_.get()); }
  bool empty() const { return size() == 0; }

  std::vector<std::string> fields(std::size_t row) const {
    return detail::get_names(zarr_report_fields, handle_.get(), row);
  }

  // Any field, if the row has it. A number is spelled exactly.
  std::optional<std::string> text(std::size_t row, std::string_view field) const {
    const char* found = zarr_report_text(handle_.get(), row, detail::terminated(field).c_str());
    return found != nullptr ? std::optional<std::string>(found) : std::nullopt;
  }

  // These throw unless the row has the field, and it is such a number.
  std::int64_t integer(std::size_t row, std::string_view field) const {
    return detail::get<std::int64_t>(zarr_report_integer, handle_.get(), row,
                                     detail::terminated(field).c_str());
  }
  double real(std::size_t row, std::string_view field) const {
    return detail::get<double>(zarr_report_real, handle_.get(), row, detail::terminated(field).c_str());
  }

 private:
  friend class Inspection;
  detail::Owned<zarr_report, zarr_report_free> handle_;
};

// The node at `path` and all below it. zarr/inspection.h lists each job's settings and its rows' fields.
// It keeps its store alive, can be moved but not copied, and is for one thread at a time.
class Inspection {
 public:
  explicit Inspection(const Store& store, std::string_view path = "")
      : handle_(detail::open_node<zarr_inspection>(zarr_inspection_new, store, path)) {}

  // `value` is text, a path, a number or a bool.
  template <class T>
  Inspection& set(std::string_view key, const T& value) {
    std::ostringstream spelled;
    spelled.imbue(std::locale::classic());
    spelled.precision(std::numeric_limits<double>::max_digits10);
    if constexpr (std::is_arithmetic_v<T>) {
      spelled << std::boolalpha << value;
    } else {
      spelled << std::string(value);  // a stream would put a path in quotes
    }
    check(zarr_inspection_set(handle_.get(), detail::terminated(key).c_str(),
                              detail::terminated(spelled.str()).c_str()));
    return *this;
  }

  // Damage, or a difference, is a row and no failure.
  Report verify(const Progress& progress = {}) { return run(progress, zarr_inspection_verify); }
  Report diff(const Store& other, std::string_view path = "", const Progress& progress = {}) {
    return run(progress, zarr_inspection_diff, other.c_handle(), detail::terminated(path).c_str());
  }

  // A row for each array, and for each codec that was tried.
  Report stats(const Progress& progress = {}) { return run(progress, zarr_inspection_stats); }
  Report tune(const Progress& progress = {}) { return run(progress, zarr_inspection_tune); }

 private:
  template <class Job, class... Arguments>
  Report run(const Progress& progress, Job job, Arguments... arguments) {
    Report report;
    detail::with_progress(zarr_inspection_set_progress, handle_.get(), progress, [&] {
      report.handle_ = detail::make<zarr_report, zarr_report_free>(job, handle_.get(), arguments...);
    });
    return report;
  }

  detail::Owned<zarr_inspection, zarr_inspection_free> handle_;
};

}  // namespace zarr

#endif
