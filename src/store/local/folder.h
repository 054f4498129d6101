// Folders and names in the file system. Paths are absolute.
#pragma once

#include <string>
#include <vector>

#include "store/store.h"

namespace zarr::core {

// Puts the home folder for a leading "~" or "~user". As in Python, the name of no user stays as it is.
std::string expand_home(const std::string& path);
// Expands the home folder, and resolves links as far as the path exists.
std::string absolute_path(const std::string& path);

void make_folders(const std::string& path, bool durable);
// Only its owner can enter it.
void make_private_folder(const std::string& path);
void sync_parent(const std::string& path);

// For an absent file: throws if that is because a folder above it is a link to nothing, or a file.
// Returns the device of the nearest folder.
uint64_t require_sound_parents(const std::string& path);

// Beside a file NAME, with NAME after them: the folder of those who want to change it, and a second name that
// it has while it is being replaced. See turn.h.
constexpr std::string_view turn_prefix = ".zarr-turn-";
constexpr std::string_view outgoing_prefix = ".zarr-outgoing-";
bool is_name_of_turn(std::string_view name);

// All that a folder holds, with the names of metadata files first.
std::vector<std::string> names_in(const std::string& path);

// Follows links, except those that lead back to a folder above. Empty if there is no such folder.
// It hides temporary files, and shows a file that is being replaced.
std::vector<Entry> list_folder(const std::string& path, bool with_sizes, size_t most = SIZE_MAX);

// Returns whether the file existed.
bool remove_file(const std::string& path);

// Removes a folder and all in it. It vanishes at once, and links are removed, not followed.
void remove_folder(const std::string& path);
// Removes what killed writers left directly in a folder. Returns the other names.
std::vector<std::string> remove_temporaries(const std::string& path);
// Lists those and what belongs to turns, at any depth, by their paths from the folder. It follows no link,
// and enters no copy's folder.
std::vector<std::string> find_temporaries(const std::string& path);
// Empty unless it is a plain file.
std::optional<int64_t> seconds_since_written(const std::string& path);

// Sends a folder, and all in it, to the disk. It follows no link.
void sync_tree(const std::string& path);
// These do what the file system allows, and never fail.
bool try_link_folder(const std::string& target, const std::string& link);
void set_folder_permissions(const std::string& path, unsigned permissions);
void remove_if_empty(const std::string& path);

// TMPDIR, or else /tmp.
std::string usual_temporary_folder();

// A private folder that is removed with this object.
class TemporaryFolder {
 public:
  // Within `parent` or, if that is empty, the usual one.
  explicit TemporaryFolder(const std::string& parent);
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace zarr::core
