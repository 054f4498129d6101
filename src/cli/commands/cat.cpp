// zarrctl cat: prints an array's values.
#include "cli/formats/array_values.h"
#include "cli/formats/format.h"
#include "cli/stores.h"

namespace zarrctl {
namespace {

int run_cat(const Arguments& arguments, Output& out) {
  const Format write = chosen_format(arguments);
  const Slice slice(arguments.value("slice").value_or(""));
  Array array = open_array(arguments);
  // A pipe may lead to a pager, on the same terminal as the bar.
  const ArrayValues values(array, slice, output_is_file() ? "cat" : nullptr);
  array.with_error_context([&] { write(values, out); });
  return 0;
}

}  // namespace

Command cat_command() {
  return {"cat",
          "Print an array's values",
          "The text format shows only the corners of more than 1000 elements; the others print all.",
          {{"slice", "SLICE", "a part, as in Python: 0:10,:,5 or ::-2 or ...,-1"}, format_option},
          {"cat climate.zarr temperature --slice 0:10,90,180", "cat climate.zarr lat --format json",
           "cat climate.zarr temperature --slice -1 --format csv > last-day.csv",
           "cat climate.zarr temperature --slice ...,0 --format npy > meridian.npy"},
          run_cat};
}

}  // namespace zarrctl
