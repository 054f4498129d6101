#include "dropin/api/open_files.h"

#include "base/key.h"
#include "base/scope_exit.h"
#include "base/threads/at_exit.h"
#include "base/threads/process_wide.h"
#include "dropin/api/host.h"
#include "dropin/api/parallel.h"
#include "dropin/whole_stores.h"
#include "store/url.h"

namespace zarr::core::dropin {
namespace api {
namespace {

// The low bits of an id tell the group.
constexpr int group_bits = 16;

using FileTable = std::unordered_map<int, std::shared_ptr<File>>;
constinit ProcessWide<FileTable> open_files;

thread_local const OpenRequest* pending_request = nullptr;

std::shared_ptr<File> find_file(int id) {
  return open_files.use([&](const FileTable& files) {
    const auto found = files.find(id >> group_bits);
    return found == files.end() ? nullptr : found->second;
  });
}

// As netCDF-4 has it. A tool whose output is its input would read fill values, and store them. So it
// would if one were a group or an array of the other.
void require_not_open(const std::string& url) {
  const std::string location = location_of(url);
  bool holds_open = false;
  bool lies_in_open = false;
  open_files.use([&](const FileTable& files) {
    for (const auto& [id, file] : files) {
      holds_open |= is_within(file->location(), location);
      lies_in_open |= is_within(location, file->location());
    }
  });
  if (holds_open || (lies_in_open && store_exists(url)))
    throw Limitation(EACCES, without_secrets(url),
                     ": this program has the store open, so it cannot replace it");
}

// libnetcdf's functions for the formats of others. Its records are opaque here.
struct HostRecords {
  int (*add_file)(int, const char*, int, void**);
  int (*remove_file)(int);
  int (*find_root)(int, void**, void**);
  int (*add_type)(void*, size_t, const char*, void**);
};

template <class Function>
void find_in_host(const char* name, Function& function) {
  function = reinterpret_cast<Function>(netcdf::find_function(name));
}

const std::optional<HostRecords>& host_records() {
  static const auto records = unless_refused([] {
    HostRecords found{};
    find_in_host("nc4_file_list_add", found.add_file);
    find_in_host("nc4_file_list_del", found.remove_file);
    find_in_host("nc4_find_grp_h5", found.find_root);
    find_in_host("nc4_type_list_add", found.add_type);
    return found;
  });
  return records;
}

}  // namespace

int enter_file(const char* path, int mode, bool creates, int id) {
  return answer([&] {
    const OpenRequest* const pending = std::exchange(pending_request, nullptr);
    const OpenRequest request = pending != nullptr ? *pending : OpenRequest{path, mode, creates};
    if (request.creates && (request.mode & (NC_NOCLOBBER | NC_DISKLESS)) == 0)
      check_together(request.ranks.get(), [&] { require_not_open(request.url); });
    const auto file = std::make_shared<File>(request, id);
    if (const auto& host = host_records())
      require(host->add_file(id, path, mode, nullptr) == NC_NOERR, NC_ENOMEM);
    file->use([&] {
      for (size_t place = 0; place < file->header().enumerations.size(); ++place)
        announce_enumeration(*file, place);
    });
    if (file->is_writable()) {
      AtExit<File>::add(file);
      AtExit<File>::arm();
    }
    open_files.use([&](FileTable& files) { files[id >> group_bits] = file; });
  });
}

bool is_open_store(int id) { return find_file(id) != nullptr; }

int with_group(int id, FunctionRef<void(Group)> call) {
  return answer([&] {
    const std::shared_ptr<File> file = find_file(id);
    require(file != nullptr, NC_EBADID);
    file->use([&] {
      const auto place = static_cast<size_t>(id - file->id());
      require(place < file->groups.size(), NC_EBADID);
      call({*file, place});
    });
  });
}

int end_file(int id, FunctionRef<void(Group)> call) {
  return with_group(id, [&](Group group) {
    const ScopeExit forget([&] {
      if (!group.file.is_closed()) return;
      open_files.use([&](FileTable& files) { files.erase(id >> group_bits); });
      if (const auto& host = host_records()) host->remove_file(group.file.id());
    });
    call(group);
  });
}

void announce_enumeration(const File& file, size_t place) {
  const auto& host = host_records();
  if (!host) return;
  void* root = nullptr;
  void* type = nullptr;
  const size_t bytes = implied_size(file.header().enumerations[place].type);
  require(host->find_root(file.id(), &root, nullptr) == NC_NOERR &&
              host->add_type(root, bytes, concat("enumeration", place).c_str(), &type) == NC_NOERR,
          NC_ENOMEM);
}

}  // namespace api

int open_through(const OpenRequest& request, FunctionRef<int()> enter) {
  api::pending_request = &request;
  const ScopeExit reset([] { api::pending_request = nullptr; });
  return enter();
}

}  // namespace zarr::core::dropin
