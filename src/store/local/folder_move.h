// Moving a folder, also where it cannot be renamed: out of an overlay's lower layer, or to another device.
#pragma once

#include <string>

namespace zarr::core {

// False, with no change, where the file system cannot do it in one step.
bool try_rename_folder(const std::string& from, const std::string& to);

// If it is interrupted, all is still at `from` or already at `to`.
void move_whole_folder(const std::string& from, const std::string& to);
// If it is interrupted, each file is at one of the two places, and another call finishes the move.
void move_file_by_file(const std::string& from, const std::string& to);

// Gives the folder `to` all that `from` holds, as hard links where it can, and sends that to the disk.
// Metadata files come last.
void clone_folder(const std::string& from, const std::string& to);

}  // namespace zarr::core
