// zarrctl copy: copies, rechunks and converts.
#include "copy_arguments.h"

namespace zarrctl {
namespace {

int run_copy(const Arguments& arguments, Output& out) {
  const Store source = open_store(arguments);
  const Copy copy = describe_copy(arguments, source.get());
  set_copy_target(copy.get(), arguments);
  plan_or_copy(copy.get(), arguments, out);
  return 0;
}

}  // namespace

Command copy_command() {
  return {"copy",
          "Copy a hierarchy, perhaps into other chunks, codecs or another format",
          "What no option changes stays as it is. An interrupted copy does not open until --resume has\n"
          "finished it. Prints nothing on success.",
          copy_options(),
          {"copy climate.zarr series.zarr --chunks time=-1,lat=10,lon=10 --max-memory 256M",
           "copy climate.zarr old.zip --zarr-format 2 --variables temperature --region time=0:31"},
          run_copy,
          {"SRC DST", 2, 2}};
}

}  // namespace zarrctl
