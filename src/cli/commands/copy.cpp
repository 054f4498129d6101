// zarrctl copy: copies, rechunks and converts.
#include "cli/commands/copy_arguments.h"
#include "netcdf/jobs/file_names.h"

namespace zarrctl {
namespace {

int run_copy(const Arguments& arguments, Output& out) {
  // A target that cannot be written is told before a long look at the sources.
  netcdf::export_path(arguments.operands.back());
  const Settings settings = Settings::resolve(source_options(arguments));
  const auto source = open_operand(arguments.store, Mode::read, settings);
  plan_or_copy(copy_request(arguments, std::make_shared<Hierarchy>(source, settings)), arguments, out);
  return 0;
}

}  // namespace

Command copy_command() {
  std::vector<Option> options = copy_options();
  options.push_back({"split", "variable,year", "one netCDF file for each variable, each year, or both",
                     "variable|year|variable,year"});
  return {"copy",
          "Copy a hierarchy into other chunks, codecs or formats, netCDF among them",
          "What no option changes stays as it is. An interrupted copy does not open until --resume has\n"
          "finished it. Prints nothing on success.\n"
          "SRC may be a netCDF file, or several, which are joined along time. A DST that ends in .nc is\n"
          "written as a netCDF-4 file, and one such as out/{variable}_{year}.nc as many.",
          std::move(options),
          {"copy climate.zarr series.zarr --chunks time=-1,lat=10,lon=10 --max-memory 256M",
           "copy climate.zarr old.zip --zarr-format 2 --variables temperature --region time=0:31"},
          run_copy,
          {"SRC... DST", 2, SIZE_MAX}};
}

}  // namespace zarrctl
