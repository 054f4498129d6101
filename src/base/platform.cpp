#include "base/platform.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <thread>

#include "base/key.h"

#if defined(__linux__) && !defined(ZARR_POSIX_ONLY)
#define ZARR_LINUX
#include <linux/magic.h>
#include <mntent.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#endif

#ifdef __APPLE__
#include <crt_externs.h>
#include <sys/mount.h>
#else
extern "C" char** environ;  // NOLINT(readability-redundant-declaration): POSIX puts it in no header
#endif

namespace zarr::core {

#ifdef ZARR_LINUX
namespace {

size_t page_bytes() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

void advise_whole_pages(void* memory, size_t bytes, size_t page, int advice) {
  if (memory != nullptr && std::align(page, page, memory, bytes) != nullptr)
    madvise(memory, bytes / page * page, advice);
}

}  // namespace
#endif

size_t available_cores() {
#ifdef ZARR_LINUX
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof mask, &mask) == 0) return CPU_COUNT(&mask);
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] size_t bytes) {
#ifdef ZARR_LINUX
  advise_whole_pages(memory, bytes, huge_page, MADV_HUGEPAGE);
#endif
}

void release_pages([[maybe_unused]] void* memory, [[maybe_unused]] size_t bytes) {
#ifdef ZARR_LINUX
  advise_whole_pages(memory, bytes, page_bytes(), MADV_DONTNEED);
#endif
}

bool is_untouched([[maybe_unused]] void* address) {
#ifdef ZARR_LINUX
  char* const page = static_cast<char*>(address) - reinterpret_cast<uintptr_t>(address) % page_bytes();
  unsigned char state = 0;
  return mincore(page, 1, &state) == 0 && (state & 1) == 0;
#else
  return false;
#endif
}

void populate_pages([[maybe_unused]] void* memory, [[maybe_unused]] size_t bytes) {
#if defined(ZARR_LINUX) && defined(MADV_POPULATE_WRITE)
  advise_whole_pages(memory, bytes, page_bytes(), MADV_POPULATE_WRITE);
#endif
}

std::pair<int64_t, int64_t> change_time(const struct stat& status) {
#ifdef __APPLE__
  return {status.st_ctimespec.tv_sec, status.st_ctimespec.tv_nsec};
#else
  return {status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
#endif
}

std::pair<int64_t, int64_t> modification_time(const struct stat& status) {
#ifdef __APPLE__
  return {status.st_mtimespec.tv_sec, status.st_mtimespec.tv_nsec};
#else
  return {status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
#endif
}

EntryType entry_type([[maybe_unused]] const dirent& entry) {
#if defined(DT_DIR) && !defined(ZARR_POSIX_ONLY)
  if (entry.d_type == DT_DIR) return EntryType::folder;
  if (entry.d_type == DT_REG) return EntryType::regular;
#endif
  return EntryType::unknown;
}

ssize_t copy_some([[maybe_unused]] int from, [[maybe_unused]] int to, [[maybe_unused]] off_t offset,
                  [[maybe_unused]] size_t bytes) {
#ifdef ZARR_LINUX
  // ext4 cannot share the blocks, and copies them in pieces so small that plain calls take a fifth less.
  struct statfs status {};
  if (fstatfs(to, &status) == 0 && status.f_type == EXT4_SUPER_MAGIC) return errno = EOPNOTSUPP, -1;
  off_t to_offset = offset;
  return copy_file_range(from, &offset, to, &to_offset, bytes, 0);
#else
  return errno = ENOSYS, -1;
#endif
}

ssize_t write_some(int descriptor, std::span<const iovec> pieces, off_t offset) {
#ifdef ZARR_LINUX
  return pwritev(descriptor, pieces.data(), static_cast<int>(pieces.size()), offset);
#else
  // Some systems refuse 2 GiB at once.
  return pwrite(descriptor, pieces[0].iov_base, std::min<size_t>(pieces[0].iov_len, 1 << 30), offset);
#endif
}

#ifdef ZARR_LINUX

bool is_on_local_disk(const char* folder) {
  struct statfs status {};
  if (statfs(folder, &status) != 0) return false;
  const auto type = static_cast<uint32_t>(status.f_type);
  return type == EXT4_SUPER_MAGIC || type == XFS_SUPER_MAGIC || type == BTRFS_SUPER_MAGIC ||
         type == TMPFS_MAGIC;
}

bool is_on_lustre_with_flock(const std::string& path, const char* mounts) {
  const std::unique_ptr<FILE, int (*)(FILE*)> table(setmntent(mounts, "re"), endmntent);
  size_t longest = 0;
  bool has_flock = false;
  mntent mount{};
  char line[8192];
  while (table && getmntent_r(table.get(), &mount, line, sizeof line) != nullptr) {
    const std::string_view folder = mount.mnt_dir;
    if (folder.size() < longest || (folder != "/" && !is_within(path, folder))) continue;
    longest = folder.size();
    has_flock = std::string_view(mount.mnt_type) == "lustre" && hasmntopt(&mount, "flock") != nullptr;
  }
  return has_flock;
}

FileSystem file_system_of(std::string path) {
  struct statfs status {};
  while (statfs(path.empty() ? "/" : path.c_str(), &status) != 0) {
    if (errno == EINTR) continue;
    const size_t slash = path.rfind('/');
    if (slash == std::string::npos) return FileSystem::nfs_like;
    path.resize(slash);
  }
  switch (static_cast<uint32_t>(status.f_type)) {
    case EXT4_SUPER_MAGIC:
    case XFS_SUPER_MAGIC:
    case BTRFS_SUPER_MAGIC:
    case TMPFS_MAGIC:
    case RAMFS_MAGIC:
    case OVERLAYFS_SUPER_MAGIC:
    case F2FS_SUPER_MAGIC:
    case MSDOS_SUPER_MAGIC:
    case SQUASHFS_MAGIC:
    case 0x2011BAB0:  // exFAT
    case 0x2FC12FC1:  // ZFS
    case 0x7366746E:  // NTFS
    case 0xCA451A4E:  // bcachefs
    case 0x47504653:  // GPFS
    case 0x00C36400:  // CephFS
      return FileSystem::coherent;
    case 0x0BD00BD0:  // Lustre
      return is_on_lustre_with_flock(path, "/proc/self/mounts") ? FileSystem::coherent : FileSystem::cluster;
    case NFS_SUPER_MAGIC:
    case 0x65735546:  // FUSE
    case 0xFE534D42:  // SMB 2
    case 0xFF534D42:  // CIFS
      return FileSystem::nfs_like;
    default:
      return FileSystem::cluster;
  }
}

bool suits_unnamed_files(const char* folder) {
  struct statfs status {};
  if (statfs(folder, &status) != 0 || status.f_type != EXT4_SUPER_MAGIC) return false;
  // Without access control lists, older kernels ignore the umask for such files.
  return getxattr(folder, "system.posix_acl_default", nullptr, 0) >= 0 || errno != EOPNOTSUPP;
}

int open_unnamed_file(const char* folder) { return open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666); }

int name_file(int descriptor, const char* path) {
  if (linkat(descriptor, "", AT_FDCWD, path, AT_EMPTY_PATH) == 0) return 0;
  if (errno != ENOENT) return -1;
  // Before Linux 6.10 only a privileged process may take the short way.
  char own[48];
  static_cast<void>(std::snprintf(own, sizeof own, "/proc/thread-self/fd/%d", descriptor));
  return linkat(AT_FDCWD, own, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
}

void reserve_file_space(int descriptor, size_t bytes) {
  // With the size, a power loss could leave a file of zeros that passes for values.
  fallocate(descriptor, FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(bytes));
}

#else

bool is_on_local_disk(const char*) { return false; }

bool is_on_lustre_with_flock(const std::string&, const char*) { return false; }

// NOLINTNEXTLINE(performance-unnecessary-value-param): Linux's version changes it
FileSystem file_system_of([[maybe_unused]] std::string path) {
#ifdef __APPLE__
  struct statfs status {};
  while (statfs(path.c_str(), &status) != 0 && path.rfind('/') != std::string::npos)
    path.resize(path.rfind('/'));
  return (status.f_flags & MNT_LOCAL) != 0 ? FileSystem::coherent : FileSystem::nfs_like;
#else
  return FileSystem::nfs_like;  // whose rules are safe everywhere
#endif
}

bool suits_unnamed_files(const char*) { return false; }

int open_unnamed_file(const char*) {
  errno = ENOSYS;
  return -1;
}

int name_file(int, const char*) {
  errno = ENOSYS;
  return -1;
}

void reserve_file_space(int, size_t) {}

#endif

void skip_access_times([[maybe_unused]] int descriptor) {
#ifdef ZARR_LINUX
  fcntl(descriptor, F_SETFL, O_NOATIME);
#endif
}

int sync_to_disk(int descriptor) {
#ifdef F_FULLFSYNC
  if (fcntl(descriptor, F_FULLFSYNC) == 0) return 0;
#endif
  return fsync(descriptor);
}

int sync_file_system(int descriptor) {
#ifdef ZARR_LINUX
  return syncfs(descriptor);
#else
  sync();
  return sync_to_disk(descriptor);
#endif
}

int set_file_lock(int descriptor, bool locked) {
#ifdef ZARR_LINUX
  struct flock whole {};
  whole.l_type = locked ? F_WRLCK : F_UNLCK;
  return fcntl(descriptor, F_OFD_SETLKW, &whole);
#else
  // Every Unix has flock(). The classic locks of POSIX belong to the process, and any close() drops them.
  return flock(descriptor, locked ? LOCK_EX : LOCK_UN);
#endif
}

int test_file_lock(int descriptor) {
#ifdef ZARR_LINUX
  struct flock whole {};
  whole.l_type = F_RDLCK;
  const int result = fcntl(descriptor, F_OFD_SETLK, &whole);
#else
  const int result = flock(descriptor, LOCK_SH | LOCK_NB);
#endif
  if (result == 0) return set_file_lock(descriptor, false);
  return errno == EAGAIN || errno == EACCES ? 1 : -1;
}

int rename_if_absent([[maybe_unused]] const char* from, [[maybe_unused]] const char* to) {
#if defined(ZARR_LINUX) && defined(RENAME_NOREPLACE)
  return renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE);
#else
  errno = ENOSYS;
  return -1;
#endif
}

int private_pipe(int (&ends)[2]) {
#ifdef ZARR_LINUX
  return pipe2(ends, O_CLOEXEC);
#else
  if (pipe(ends) != 0) return -1;
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  return 0;
#endif
}

int private_socket(int family, int type, int protocol) {
#ifdef ZARR_LINUX
  return socket(family, type | SOCK_CLOEXEC, protocol);
#else
  const int descriptor = socket(family, type, protocol);
  if (descriptor >= 0) fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  return descriptor;
#endif
}

std::string boot_id() {
  char text[64] = {};
#ifdef ZARR_LINUX
  if (const int file = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC); file >= 0) {
    if (read(file, text, 36) != 36) text[0] = '\0';
    close(file);
  }
#endif
  return text;
}

char** environment_variables() {
#ifdef __APPLE__
  return *_NSGetEnviron();
#else
  return environ;
#endif
}

}  // namespace zarr::core
