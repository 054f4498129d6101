// Owners for the library's handles, and its statuses as exceptions.
#pragma once

#include <zarr.h>

#include <memory>
#include <string>
#include <vector>

#include "cli/stores.h"

namespace zarrctl {

template <auto release>
struct Releaser {
  template <class Handle>
  void operator()(Handle* handle) const {
    release(handle);
  }
};

// Closing a handle that only read has nothing to report. Writers close by hand and check.
using Options = std::unique_ptr<zarr_options, Releaser<zarr_options_free>>;
using Store = std::unique_ptr<zarr_store, Releaser<zarr_store_close>>;
using Array = std::unique_ptr<zarr_array, Releaser<zarr_array_close>>;
using Group = std::unique_ptr<zarr_group, Releaser<zarr_group_close>>;
using Selection = std::unique_ptr<zarr_selection, Releaser<zarr_selection_free>>;
using Strings = std::unique_ptr<zarr_strings, Releaser<zarr_strings_free>>;
using Memory = std::unique_ptr<void, Releaser<zarr_free>>;

// Throws the library's message. An invalid argument came from the command line, so it is a UsageError.
void check(zarr_status status);

// Calls a function whose last parameter is `out`, and returns that.
template <class Out, class Function, class... Inputs>
Out get(Function function, Inputs... inputs) {
  Out out{};
  check(function(inputs..., &out));
  return out;
}

// These copy and release what the library returned.
std::string take(char* text);
Words take(zarr_names* names);

// Calls a getter of one value per axis, such as zarr_array_shape.
Shape per_axis(zarr_status (*getter)(zarr_array*, int32_t, int64_t*), zarr_array* array);

inline int32_t rank_of(const Shape& shape) { return static_cast<int32_t>(shape.size()); }

// The product of the lengths, or INT64_MAX if it is larger.
int64_t element_count(const Shape& shape);

// Of a time, such as "10ms"; empty if it has none.
std::string time_unit_of(zarr_array* array);

// A zarr_progress_fn. Its `bar` is a ProgressBar.
zarr_status report_progress(void* bar, int64_t done, int64_t total, zarr_call* call);

Options store_options(const Arguments& arguments, Side side = Side::source);
Store open_store(const Arguments& arguments, const char* mode = "r", Side side = Side::source);
Array open_array(zarr_store* store, const std::string& path);
Group open_group(zarr_store* store, const std::string& path);

// False for an absent node too: opening it as a group then says what is nearby.
bool is_array(zarr_store* store, const std::string& path);

inline std::string member_path(const std::string& group, const std::string& name) {
  return group.empty() ? name : group + '/' + name;
}

}  // namespace zarrctl
