#include "store/local/folder_move.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>

#include "store/local/file.h"
#include "store/local/folder.h"
#include "store/local/system_call.h"

namespace zarr::core {
namespace {

mode_t mode_of(const std::string& path) {
  struct stat status {};
  if (by_name(lstat, path.c_str(), &status) != 0) fail_system(errno, "examine what is to be moved");
  return status.st_mode;
}

// Metadata files come last, so that no node shows without its chunks.
std::vector<std::string> names_to_move(const std::string& folder) {
  std::vector<std::string> names = names_in(folder);
  std::reverse(names.begin(), names.end());
  return names;
}

void make_folder_like(const std::string& model, const std::string& path) {
  make_folders(path, false);
  set_folder_permissions(path, (mode_of(model) & 0777) | 0700);
}

void copy_link(const std::string& from, const std::string& to) {
  std::string target(PATH_MAX, '\0');
  if (by_name(readlink, from.c_str(), target.data(), target.size() - 1) < 0 ||
      by_name(symlink, target.c_str(), to.c_str()) != 0)
    fail_system(errno, "copy a symbolic link");
}

void copy_bytes_of(const std::string& from, const std::string& to) {
  auto file = File::open(from);
  if (!file) fail_system(ENOENT, "copy a file");
  FileValue source(std::move(*file));
  PendingFile copy(to, false);
  const Buffer buffer(std::min<uint64_t>(source.size(), 4 << 20));
  for (uint64_t at = 0; at < source.size(); at += buffer.size()) {
    const MutableBytes part = buffer.span().first(std::min<uint64_t>(buffer.size(), source.size() - at));
    source.read(at, part);
    copy.file().write(at, std::array{Bytes(part)});
  }
  copy.file().set_permissions(source.info().permissions);
  copy.commit();
}

void clone_entry(const std::string& from, const std::string& to) {
  const mode_t mode = mode_of(from);
  if (S_ISLNK(mode)) return copy_link(from, to);
  if (S_ISDIR(mode)) {
    make_folder_like(from, to);
    for (const std::string& name : names_to_move(from)) {
      if (!is_temporary_name(name)) clone_entry(join_key(from, name), join_key(to, name));
    }
  } else if (by_name(link, from.c_str(), to.c_str()) != 0) {
    copy_bytes_of(from, to);
  }
}

}  // namespace

bool try_rename_folder(const std::string& from, const std::string& to) {
  if (by_name(std::rename, from.c_str(), to.c_str()) == 0) return true;
  if (errno == EEXIST || errno == ENOTEMPTY || errno == ENOTDIR)
    throw Error(Kind::exists, "cannot move it: the target holds files");
  if (errno != EXDEV) fail_system(errno, "move the folder");
  return false;
}

void clone_folder(const std::string& from, const std::string& to) {
  clone_entry(from, to);
  sync_tree(to);
  sync_parent(to);
}

void move_whole_folder(const std::string& from, const std::string& to) {
  if (try_rename_folder(from, to)) return;
  if (!list_folder(to, false).empty()) throw Error(Kind::exists, "cannot move it: the target holds files");
  // An overlay can rename a folder that is new, so the target appears at once.
  const TemporaryFolder scratch(parent_of(to).empty() ? "/" : std::string(parent_of(to)));
  const std::string clone = join_key(scratch.path(), "moved");
  clone_folder(from, clone);
  if (!try_rename_folder(clone, to)) clone_folder(clone, to);
  sync_parent(to);
  remove_folder(from);
}

void move_file_by_file(const std::string& from, const std::string& to) {
  if (try_rename_folder(from, to)) return;
  if (S_ISDIR(mode_of(from))) {
    make_folder_like(from, to);
    for (const std::string& name : names_to_move(from))
      move_file_by_file(join_key(from, name), join_key(to, name));
  } else {
    remove_file(to);
    clone_folder(from, to);
  }
  remove_folder(from);
}

}  // namespace zarr::core
