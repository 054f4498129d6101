#include "dropin/entry.h"

#include <dlfcn.h>

#include <cstdio>

#include "base/error.h"
#include "base/scope_exit.h"
#include "base/threads/fork_safety.h"
#include "dropin/api/host.h"
#include "dropin/api/stand_ins.h"
#include "dropin/api/status.h"
#include "dropin/api/table.h"
#include "dropin/parallel/mpi_library.h"
#include "dropin/parallel/ranks.h"
#include "dropin/whole_stores.h"

namespace zarr::core::dropin {
namespace {

// A process may hold several copies of libnetcdf, and the table calls back into only one.
void adopt(void* library) {
  if (dlsym(library, "nc_def_user_format") == nullptr)
    throw Error(Kind::unsupported, "Zarr stores need netCDF 4.9 or later, built with netCDF-4");
  if (!netcdf::adopt_library(library))
    throw Error(Kind::unsupported, "this process has two copies of libnetcdf, and only one can open stores");
}

int with_default_format(int mode) {
  if ((mode & (NC_64BIT_OFFSET | NC_64BIT_DATA | NC_CLASSIC_MODEL | NC_NETCDF4)) != 0) return mode;
  // Only setting it tells what it was.
  int format = NC_FORMAT_CLASSIC;
  HOST_FUNCTION(nc_set_default_format)(NC_FORMAT_CLASSIC, &format);
  HOST_FUNCTION(nc_set_default_format)(format, nullptr);
  switch (format) {
    case NC_FORMAT_64BIT_OFFSET:
      return mode | NC_64BIT_OFFSET;
    case NC_FORMAT_64BIT_DATA:
      return mode | NC_64BIT_DATA;
    case NC_FORMAT_NETCDF4:
      return mode | NC_NETCDF4;
    case NC_FORMAT_NETCDF4_CLASSIC:
      return mode | NC_NETCDF4 | NC_CLASSIC_MODEL;
    default:
      return mode;
  }
}

int enter_table(const std::string& path, int mode, bool creates, int* id,
                std::shared_ptr<Ranks> ranks = nullptr) {
  // An open file keeps its table, so another user of NC_UDF1 can have its own back.
  const auto define_format = HOST_FUNCTION(nc_def_user_format);
  NC_Dispatch* other = nullptr;
  HOST_FUNCTION(nc_inq_user_format)(NC_UDF1, &other, nullptr);
  if (define_format(NC_UDF1, &dispatch_table(), nullptr) != NC_NOERR)
    throw Error(Kind::unsupported, "libzarr was built for another netCDF than ",
                HOST_FUNCTION(nc_inq_libvers)(), "; rebuild it with that one");
  const ScopeExit restore([&] {
    if (other != nullptr) define_format(NC_UDF1, other, nullptr);
  });

  const bool looks_like_url = path.find(':') != std::string::npos;
  const std::string shown = looks_like_url ? ZARR_NETCDF_URL_DISGUISE + path : path;
  // nc_create() would call this by its name, and so come back to libzarr_netcdf.
  const auto create = HOST_FUNCTION(nc__create);
  return open_through({.url = store_url(path), .mode = mode, .creates = creates, .ranks = std::move(ranks)},
                      [&] { return create(shown.c_str(), NC_UDF1 | (creates ? mode : 0), 0, nullptr, id); });
}

// A status that `body` returns keeps the words that the table has for it.
int answer_entry(FunctionRef<int()> body) {
  int status = NC_NOERR;
  const int failure = api::answer([&] { status = body(); });
  return failure != NC_NOERR ? failure : status;
}

int create_entry(void* library, const char* path, int mode, int* id) {
  return answer_entry([&] {
    adopt(library);
    return enter_table(path, with_default_format(mode), true, id);
  });
}

int open_entry(void* library, const char* path, int mode, int* id) {
  return answer_entry([&] {
    adopt(library);
    return enter_table(path, mode, false, id);
  });
}

int remove_entry(const char* path) {
  return api::answer([&] { delete_store(store_url(path)); });
}

// Fortran cuts a status's words too short for these.
const zarr_mpi_layer& load_mpi_library_or_tell(const char* version) try {
  return load_mpi_library(version);
} catch (const Error& error) {
  (void)std::fprintf(stderr, "libzarr_netcdf: %s\n", error.what());
  throw;
}

int open_parallel_entry(void* library, const char* path, int mode, bool creates, zarr_netcdf_ranks given,
                        int* id) {
  return answer_entry([&] {
    adopt(library);
    if (creates) mode = with_default_format(mode);
    const std::string url = store_url(path);
    const auto ranks = std::make_shared<Ranks>(load_mpi_library_or_tell(given.version), given.communicator,
                                               given.is_fortran, url);
    // With the same arguments, all ranks pass the checks that follow, or none.
    ranks->agree(concat(creates ? "create " : "open ", mode, " ", url).c_str());
    api::require((mode & (NC_DISKLESS | NC_INMEMORY | NC_MMAP)) == 0, NC_EINVAL);
    return enter_table(path, mode, creates, id, ranks);
  });
}

void forget_words(int status) {
  api::answer([&] { throw api::Refusal(status); });
}

int set_access_entry(int id, int variable, int access) {
  return dispatch_table().var_par_access(id, variable, access);
}

const char* explain_status(int status, const char* words) try {
  const char* ours = message_for(status);
  if (ours == nullptr) return words;
  struct Explanation : std::string {};
  std::string& both = per_thread<Explanation>();
  both = concat(words, " (libzarr: ", ours, ")");
  return both.c_str();
} catch (const std::exception&) {
  return words;
}

bool report_failure(FunctionRef<void()> body) noexcept {
  const int status = api::answer(body);
  if (status != NC_NOERR) (void)std::fprintf(stderr, "libzarr_netcdf: %s\n", message_for(status));
  return status == NC_NOERR;
}

int exists_entry(const char* path) {
  int answer = -1;
  report_failure([&] { answer = store_exists(store_url(path)) ? 1 : 0; });
  return answer;
}

bool move_entry(const char* from, const char* to) {
  return report_failure([&] { move_store(store_url(from), store_url(to)); });
}

bool copy_entry(const char* from, const char* to, bool makes_store) {
  return report_failure(
      [&] { (makes_store ? copy_to_store : copy_to_file)(store_url(from), store_url(to)); });
}

}  // namespace

const zarr_netcdf_layer& netcdf_layer() {
  static constexpr zarr_netcdf_layer layer{
      .create = create_entry,
      .open = open_entry,
      .remove = remove_entry,
      .open_parallel = open_parallel_entry,
      .set_access = set_access_entry,
      .explain = explain_status,
      .forget = forget_words,
      .stand_ins_for = api::stand_ins_for,
      .exists = exists_entry,
      .move = move_entry,
      .copy = copy_entry,
  };
  return layer;
}

}  // namespace zarr::core::dropin
