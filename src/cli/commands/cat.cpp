// zarrctl cat: prints an array's values.
#include <utility>

#include "cli/formats/array_values.h"
#include "cli/formats/format.h"
#include "cli/formats/unpacked_values.h"
#include "cli/stores.h"

namespace zarrctl {
namespace {

int run_cat(const Arguments& arguments, Output& out) {
  const Format write = chosen_format(arguments);
  if (arguments.has("unpack") && arguments.has("no-unpack"))
    throw usage_error("--unpack and --no-unpack contradict each other");
  const bool is_for_people = write == write_text || write == write_csv;
  const bool unpacks = arguments.has("unpack") || (is_for_people && !arguments.has("no-unpack"));
  const Slice slice(arguments.value("slice").value_or(""));
  const TypedLabels labels = selected_labels(arguments);
  Array array = open_array(arguments);
  // A pipe may lead to a pager, on the same terminal as the bar.
  const ArrayValues stored(array, slice, find_cut(array, labels), output_is_file() ? "cat" : nullptr);
  array.with_error_context([&] {
    const auto unpacked =
        unpacks ? unpack_values(stored, array, write == write_npy || write == write_raw) : nullptr;
    write(unpacked ? std::as_const(*unpacked) : stored, out);
  });
  return 0;
}

}  // namespace

Command cat_command() {
  return {
      "cat",
      "Print an array's values",
      "The text format shows only the corners of more than 1000 elements; the others print all. Text and\n"
      "CSV are unpacked, as xarray shows them. The other formats give the stored values.",
      {{"slice", "SLICE", "a part, as in Python: 0:10,:,5 or ::-2 or ...,-1"},
       select_option,
       format_option,
       {"unpack", nullptr, "apply scale, offset and missing values, and give times as dates"},
       {"no-unpack", nullptr, "give the stored values, also as text and CSV"}},
      {"cat climate.zarr temperature --slice 0:10,90,180", "cat climate.zarr lat --format json",
       "cat climate.zarr temperature --select time=2021-07,lat=51.5N,lon=3W --format csv > july.csv",
       "cat climate.zarr temperature --slice -1 --format csv > last-day.csv",
       "cat climate.zarr temperature --slice ...,0 --format npy > meridian.npy"},
      run_cat};
}

}  // namespace zarrctl
