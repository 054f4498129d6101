#include "netcdf/library.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/function_ref.h"
#include "base/threads/fork_safety.h"
#include "netcdf/hdf5.h"

namespace zarr::core::netcdf {
namespace {

// Recursive, but a forked child could not unlock a std::recursive_mutex.
constinit Immortal<std::mutex> library_mutex;
thread_local int locks_held = 0;
std::atomic<void*> library_handle{nullptr};
std::atomic<int> unclosed_targets{0};

void take_mutex() {
  if (locks_held++ == 0) library_mutex.value.lock();
}

void release_mutex() {
  if (--locks_held == 0) library_mutex.value.unlock();
}

// What the host has set, while ours is in force. Null for a function that the library lacks.
struct GlobalSettings {
  decltype(&nc_get_chunk_cache) get_cache = nullptr;
  decltype(&nc_set_chunk_cache) set_cache = nullptr;
  int (*get_printer)(int64_t, void**, void**) = nullptr;
  int (*set_printer)(int64_t, void*, void*) = nullptr;
  int (*close_hdf5)() = nullptr;

  size_t cache_size = 0;
  size_t cache_slots = 0;
  float preemption = 0;
  void* printer = nullptr;
  void* printer_data = nullptr;
  bool has_printer = false;

  void take_over() {
    // Chunks are moved whole, so HDF5's cache for each variable would only take memory. 0 is the default
    // size.
    if (get_cache != nullptr && get_cache(&cache_size, &cache_slots, &preemption) == NC_NOERR)
      set_cache(1, 1, 1);
    // libnetcdf stops HDF5 from printing its errors, but only on the thread that called first.
    has_printer =
        get_printer != nullptr && get_printer(0, &printer, &printer_data) >= 0 && printer != nullptr;
    if (has_printer) set_printer(0, nullptr, nullptr);
  }

  void give_back() const {
    if (get_cache != nullptr) set_cache(cache_size, cache_slots, preemption);
    if (has_printer) set_printer(0, printer, printer_data);
  }
} global_settings;

template <class Function>
bool look_up(void* library, const char* name, Function& function) {
  function = reinterpret_cast<Function>(dlsym(library, name));
  return function != nullptr;
}

// At exit HDF5 crashes on a file that it could not close, as on a full disk, and in a forked child it would
// write to the parent's. Otherwise a host that opens files later may count on HDF5 to close them.
void guard_exit(void* library) {
  int (*dont_atexit)() = nullptr;
  if (!look_up(library, "H5dont_atexit", dont_atexit) ||
      !look_up(library, "H5close", global_settings.close_hdf5) || dont_atexit() < 0)
    return;
  (void)std::atexit([] {
    const std::unique_lock lock(library_mutex.value, std::try_to_lock);
    if (lock && unclosed_targets == 0) global_settings.close_hdf5();
  });
}

// A host's own libnetcdf is used, since the symbols of two would mix.
void* open_library() {
  void* host = dlopen(nullptr, RTLD_LAZY);
  if (void* function = host != nullptr ? dlsym(host, "nc_inq_libvers") : nullptr) {
    // By its own handle, since libzarr_netcdf may stand before it and would make stores of our files.
    Dl_info place;
    void* library =
        dladdr(function, &place) != 0 ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    return library != nullptr ? library : host;
  }
  if (void* library = dlopen(ZARR_NETCDF_NAME, RTLD_LAZY | RTLD_LOCAL | RTLD_NOLOAD)) return library;
  void* library = dlopen(ZARR_NETCDF_FOLDER "/" ZARR_NETCDF_NAME, RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) library = dlopen(ZARR_NETCDF_NAME, RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr)
    throw Error(Kind::unsupported, "netCDF files need libnetcdf; please install it: ", dlerror());
  if (host == nullptr || dlsym(host, "H5open") == nullptr) guard_exit(library);
  return library;
}

void* prepare_library(void* library) {
  GlobalSettings& global = global_settings;
  if (int (*initialise)() = nullptr; look_up(library, "nc_initialize", initialise)) initialise();
  if (look_up(library, "nc_set_chunk_cache", global.set_cache))
    look_up(library, "nc_get_chunk_cache", global.get_cache);
  if (look_up(library, "H5Eset_auto2", global.set_printer))
    look_up(library, "H5Eget_auto2", global.get_printer);
  return library;
}

void* loaded_library(void* offered = nullptr) {
  if (void* library = library_handle) return library;
  // Registered after the core's own handlers, so that fork() waits for this lock before it stops any Mutex.
  [[maybe_unused]] static const int registered = pthread_atfork(take_mutex, release_mutex, release_mutex);
  const std::lock_guard lock(library_mutex.value);
  if (library_handle == nullptr)
    library_handle = prepare_library(offered != nullptr ? offered : open_library());
  return library_handle;
}

// libnetcdf does not tell HDF5's id of a file, so this sees which one is new.
int64_t hdf5_file_opened_by(FunctionRef<void()> open) {
  const auto lock = lock_library();
  const Hdf5* hdf5 = Hdf5::find();
  const auto before = hdf5 != nullptr ? hdf5->open_files() : std::vector<Hdf5::Id>();
  open();
  if (hdf5 == nullptr) return -1;
  std::vector<Hdf5::Id> added = hdf5->open_files();
  std::erase_if(added, [&](Hdf5::Id id) { return std::binary_search(before.begin(), before.end(), id); });
  return added.size() == 1 ? added[0] : -1;
}

}  // namespace

void* find_optional_function(const char* name) { return dlsym(loaded_library(), name); }

void* find_function(const char* name) {
  void* function = find_optional_function(name);
  if (function == nullptr) throw Error(Kind::unsupported, ZARR_NETCDF_NAME " has no function ", name);
  return function;
}

bool adopt_library(void* library) { return loaded_library(library) == library; }

LibraryLock::LibraryLock() {
  loaded_library();
  take_mutex();
  if (locks_held == 1) global_settings.take_over();
}

LibraryLock::~LibraryLock() {
  if (locks_held == 1) global_settings.give_back();
  release_mutex();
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
  if (access != Access::read) {
    // nc_create() would call this by its name, and libzarr_netcdf may have that.
    hdf5_id_ = hdf5_file_opened_by([&] {
      check(
          NETCDF(nc__create)(plain.c_str(), NC_NETCDF4 | (is_in_memory ? NC_DISKLESS : 0), 0, nullptr, &id_));
    });
    is_written_ = true;
    ++unclosed_targets;
    return;
  }
  int status = NC_NOERR;
  hdf5_id_ = hdf5_file_opened_by([&] { status = NETCDF(nc_open)(plain.c_str(), NC_NOWRITE, &id_); });
  if (status == NC_EHDFERR)
    throw Error(Kind::corrupt, name_,
                ": HDF5 cannot open the file; it may be truncated, damaged or still being written");
  check(status);
  for (std::vector<int> pending{id_}; !pending.empty();) {
    groups_.push_back(pending.back());
    pending.pop_back();
    const auto members = list_ids(NETCDF(nc_inq_grps), groups_.back());
    pending.insert(pending.end(), members.rbegin(), members.rend());
  }
}

OpenFile::~OpenFile() {
  if (id_ >= 0) (void)close_id();
  if (descriptor_ >= 0) ::close(descriptor_);
}

void OpenFile::close() { check(close_id()); }

int OpenFile::close_id() {
  const int status = NETCDF(nc_close)(std::exchange(id_, -1));
  if (is_written_ && status == NC_NOERR) --unclosed_targets;
  return status;
}

std::vector<size_t> as_sizes(const Shape& shape, size_t last) {
  std::vector<size_t> sizes(shape.begin(), shape.end());
  sizes.push_back(last);
  return sizes;
}

std::vector<std::string> take_strings(std::vector<char*> strings) {
  std::vector<std::string> texts;
  texts.reserve(strings.size());
  for (const char* text : strings) texts.push_back(text == nullptr ? "" : text);
  (void)NETCDF(nc_free_string)(strings.size(), strings.data());
  return texts;
}

}  // namespace zarr::core::netcdf
