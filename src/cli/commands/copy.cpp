// zarrctl copy: copies, rechunks and converts.
#include "netcdf/copy.h"

#include "cli/commands/copy_arguments.h"
#include "cli/failure.h"

namespace zarrctl {
namespace {

int run_copy(const Arguments& arguments, Output& out) {
  const Files files = files_among(arguments.operands);
  if (files.sources.empty() && (arguments.has("join") || arguments.has("unpack")))
    throw UsageError("--join and --unpack apply only where the source is netCDF files");
  if (files.sources.empty() && files.target.empty()) {
    const Store source = open_store(arguments);
    const Copy copy = describe_copy(arguments, source.get());
    set_copy_target(copy.get(), arguments);
    plan_or_copy(copy.get(), arguments, out);
    return 0;
  }
#ifdef ZARR_HAVE_NETCDF
  netcdf::copy_files(files, arguments, out);
  return 0;
#else
  throw Failure(
      (files.sources.empty() ? files.target : files.sources[0]) +
      ": this zarrctl was built without netCDF; install libnetcdf and rebuild with ZARR_USE_NETCDF=ON");
#endif
}

}  // namespace

Command copy_command() {
  std::vector<Option> options = copy_options();
  options.push_back({"join", "DIMENSION", "what several netCDF files join along; by default their time"});
  options.push_back(
      {"unpack", nullptr, "apply a netCDF file's scale_factor and add_offset, and store reals"});
  return {"copy",
          "Copy a hierarchy into other chunks, codecs or formats, netCDF among them",
          "What no option changes stays as it is. An interrupted copy does not open until --resume has\n"
          "finished it. Prints nothing on success.\n"
          "SRC may be a netCDF file, or several, which are joined along time. A DST that ends in .nc is\n"
          "written as a netCDF-4 file.",
          std::move(options),
          {"copy climate.zarr series.zarr --chunks time=-1,lat=10,lon=10 --max-memory 256M",
           "copy climate.zarr old.zip --zarr-format 2 --variables temperature --region time=0:31"},
          run_copy,
          {"SRC... DST", 2, SIZE_MAX}};
}

}  // namespace zarrctl
