// zarrctl copy: copies, rechunks and converts.
#include "copy/copy.h"

#include <filesystem>

#include "cli/commands/copy_arguments.h"
#include "cli/commands/copy_operands.h"
#include "cli/progress.h"
#include "netcdf/stores.h"

namespace zarrctl {
namespace {

#ifdef ZARR_HAVE_NETCDF
void print_note(const std::string& note) { print_error("note: " + note); }

int deflate_level(const Arguments& arguments) {
  const std::string codec = arguments.value("codec").value_or("zlib");
  if (codec == "none") return 0;
  const std::string level = codec.substr(std::min<size_t>(4, codec.size()));
  if (codec.starts_with("zlib") || codec.starts_with("gzip")) {
    if (level.empty()) return 1;
    if (level.size() == 2 && level[0] == ':' && level[1] >= '0' && level[1] <= '9') return level[1] - '0';
  }
  throw usage_error("--codec for a netCDF file is none, zlib or zlib:LEVEL, not " + quote(codec));
}

// Returns false if the export is to be skipped.
bool check_export(const Files& files, const Arguments& arguments) {
  namespace fs = std::filesystem;
  for (const char* option : {"shards", "zarr-format", "resume", "metadata-only"}) {
    if (arguments.has(option)) throw usage_error("--", option, " does not apply to writing a netCDF file");
  }
  std::error_code ignored;
  if (!fs::exists(fs::symlink_status(files.target, ignored))) return true;
  if (!fs::is_regular_file(files.target, ignored))
    throw Error(Kind::exists, files.target,
                ": this name is that of a netCDF file, but something else is there");
  for (const std::string& source : files.sources) {
    if (fs::equivalent(source, files.target, ignored))
      throw usage_error(files.target, ": the target is also a source");
  }
  const std::string if_exists = arguments.value("if-exists").value_or("fail");
  if (if_exists == "fail")
    throw Error(Kind::exists, files.target, ": the file exists; --if-exists replace would replace it");
  return if_exists != "skip";
}

// Takes from --max-memory what libnetcdf needs for chunks of this size.
void reserve_memory(CopyRequest& request, size_t chunk_bytes, const Arguments& arguments) {
  const size_t reserved = netcdf::library_bytes(chunk_bytes);
  if (!request.max_memory || reserved == 0) return;
  request.max_memory = std::max(*request.max_memory, reserved + 1) - reserved;
  const size_t least = least_copy_memory(request);
  if (*request.max_memory >= least) return;
  throw Error(Kind::limit, "--max-memory ", arguments.value("max-memory").value(),
              " is too small for netCDF chunks of ", size_text(chunk_bytes), "; the least that would do is ",
              divide_up<size_t>(reserved + least, 1 << 20), 'M');
}

void export_file(const netcdf::TargetFile& file, const CopyRequest& asked, size_t source_chunk_bytes,
                 const Arguments& arguments, Output& out) {
  ProgressBar bar("copy", !file.is_dry_run);  // From here on, Ctrl-C removes the unfinished file.
  CopyRequest request = asked;
  const auto target = netcdf::create_target(file, request, print_note);
  reserve_memory(request, std::max(source_chunk_bytes, target->largest_chunk_bytes()), arguments);
  if (file.is_dry_run) return plan_or_copy(request, arguments, out);
  request.progress = bar.progress();
  try {
    core::run_copy(request);
    target->finish(request.progress);
  } catch (const Error& error) {
    if (error.kind() != Kind::cancelled) throw;
    // An export cannot be resumed, as other copies can.
    throw Error(Kind::cancelled, file.path, ": interrupted");
  }
}

void convert(const Files& files, const Arguments& arguments, Output& out) {
  const bool exports = !files.target.empty();
  if (exports && !check_export(files, arguments)) return;
  const netcdf::TargetFile file{files.target, exports ? deflate_level(arguments) : 0,
                                arguments.has("dry-run")};
  if (files.sources.empty())
    return export_file(file, copy_request(arguments, open_hierarchy(arguments)), 0, arguments, out);

  const auto source =
      netcdf::open_source({files.sources, arguments.value("join").value_or(""), arguments.has("unpack")});
  const Settings settings = Settings::resolve(option_list(arguments));
  CopyRequest request = copy_request(arguments, std::make_shared<Hierarchy>(source, settings));
  request.source_version = [source] { return source->version(); };
  if (!exports && !request.codecs) request.set("codec", "blosc");
  request.array_needs_group = exports;
  const size_t chunk_bytes = source->check_copy(request, print_note);
  if (exports) return export_file(file, request, chunk_bytes, arguments, out);
  reserve_memory(request, chunk_bytes, arguments);
  plan_or_copy(request, arguments, out);
}

// The library states the cause, and this adds the option that helps.
void copy_netcdf(const Files& files, const Arguments& arguments, Output& out) {
  try {
    convert(files, arguments, out);
  } catch (netcdf::BadVariable& error) {
    error.append("; --variables can choose what to copy");
    throw;
  } catch (netcdf::NoJoinDimension& error) {
    error.append("; name the one to join along with --join");
    throw;
  }
}
#else
void copy_netcdf(const Files& files, const Arguments&, Output&) {
  throw Error(
      Kind::unsupported, files.sources.empty() ? files.target : files.sources[0],
      ": this zarrctl was built without netCDF; install libnetcdf and rebuild with ZARR_USE_NETCDF=ON");
}
#endif

int run_copy(const Arguments& arguments, Output& out) {
  const Files files = files_among(arguments.operands);
  if (files.sources.empty() && (arguments.has("join") || arguments.has("unpack")))
    throw usage_error("--join and --unpack apply only where the source is netCDF files");
  if (files.sources.empty() && files.target.empty()) {
    plan_or_copy(copy_request(arguments, open_hierarchy(arguments)), arguments, out);
  } else {
    copy_netcdf(files, arguments, out);
  }
  return 0;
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
