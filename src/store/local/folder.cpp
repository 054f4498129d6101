#include "store/local/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <pwd.h>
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
#include "store/local/turn.h"

namespace zarr::core {
namespace {

std::string parent_folder(const std::string& path) {
  return parent_of(path).empty() ? "/" : std::string(parent_of(path));
}

// Of the link itself. Empty if nothing is there.
std::optional<struct stat> status_of(const std::string& path) {
  struct stat status {};
  if (by_name(lstat, path.c_str(), &status) == 0) return status;
  if (!means_absent(errno)) fail_system(errno, "examine it");
  return std::nullopt;
}

bool is_real_folder(const std::string& path) {
  const auto status = status_of(path);
  return status && S_ISDIR(status->st_mode);
}

int make_folder(const std::string& path, mode_t permissions) {
  return by_name(mkdir, path.c_str(), permissions);
}

std::optional<std::string> real_path(const std::string& path) {
  const std::unique_ptr<char, decltype(&std::free)> real(by_name(realpath, path.c_str(), nullptr), std::free);
  if (!real && errno != ENOENT) fail_system(errno, "resolve the path");
  return real ? std::optional<std::string>(real.get()) : std::nullopt;
}

using RawEntries = std::vector<std::pair<std::string, EntryType>>;

RawEntries read_entries(const std::string& path, size_t most) {
  const auto close_folder = [](DIR* opened) { closedir(opened); };
  const std::unique_ptr<DIR, decltype(close_folder)> folder(by_name(opendir, path.c_str()), close_folder);
  if (!folder && means_absent(errno)) return {};
  if (!folder) fail_system(errno, "list the folder");
  RawEntries entries;
  for (;;) {
    const dirent* entry = uninterrupted([&] { return errno = 0, readdir(folder.get()); });
    if (entry == nullptr) break;
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") entries.emplace_back(name, entry_type(*entry));
    if (entries.size() >= most) return entries;
  }
  if (errno != 0) fail_system(errno, "list the folder");
  return entries;
}

// Calls visit(name, type) for each entry, once all are read. Metadata files come first, so that a folder that
// is half removed is no array with holes.
void for_each_entry(const std::string& path, FunctionRef<void(const std::string&, EntryType)> visit,
                    size_t most = SIZE_MAX) {
  RawEntries entries = until_not_replaced([&] { return read_entries(path, most); });
  std::partition(entries.begin(), entries.end(),
                 [](const auto& entry) { return is_metadata_file_name(entry.first); });
  for (const auto& [name, type] : entries) {
    if (!is_held_open_name(name)) visit(name, type);
  }
}

// Whether following the link `name` in `folder` comes to a folder that the way to it went through.
bool leads_back(const std::string& folder, const std::string& name) {
  const auto target = real_path(join_key(folder, name));
  for (std::string above = folder; target && !above.empty(); above = std::string(parent_of(above))) {
    if (*target == "/" || is_within(real_path(above).value_or(""), *target)) return true;
  }
  return false;
}

// Returns false if files that are still open keep a folder from going. Nothing else is left then.
bool remove_tree(const std::string& path) {
  if (by_name(unlink, path.c_str()) == 0 || errno == ENOENT) return true;
  const int code = errno;
  if (!is_real_folder(path)) fail_system(code, "remove a file");
  bool is_empty = true;
  for_each_entry(path, [&](const std::string& name, EntryType) {
    if (!remove_tree(join_key(path, name))) is_empty = false;
  });
  if (!is_empty) return false;
  if (by_name(rmdir, path.c_str()) == 0 || errno == ENOENT) return true;
  if (const int cause = errno; cause != ENOTEMPTY || !names_in(path).empty())
    fail_system(cause, "remove a folder");
  // A node that crashed, or a copy of the folder, leaves such files though nobody has them open.
  for (const auto& entry : until_not_replaced([&] { return read_entries(path, SIZE_MAX); })) {
    if (is_held_open_name(entry.first)) by_name(unlink, join_key(path, entry.first).c_str());
  }
  return by_name(rmdir, path.c_str()) == 0;
}

// Empty if there is no such user. No name stands for this process's user.
std::string home_of(const std::string& user) {
  const char* const variable = std::getenv("HOME");
  if (user.empty() && variable != nullptr && *variable != '\0') return variable;
  std::vector<char> text(64 << 10);
  passwd entry{};
  passwd* found = nullptr;
  if (user.empty()) {
    getpwuid_r(getuid(), &entry, text.data(), text.size(), &found);
  } else {
    getpwnam_r(user.c_str(), &entry, text.data(), text.size(), &found);
  }
  return found != nullptr && found->pw_dir != nullptr ? found->pw_dir : "";
}

std::string resolve_links(const std::string& path) {
  if (auto real = real_path(path)) return *real;
  if (path == ".") fail_system(ENOENT, "resolve the path");
  const std::string parent = resolve_links(path.find('/') == std::string::npos ? "." : parent_folder(path));
  const std::string_view name = name_of(path);
  if (name == "..") return parent_folder(parent);
  return name.empty() || name == "." ? parent : concat(parent == "/" ? "" : parent, '/', name);
}

}  // namespace

std::string expand_home(const std::string& path) {
  if (!path.starts_with('~')) return path;
  const size_t end = std::min(path.find('/'), path.size());
  const std::string home = home_of(path.substr(1, end - 1));
  if (home.empty() && end == 1)
    throw Error(Kind::not_found, R"("~" stands for the home folder, but there is none; set HOME)");
  return home.empty() ? path : home + path.substr(end);
}

std::string absolute_path(const std::string& path) { return resolve_links(expand_home(path)); }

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
  const int descriptor = by_name(open, parent_folder(path).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) fail_system(errno, "open the folder to sync it");
  File(descriptor).sync();
}

uint64_t require_sound_parents(const std::string& path) {
  std::optional<struct stat> status;
  std::string above(parent_of(path));
  while (!above.empty() && !(status = status_of(above))) above.resize(parent_of(above).size());
  if (!status || S_ISDIR(status->st_mode)) return status ? status->st_dev : 0;
  if (const auto target = file_info(above); target && target->is_folder) return target->inode.first;
  throw Error(Kind::io, quote(name_of(above)), " should be a folder, but is a ",
              S_ISLNK(status->st_mode) ? "symbolic link that leads to none" : "file");
}

bool is_name_of_turn(std::string_view name) {
  return name.starts_with(turn_prefix) || name.starts_with(outgoing_prefix);
}

std::vector<std::string> names_in(const std::string& path) {
  std::vector<std::string> names;
  for_each_entry(path, [&](const std::string& name, EntryType) { names.push_back(name); });
  return names;
}

std::vector<Entry> list_folder(const std::string& path, bool with_sizes, size_t most) {
  std::vector<Entry> entries;
  std::vector<std::string> outgoing;
  const auto add = [&](const std::string& name, EntryType type) {
    if (is_temporary_name(name) || name.starts_with(turn_prefix)) return;
    if (name.starts_with(outgoing_prefix)) return outgoing.push_back(name.substr(outgoing_prefix.size()));
    if (type == EntryType::folder) return entries.push_back({name, true});
    if (type == EntryType::regular && !with_sizes) return entries.push_back({name});
    struct stat status {};
    const std::string inner = join_key(path, name);
    const bool is_known = type != EntryType::regular && by_name(lstat, inner.c_str(), &status) == 0;
    const bool is_link = is_known && S_ISLNK(status.st_mode);
    if ((!is_known || is_link) && by_name(stat, inner.c_str(), &status) != 0) {
      const int code = errno;
      if (is_real_folder(inner)) fail_system(code, "examine a folder in it");
      if (!means_absent(code) && code != ELOOP && code != EACCES) fail_system(code, "examine a file in it");
      return entries.push_back(
          {name, false, -1, is_link});  // a link that leads nowhere; opening it tells why
    }
    if (!S_ISDIR(status.st_mode)) return entries.push_back({name, false, status.st_size, is_link});
    if (!leads_back(path, name)) entries.push_back({name, true, -1, is_link});
  };
  for_each_entry(path, add, most);
  for (const std::string& name : outgoing) {
    const auto has_name = [&](const Entry& entry) { return entry.name == name; };
    if (!is_valid_key(name) || std::any_of(entries.begin(), entries.end(), has_name)) continue;
    const std::string file = join_key(path, name);
    if (!Turn::has_left_outgoing(file) || File::open(file)) entries.push_back({name});
  }
  return entries;
}

bool remove_file(const std::string& path) {
  if (by_name(unlink, path.c_str()) == 0) return true;
  if (!means_absent(errno)) fail_system(errno, "remove the file");
  return false;
}

void remove_folder(const std::string& path) {
  const std::string doomed = temporary_beside(path);
  if (by_name(std::rename, path.c_str(), doomed.c_str()) == 0) {
    remove_tree(doomed);
  } else if (errno != ENOENT) {
    remove_tree(path);  // some file systems cannot rename a folder
  }
}

std::vector<std::string> remove_temporaries(const std::string& path) {
  std::vector<std::string> names = names_in(path);
  for (const std::string& name : names) {
    if (is_temporary_name(name)) remove_tree(join_key(path, name));
  }
  std::erase_if(names, is_temporary_name);
  return names;
}

std::vector<std::string> find_temporaries(const std::string& path) {
  std::vector<std::string> found;
  for_each_entry(path, [&](const std::string& name, EntryType type) {
    if (is_temporary_name(name) || is_name_of_turn(name)) return found.push_back(name);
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

void sync_tree(const std::string& path) {
  const auto status = status_of(path);
  if (!status || !(S_ISDIR(status->st_mode) || S_ISREG(status->st_mode))) return;
  if (S_ISDIR(status->st_mode))
    for_each_entry(path, [&](const std::string& name, EntryType) { sync_tree(join_key(path, name)); });
  const int descriptor = by_name(open, path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail_system(errno, "open a file to sync it");
  File(descriptor).sync();
}

bool try_link_folder(const std::string& target, const std::string& link) {
  return by_name(symlink, target.c_str(), link.c_str()) == 0;
}

void set_folder_permissions(const std::string& path, unsigned permissions) {
  // It may have inherited the bit that gives its files the folder's group.
  const auto status = status_of(path);
  if (status) by_name(chmod, path.c_str(), (status->st_mode & S_ISGID) | permissions);
}

void remove_if_empty(const std::string& path) { by_name(rmdir, path.c_str()); }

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
