// Keys and node paths: names joined by "/", with "" for the root.
#pragma once

#include <string>
#include <string_view>

namespace zarr::core {

// The names of metadata documents.
constexpr std::string_view v3_metadata_file = "zarr.json";
constexpr std::string_view v2_array_file = ".zarray";
constexpr std::string_view v2_group_file = ".zgroup";
constexpr std::string_view v2_attributes_file = ".zattrs";
constexpr std::string_view v2_consolidated_file = ".zmetadata";

// In the target of a copy, until that is whole: its journal, and what else it needs to go on.
constexpr std::string_view copy_folder = ".zarr-copy";
constexpr std::string_view copy_journal = ".zarr-copy/journal";

// In an array's folder: the claim of the process that appends, and its record of what is on the disk.
constexpr std::string_view claim_name = ".zarr-writer";
constexpr std::string_view step_log_name = ".zarr-steps";
// There too: workers write past the end, for a resize to show.
constexpr std::string_view written_ahead_name = ".zarr-ahead";
// There too: the folder with the unfinished sums of a stream.
constexpr std::string_view checkpoints_name = ".zarr-checkpoints";
// Whether a key, from its array's folder, is one of those or lies in it.
bool is_writers_name(std::string_view name);

// Ends the name of the hidden folder in which the option all_or_nothing writes a store.
constexpr std::string_view pending_suffix = ".zarr-pending";

bool is_metadata_file_name(std::string_view name);

// libzarr's markers and temporary files, and any that it may have one day: all begin with ".zarr-".
bool is_own_name(std::string_view name);
// No node or dimension may take one of those names, or that of a metadata file.
bool is_reserved_name(std::string_view name);

// Older versions of netCDF keep their own metadata in these files.
bool is_nczarr_name(std::string_view name);
// A temporary file of libzarr, zarr-python or TensorStore.
bool is_leftover_name(std::string_view name);
// Where NFS and FUSE keep a file that has lost its name while it is open. It goes when it is closed.
bool is_held_open_name(std::string_view name);

// What file managers and archivers leave behind, such as .DS_Store.
bool is_litter_name(std::string_view name);

std::string join_key(std::string_view folder, std::string_view name);
std::string_view parent_of(std::string_view key);
std::string_view name_of(std::string_view key);

// What the keys below a folder begin with.
std::string prefix_of(std::string_view folder);

// Whether `key` is `folder` or lies below it.
bool is_within(std::string_view key, std::string_view folder);
// The rest of a key that is within `folder`.
std::string_view relative_to(std::string_view key, std::string_view folder);

// Not empty, and with no empty, "." or ".." name, so that it cannot leave its store.
bool is_valid_key(std::string_view key);

// Drops leading, trailing and doubled slashes. Throws Kind::invalid_argument for "." and "..".
std::string normal_path(std::string_view path);

}  // namespace zarr::core
