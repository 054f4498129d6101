// All that the library asks of the system beyond POSIX, each with a fallback. ZARR_POSIX_ONLY selects the
// fallbacks, so that they are tested too. Functions that return a number fail as system calls do.
#pragma once

#include <dirent.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include <cstdint>
#include <span>
#include <string>
#include <utility>

namespace zarr::core {

// The cores that this process may run on, which an MPI launcher or a batch system may have limited.
size_t available_cores();

constexpr size_t huge_page = size_t{2} << 20;

// For those that lie wholly within the memory.
void prefer_huge_pages(void* memory, size_t bytes);
// Gives the system the pages that lie wholly within the memory, whose contents are lost.
void release_pages(void* memory, size_t bytes);

// Whether the page of `address` has yet to be given memory. False if the system does not tell.
bool is_untouched(void* address);
// Gives memory to the pages that lie wholly within, faster than a fault for each would. No byte changes.
void populate_pages(void* memory, size_t bytes);

// In seconds and nanoseconds.
std::pair<int64_t, int64_t> change_time(const struct stat& status);
std::pair<int64_t, int64_t> modification_time(const struct stat& status);

// What a listing tells without a call of stat().
enum class EntryType { unknown, folder, regular };
EntryType entry_type(const dirent& entry);

// Writes at least one byte of the pieces, of which the first is not empty.
ssize_t write_some(int descriptor, std::span<const iovec> pieces, off_t offset);

// Copies some of the bytes at `offset` to the same place of another file, inside the system.
ssize_t copy_some(int from, int to, off_t offset, size_t bytes);

// Whether the folder is known to lie on this node, where a write shows at once and stat() is never stale.
bool is_on_local_disk(const char* folder);

// What a file system does that writers must allow for.
enum class FileSystem {
  coherent,  // Locks, if there are any, reach every process on every node.
  cluster,   // A lock may reach only one node, and an open file may go stale.
  nfs_like,  // Also, a name is absent for a moment if its file is replaced while it is open.
};
// Of the nearest folder that exists.
FileSystem file_system_of(std::string path);
// Whether a table such as /proc/mounts has the absolute `path` on a Lustre whose locks reach all nodes.
bool is_on_lustre_with_flock(const std::string& path, const char* mounts);

// Whether the next three work in this folder, and are faster than doing without. That is known of ext4.
bool suits_unnamed_files(const char* folder);
// A file that vanishes when it is closed, unless it was given a name, which fails with EEXIST if taken.
int open_unnamed_file(const char* folder);
int name_file(int descriptor, const char* path);
// A hint that so many bytes will be written. The file's size stays.
void reserve_file_space(int descriptor, size_t bytes);

// A hint that reading the file need not change its time of access.
void skip_access_times(int descriptor);

// Through the drive's own cache.
int sync_to_disk(int descriptor);
// All of the file system that holds the file.
int sync_file_system(int descriptor);

// Waits for, or releases, a lock that belongs to the open file, and so separates threads too.
int set_file_lock(int descriptor, bool locked);
// 1 if another open file holds such a lock, and otherwise 0.
int test_file_lock(int descriptor);

// Fails with EEXIST if `to` is there, and with ENOSYS where the system has no such call.
int rename_if_absent(const char* from, const char* to);

// As pipe() and socket(), but programs that the host starts do not inherit them.
int private_pipe(int (&ends)[2]);
int private_socket(int family, int type, int protocol);

// Differs between nodes, and after each start of one. Empty if the system does not tell.
std::string boot_id();

char** environment_variables();

}  // namespace zarr::core
