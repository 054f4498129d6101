#include "netcdf/library.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <utility>

#include "base/unicode.h"

namespace zarr::core::netcdf {
namespace {

void* load_library() {
  void* library = dlopen(ZARR_NETCDF_FOLDER "/" ZARR_NETCDF_NAME, RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) library = dlopen(ZARR_NETCDF_NAME, RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr)
    throw Error(Kind::unsupported, "netCDF files need libnetcdf; please install it: ", dlerror());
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
  if (function == nullptr) throw Error(Kind::unsupported, ZARR_NETCDF_NAME " has no function ", name);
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
  if (status != NC_NOERR) throw Error(Kind::io, what, ": ", NETCDF(nc_strerror)(status));
}

OpenFile::OpenFile(const std::string& path, Access access, std::string name) : name_(std::move(name)) {
  // libnetcdf takes a name with "://" or a leading "file:" or "[" for a URL. A canonical path has none.
  std::error_code fault;
  const bool is_in_memory = access == Access::create_in_memory;
  std::string plain = is_in_memory ? "/in-memory" : std::filesystem::canonical(path, fault).string();
  if (fault) throw Error(Kind::io, name_, ": ", fault.message());
  if (access == Access::read) require_whole_if_classic(plain, name_);
  if (plain.find('\\') != std::string::npos) {  // which it would turn into a slash
    descriptor_ = open(plain.c_str(), O_RDONLY | O_CLOEXEC);
    plain = "/dev/fd/" + std::to_string(descriptor_);
  }
  // Chunks are moved whole, so HDF5's cache for each variable would only take memory. 0 is the default size.
  (void)NETCDF(nc_set_chunk_cache)(1, 1, 1);
  if (access != Access::read) {
    check(NETCDF(nc_create)(plain.c_str(), NC_NETCDF4 | (is_in_memory ? NC_DISKLESS : 0), &id_));
    return;
  }
  const int status = NETCDF(nc_open)(plain.c_str(), NC_NOWRITE, &id_);
  if (status == NC_EHDFERR)
    throw Error(Kind::corrupt, name_,
                ": HDF5 cannot open the file; it may be truncated, damaged or still being written");
  check(status);
  groups_ = {id_};
  for (size_t i = 0; i < groups_.size(); ++i) {
    const auto members = list_ids(NETCDF(nc_inq_grps), groups_[i]);
    groups_.insert(groups_.end(), members.begin(), members.end());
  }
}

OpenFile::~OpenFile() {
  if (id_ >= 0) (void)NETCDF(nc_close)(id_);
  if (descriptor_ >= 0) ::close(descriptor_);
}

void OpenFile::close() { check(NETCDF(nc_close)(std::exchange(id_, -1))); }

std::vector<size_t> as_sizes(const Shape& shape, size_t last) {
  std::vector<size_t> sizes(shape.begin(), shape.end());
  sizes.push_back(last);
  return sizes;
}

std::string as_utf8(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  std::string result;
  while (!text.empty()) {
    std::string_view rest = text;
    const auto code = take_code_point(rest);
    const bool is_valid = code && !is_surrogate(*code);
    append_utf8(result, is_valid ? *code : static_cast<unsigned char>(text[0]));
    text = is_valid ? rest : text.substr(1);
  }
  return result;
}

std::vector<std::string> take_strings(std::vector<char*> strings) {
  std::vector<std::string> texts;
  texts.reserve(strings.size());
  for (const char* text : strings) texts.push_back(text == nullptr ? "" : as_utf8(text));
  (void)NETCDF(nc_free_string)(strings.size(), strings.data());
  return texts;
}

}  // namespace zarr::core::netcdf
