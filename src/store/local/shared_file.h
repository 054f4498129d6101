// Reading a file that other nodes may replace.
//
// NFS replaces a file that is open on the writer's node in two steps, and the name is absent between them.
// Any reader there can cause that. So the old file has a second name meanwhile, under which readers find it.
#pragma once

#include "base/platform.h"
#include "store/local/file.h"

namespace zarr::core {

// A longer one leaves no room for the prefixes of folder.h.
constexpr size_t longest_prefixed_name = 240;

// The second name, if there can be one.
std::optional<std::string> outgoing_name(const std::string& path);
// Before the file is erased, or one that a killed writer left would stand in for it.
void remove_outgoing(const std::string& path, FileSystem file_system);

// As File::open(), but a file that is being replaced is not absent.
std::optional<File> open_shared(const std::string& path, FileSystem file_system);

// Calls `open`, which may give null, until what it opened is not replaced at once. A value that is wanted
// whole is also read, if it is small or `first` is exact, and then cannot go stale.
std::unique_ptr<Value> open_against_staleness(FirstRead first, FunctionRef<std::unique_ptr<Value>()> open);

}  // namespace zarr::core
