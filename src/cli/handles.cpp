// Opens stores and nodes through the C API.
#include "cli/handles.h"

#include "cli/commands/copy_operands.h"
#include "cli/failure.h"
#include "cli/progress.h"

namespace zarrctl {

void check(zarr_status status) {
  if (status == ZARR_INVALID_ARGUMENT) throw UsageError(zarr_last_error());
  if (status != ZARR_OK) throw Failure(zarr_last_error());
}

std::string take(char* text) {
  const Memory owner(text);
  return text;
}

Words take(zarr_names* names) {
  const std::unique_ptr<zarr_names, Releaser<zarr_names_free>> owner(names);
  Words words;
  for (size_t i = 0; i < zarr_names_count(names); ++i) words.emplace_back(zarr_names_at(names, i));
  return words;
}

Shape per_axis(zarr_status (*getter)(zarr_array*, int32_t, int64_t*), zarr_array* array) {
  Shape values(static_cast<size_t>(get<int32_t>(zarr_array_rank, array)));
  check(getter(array, rank_of(values), values.data()));
  return values;
}

int64_t element_count(const Shape& shape) {
  int64_t count = 1;
  for (const int64_t length : shape) {
    if (__builtin_mul_overflow(count, length, &count)) count = INT64_MAX;
  }
  return count;
}

std::string time_unit_of(zarr_array* array) {
  const std::string name = take(get<char*>(zarr_array_data_type, array));
  const size_t open = name.find('[');
  return open == std::string::npos || open == 0 ? "" : name.substr(open + 1, name.size() - open - 2);
}

zarr_status report_progress(void* bar, int64_t done, int64_t total, zarr_call* call) {
  try {
    static_cast<ProgressBar*>(bar)->progress()(done, total);
    return ZARR_OK;
  } catch (const std::exception&) {
    const core::Error error = core::current_error();
    zarr_call_set_message(call, error.what());
    return static_cast<zarr_status>(error.kind());
  }
}

Options store_options(const Arguments& arguments, Side side) {
  Options options(get<zarr_options*>(zarr_options_new));
  for (const std::string name : {"option", side == Side::source ? "source-option" : "target-option"}) {
    for (const std::string& setting : arguments.all(name)) {
      const size_t equals = setting.find('=');
      if (equals == std::string::npos) throw UsageError("--" + name + " needs KEY=VALUE, such as threads=4");
      check(zarr_options_set(options.get(), setting.substr(0, equals).c_str(), &setting[equals + 1]));
    }
  }
  return options;
}

Store open_store(const Arguments& arguments, const char* mode, Side side) {
  try {
    return Store(get<zarr_store*>(zarr_store_open, arguments.store.c_str(), mode,
                                  store_options(arguments, side).get()));
  } catch (const Failure&) {
    refuse_as_store(arguments.store);
    throw;
  }
}

Array open_array(zarr_store* store, const std::string& path) {
  return Array(get<zarr_array*>(zarr_array_open, store, path.c_str()));
}

Group open_group(zarr_store* store, const std::string& path) {
  return Group(get<zarr_group*>(zarr_group_open, store, path.c_str()));
}

bool is_array(zarr_store* store, const std::string& path) {
  return get<zarr_kind>(zarr_node_kind, store, path.c_str()) == ZARR_KIND_ARRAY;
}

}  // namespace zarrctl
