#include "netcdf/library.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <utility>

#include "cli/failure.h"
#include "netcdf/classic_length.h"

namespace zarrctl::netcdf {
namespace {

void* load_library() {
  void* library = dlopen(ZARR_NETCDF_FOLDER "/" ZARR_NETCDF_NAME, RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) library = dlopen(ZARR_NETCDF_NAME, RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr)
    throw Failure(std::string("netCDF files need libnetcdf; please install it: ") + dlerror());
  // At exit HDF5 crashes on a file that it could not close, as on a full disk.
  if (void* function = dlsym(library, "H5dont_atexit")) reinterpret_cast<int (*)()>(function)();
  return library;
}

void* loaded_library() {
  static void* const library = load_library();
  return library;
}

}  // namespace

void* find_function(const char* name) {
  void* function = dlsym(loaded_library(), name);
  if (function == nullptr) throw Failure(std::string(ZARR_NETCDF_NAME " has no function ") + name);
  return function;
}

std::unique_lock<std::mutex> lock_library() {
  static std::mutex mutex;
  std::unique_lock lock(mutex);
  // libnetcdf stops HDF5 from printing its errors, but only on the thread that called first.
  static void* const set_printer = dlsym(loaded_library(), "H5Eset_auto2");
  if (set_printer != nullptr)
    reinterpret_cast<int (*)(int64_t, void*, void*)>(set_printer)(0, nullptr, nullptr);
  return lock;
}

void require(int status, const std::string& what) {
  if (status != NC_NOERR) throw Failure(what + ": " + NETCDF(nc_strerror)(status));
}

File::File(const std::string& path, Access access, std::string name) : name_(std::move(name)) {
  // libnetcdf takes a name with "://" or a leading "file:" or "[" for a URL. A canonical path has none.
  std::error_code fault;
  std::string plain =
      access == Access::rehearse ? "/rehearsal" : std::filesystem::canonical(path, fault).string();
  if (fault) throw Failure(name_ + ": " + fault.message());
  if (access == Access::read) require_whole_if_classic(plain, name_);
  if (plain.find('\\') != std::string::npos) {  // which it would turn into a slash
    descriptor_ = open(plain.c_str(), O_RDONLY | O_CLOEXEC);
    plain = "/dev/fd/" + std::to_string(descriptor_);
  }
  // Chunks are moved whole, so HDF5's cache for each variable would only take memory. 0 is the default size.
  (void)NETCDF(nc_set_chunk_cache)(1, 1, 1);
  if (access != Access::read) {
    check(
        NETCDF(nc_create)(plain.c_str(), NC_NETCDF4 | (access == Access::rehearse ? NC_DISKLESS : 0), &id_));
    return;
  }
  const int status = NETCDF(nc_open)(plain.c_str(), NC_NOWRITE, &id_);
  if (status == NC_EHDFERR)
    throw Failure(name_ + ": HDF5 cannot open the file; it may be truncated, damaged or still being written");
  check(status);
  groups_ = {id_};
  for (size_t i = 0; i < groups_.size(); ++i) {
    const auto members =
        listed_ids(*this, [&](int* count, int* ids) { return NETCDF(nc_inq_grps)(groups_[i], count, ids); });
    groups_.insert(groups_.end(), members.begin(), members.end());
  }
}

File::~File() {
  if (id_ >= 0) (void)NETCDF(nc_close)(id_);
  if (descriptor_ >= 0) ::close(descriptor_);
}

void File::close() { check(NETCDF(nc_close)(std::exchange(id_, -1))); }

std::vector<size_t> as_sizes(const Shape& shape) {
  std::vector<size_t> sizes(shape.begin(), shape.end());
  sizes.push_back(0);
  return sizes;
}

}  // namespace zarrctl::netcdf
