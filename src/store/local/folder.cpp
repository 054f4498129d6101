#include "store/local/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <memory>

#include "base/key.h"
#include "base/platform.h"
#include "store/local/file.h"
#include "store/local/system_call.h"

namespace zarr::core {
namespace {

std::string parent_folder(const std::string& path) {
  return parent_of(path).empty() ? "/" : std::string(parent_of(path));
}

// Of the link itself. Empty if nothing is there.
std::optional<struct stat> status_of(const std::string& path) {
  struct stat status {};
  if (uninterrupted(lstat, path.c_str(), &status) == 0) return status;
  if (!means_absent(errno)) fail_system(errno, "examine it");
  return std::nullopt;
}

bool is_real_folder(const std::string& path) {
  const auto status = status_of(path);
  return status && S_ISDIR(status->st_mode);
}

int make_folder(const std::string& path, mode_t permissions) {
  return uninterrupted(mkdir, path.c_str(), permissions);
}

std::optional<std::string> real_path(const std::string& path) {
  const std::unique_ptr<char, decltype(&std::free)> real(uninterrupted(realpath, path.c_str(), nullptr),
                                                         std::free);
  if (!real && errno != ENOENT) fail_system(errno, "resolve the path");
  return real ? std::optional<std::string>(real.get()) : std::nullopt;
}

// Calls visit(name, type) for each entry, once all are read. Metadata files come first, so that a folder that
// is half removed is no array with holes.
void for_each_entry(const std::string& path, FunctionRef<void(const std::string&, EntryType)> visit) {
  const auto close_folder = [](DIR* opened) { closedir(opened); };
  std::unique_ptr<DIR, decltype(close_folder)> folder(uninterrupted(opendir, path.c_str()), close_folder);
  if (!folder && means_absent(errno)) return;
  if (!folder) fail_system(errno, "list the folder");
  std::vector<std::pair<std::string, EntryType>> entries;
  for (;;) {
    const dirent* entry = uninterrupted([&] { return errno = 0, readdir(folder.get()); });
    if (entry == nullptr) break;
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") entries.emplace_back(name, entry_type(*entry));
  }
  if (errno != 0) fail_system(errno, "list the folder");
  folder.reset();
  std::partition(entries.begin(), entries.end(),
                 [](const auto& entry) { return is_metadata_file_name(entry.first); });
  for (const auto& [name, type] : entries) visit(name, type);
}

// Whether following the link `name` in `folder` comes to a folder that the way to it went through.
bool leads_back(const std::string& folder, const std::string& name) {
  const auto target = real_path(join_key(folder, name));
  for (std::string above = folder; target && !above.empty(); above = std::string(parent_of(above))) {
    if (*target == "/" || is_within(real_path(above).value_or(""), *target)) return true;
  }
  return false;
}

void remove_tree(const std::string& path) {
  if (uninterrupted(unlink, path.c_str()) == 0 || errno == ENOENT) return;
  const int code = errno;
  if (!is_real_folder(path)) fail_system(code, "remove a file");
  for_each_entry(path, [&](const std::string& name, EntryType) { remove_tree(join_key(path, name)); });
  if (uninterrupted(rmdir, path.c_str()) != 0 && errno != ENOENT) fail_system(errno, "remove a folder");
}

}  // namespace

std::string absolute_path(const std::string& path) {
  if (auto real = real_path(path)) return *real;
  if (path == ".") fail_system(ENOENT, "resolve the path");
  const std::string parent = absolute_path(path.find('/') == std::string::npos ? "." : parent_folder(path));
  const std::string_view name = name_of(path);
  if (name == "..") return parent_folder(parent);
  return name.empty() || name == "." ? parent : concat(parent == "/" ? "" : parent, '/', name);
}

void make_folders(const std::string& path, bool durable) {
  int result = make_folder(path, 0777);
  if (result != 0 && errno == ENOENT && !parent_of(path).empty()) {
    make_folders(parent_folder(path), durable);
    result = make_folder(path, 0777);
  }
  if (result != 0 && errno != EEXIST) fail_system(errno, "create the folder");
  if (durable) sync_parent(path);
}

void make_private_folder(const std::string& path) {
  if (make_folder(path, 0700) != 0 && errno != EEXIST) fail_system(errno, "create the folder");
}

void sync_parent(const std::string& path) {
  const int descriptor = uninterrupted(open, parent_folder(path).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) fail_system(errno, "open the folder to sync it");
  File(descriptor).sync();
}

void require_sound_parents(const std::string& path) {
  std::optional<struct stat> status;
  std::string above(parent_of(path));
  while (!above.empty() && !(status = status_of(above))) above.resize(parent_of(above).size());
  if (!status || S_ISDIR(status->st_mode) || file_info(above).value_or(FileInfo()).is_folder) return;
  throw Error(Kind::io, quote(name_of(above)), " should be a folder, but is a ",
              S_ISLNK(status->st_mode) ? "symbolic link that leads to none" : "file");
}

std::vector<Entry> list_folder(const std::string& path, bool with_sizes) {
  std::vector<Entry> entries;
  for_each_entry(path, [&](const std::string& name, EntryType type) {
    if (is_temporary_name(name)) return;
    if (type == EntryType::folder) return entries.push_back({name, true});
    if (type == EntryType::regular && !with_sizes) return entries.push_back({name});
    struct stat status {};
    const std::string inner = join_key(path, name);
    const bool is_known = type != EntryType::regular && uninterrupted(lstat, inner.c_str(), &status) == 0;
    const bool is_link = is_known && S_ISLNK(status.st_mode);
    if ((!is_known || is_link) && uninterrupted(stat, inner.c_str(), &status) != 0) {
      const int code = errno;
      if (is_real_folder(inner)) fail_system(code, "examine a folder in it");
      if (!means_absent(code) && code != ELOOP && code != EACCES) fail_system(code, "examine a file in it");
      return entries.push_back(
          {name, false, -1, is_link});  // a link that leads nowhere; opening it tells why
    }
    if (!S_ISDIR(status.st_mode)) return entries.push_back({name, false, status.st_size, is_link});
    if (!leads_back(path, name)) entries.push_back({name, true, -1, is_link});
  });
  return entries;
}

bool remove_file(const std::string& path) {
  if (uninterrupted(unlink, path.c_str()) == 0) return true;
  if (!means_absent(errno)) fail_system(errno, "remove the file");
  return false;
}

void remove_folder(const std::string& path) {
  const std::string doomed = temporary_beside(path);
  if (uninterrupted(std::rename, path.c_str(), doomed.c_str()) == 0) return remove_tree(doomed);
  if (errno != ENOENT) remove_tree(path);  // some file systems cannot rename a folder
}

void remove_temporaries(const std::string& path) {
  for_each_entry(path, [&](const std::string& name, EntryType) {
    if (is_temporary_name(name)) remove_tree(join_key(path, name));
  });
}

std::vector<std::string> find_temporaries(const std::string& path) {
  std::vector<std::string> found;
  for_each_entry(path, [&](const std::string& name, EntryType type) {
    if (is_temporary_name(name)) return found.push_back(name);
    const std::string inner = join_key(path, name);
    struct stat status {};
    const bool is_folder =
        type != EntryType::regular && lstat(inner.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
    if (!is_folder || name == copy_folder || access(inner.c_str(), R_OK) != 0) return;
    for (const std::string& below : find_temporaries(inner)) found.push_back(join_key(name, below));
  });
  return found;
}

std::optional<int64_t> seconds_since_written(const std::string& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return std::time(nullptr) - status.st_mtime;
}

void rename_folder(const std::string& from, const std::string& to) {
  if (uninterrupted(std::rename, from.c_str(), to.c_str()) == 0) return;
  if (errno == EEXIST || errno == ENOTEMPTY || errno == ENOTDIR)
    throw Error(Kind::exists, "cannot move it: the target holds files");
  fail_system(errno, "move the folder");
}

void sync_tree(const std::string& path) {
  const auto status = status_of(path);
  if (!status || !(S_ISDIR(status->st_mode) || S_ISREG(status->st_mode))) return;
  if (S_ISDIR(status->st_mode))
    for_each_entry(path, [&](const std::string& name, EntryType) { sync_tree(join_key(path, name)); });
  const int descriptor = uninterrupted(open, path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail_system(errno, "open a file to sync it");
  File(descriptor).sync();
}

bool try_link_folder(const std::string& target, const std::string& link) {
  return uninterrupted(symlink, target.c_str(), link.c_str()) == 0;
}

void set_folder_permissions(const std::string& path, unsigned permissions) {
  // It may have inherited the bit that gives its files the folder's group.
  const auto status = status_of(path);
  if (status) uninterrupted(chmod, path.c_str(), (status->st_mode & S_ISGID) | permissions);
}

void remove_if_empty(const std::string& path) { uninterrupted(rmdir, path.c_str()); }

std::string usual_temporary_folder() {
  const char* const folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

TemporaryFolder::TemporaryFolder(const std::string& parent) {
  const std::string place = parent.empty() ? usual_temporary_folder() : parent;
  in_context(concat("the temporary folder ", quote(place)), [&] {
    path_ = temporary_beside(absolute_path(place) + '/');
    if (make_folder(path_, 0700) != 0) fail_system(errno, "create a folder in it");
  });
}

TemporaryFolder::~TemporaryFolder() {
  try {
    remove_tree(path_);
  } catch (const std::exception&) {
    return;  // its name marks it as a leftover
  }
}

}  // namespace zarr::core
