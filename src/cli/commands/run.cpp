// zarrctl run: starts a netCDF program with libzarr_netcdf preloaded.
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "cli/stores.h"
#include "dropin/storage/overrides.h"
#include "tree/builder.h"

namespace zarrctl {
namespace {

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread has started.
void set_variable(const char* name, const std::string& value) {
  if (setenv(name, value.c_str(), 1) != 0) throw std::bad_alloc();
}

void extend_variable(const char* name, char separator, const std::string& item) {
  const char* found = std::getenv(name);
  const std::string_view old = found != nullptr ? found : "";
  set_variable(name, old.empty() ? item : concat(old, separator, item));
}
// NOLINTEND(concurrency-mt-unsafe)

std::filesystem::path preload_library() {
#ifdef ZARR_PRELOAD_NAME
  const auto own_folder = std::filesystem::canonical("/proc/self/exe").parent_path();
  // The second is that of a build folder.
  for (const char* folder : {ZARR_LIBRARIES_FROM_PROGRAMS, "../lib"}) {
    auto library = (own_folder / folder / ZARR_PRELOAD_NAME).lexically_normal();
    if (access(library.c_str(), R_OK) == 0) return library;
  }
  throw Error(Kind::not_found, "cannot find " ZARR_PRELOAD_NAME " in ",
              (own_folder / ZARR_LIBRARIES_FROM_PROGRAMS).lexically_normal().string());
#else
  throw Error(Kind::unsupported,
              "libzarr was built without netCDF for other programs, which needs Linux and libnetcdf 4.9");
#endif
}

// It goes last, since a sanitizer's runtime must come first.
void preload(const std::filesystem::path& library) {
  // The loader splits its lists at these characters, and would then go on without the library.
  if (library.string().find_first_of(":;") != std::string::npos)
    throw Error(Kind::unsupported, library.string(), ": a path with \":\" or \";\" cannot be preloaded");
  const bool has_space = library.string().find(' ') != std::string::npos;
  if (has_space) extend_variable("LD_LIBRARY_PATH", ':', library.parent_path());
  extend_variable("LD_PRELOAD", ':', has_space ? library.filename() : library);
}

void pass_settings(const Arguments& arguments) {
  if (arguments.has("paths")) set_variable("ZARR_NETCDF_PATHS", join(arguments.all("paths"), ":"));
  for (const auto& [option, variable] : {std::pair{"codec", "ZARR_NETCDF_CODEC"},
                                         {"keep-bits", "ZARR_NETCDF_KEEP_BITS"},
                                         {"absolute-error", "ZARR_NETCDF_ABSOLUTE_ERROR"},
                                         {"relative-error", "ZARR_NETCDF_RELATIVE_ERROR"},
                                         {"zarr-format", "ZARR_NETCDF_FORMAT"}}) {
    if (const auto value = arguments.value(option)) set_variable(variable, *value);
  }
  for (const std::string& setting : arguments.all("option")) {
    if (setting.find(',') != std::string::npos)
      throw usage_error("--option reaches the program in ZARR_OPTIONS, where a value can hold no comma");
    extend_variable("ZARR_OPTIONS", ',', setting);
  }
}

// Now, and not when a model first writes, hours later.
void check_settings() {
  [[maybe_unused]] const Settings settings = Settings::resolve({});
#ifdef ZARR_PRELOAD_NAME
  const auto overrides = dropin::Overrides::from_environment();
  if (!overrides.compression.codecs) return;
  ArrayBuilder trial;
  trial.type = Type::float32;
  trial.shape = {1};
  trial.codecs = *overrides.compression.codecs;
  from_caller([&] {
    Layout(trial.describe(overrides.format), settings.max_chunk_bytes, Strictness::builder).chain();
  });
#endif
}

int run_netcdf_program(const Arguments& arguments, Output& /*out*/) {
  pass_settings(arguments);
  check_settings();
  preload(preload_library());
  Words words = arguments.operands;
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  execvp(pointers[0], pointers.data());
  const int cause = errno;
  throw Error(Kind::io, "cannot run ", quote(words[0]), ": ", std::generic_category().message(cause));
}

}  // namespace

Command run_command() {
  return {
      "run",
      "Run a netCDF program, which then reads and writes Zarr stores too",
      "A path that ends in .zarr, a store's URL and any Zarr folder are stores. Other paths stay netCDF\n"
      "files. This also holds for the programs that it starts, so PROGRAM may be a script. All that follows\n"
      "PROGRAM is its own, and so is the exit status.",
      {{"paths", "PATTERNS", "new files with these names become stores too, as '*.nc' or 'hist_*:out/*'"},
       {"codec", "CODEC", "the codec of new variables, such as zstd:3"},
       {"keep-bits", "N", "round reals to N bits of mantissa; coordinates are left alone"},
       {"absolute-error", "E", "round reals so that none is off by more than E, in its own units"},
       {"relative-error", "E", "round reals so that none is off by more than E times itself, as 0.001"},
       {"zarr-format", "2|3", "the format of new stores"}},
      {"run ncdump -h climate.zarr",
       "run --codec zstd:3 ncks -v temperature -d time,0 climate.zarr first.zarr"},
      run_netcdf_program,
      {"PROGRAM [ARGUMENT...]", 1, SIZE_MAX, true}};
}

}  // namespace zarrctl
