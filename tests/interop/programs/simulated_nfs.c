/* Preloaded, this makes every folder behave as on Linux's NFS client.
 *
 * - A file that is open on this node is first renamed to .nfsNUMBER if it is replaced or removed, and stays
 * until it is closed. So a rename over it takes two steps, between which the name is absent.
 * - An open file that another node has replaced or removed gives ESTALE.
 * - A rename cannot be exclusive.
 *
 * NFS_NODE numbers this node; without it each process is one. NFS_OPTIONS may hold these words:
 *
 *   local_lock   locks reach only this node, as also with nolock
 *   no_lockd     every lock fails
 *   lustre       the type is Lustre's, and a rename takes one step
 *   container    all nodes have one host name, and see no other process
 *
 * With NFS_STOP_AT the process stops itself, once, before it changes a file whose name has no leading dot: at
 * a "rename", "between" its steps, or at an "edit" in place. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#undef _FORTIFY_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <unistd.h>

/* Real locks on single bytes stand for the rest: byte 0 for a lock that reaches all nodes, byte NODE for one
 * that does not, and byte OPEN_MARKS + NODE for being open there. */
enum { OPEN_MARKS = 1 << 30, MOST_FILES = 4096 };
static atomic_bool is_ours[MOST_FILES];

static bool has_option(const char* word) {
  const char* options = getenv("NFS_OPTIONS");
  return options != NULL && strstr(options, word) != NULL;
}

static long node(void) {
  const char* number = getenv("NFS_NODE");
  return number != NULL ? strtol(number, NULL, 10) : getpid();
}

static const char* name_in(const char* path) {
  const char* slash = strrchr(path, '/');
  return slash != NULL ? slash + 1 : path;
}

static void stop_at(const char* moment, const char* path) {
  static atomic_bool has_stopped;
  const char* wanted = getenv("NFS_STOP_AT");
  if (wanted == NULL || strcmp(wanted, moment) != 0 || *name_in(path) == '.') return;
  if (!atomic_exchange(&has_stopped, true)) (void)raise(SIGSTOP);
}

static void find_path(int file, char path[PATH_MAX]) {
  char link[40];
  (void)snprintf(link, sizeof link, "/proc/self/fd/%d", file);
  const ssize_t length = readlink(link, path, PATH_MAX - 1);
  path[length > 0 ? length : 0] = '\0';
}

static int lock_byte(int file, int command, int type, long byte) {
  struct flock range = {.l_type = (short)type, .l_start = byte, .l_len = 1};
  const int result = (int)syscall(SYS_fcntl, file, command, &range);
  return command == F_OFD_GETLK && result == 0 ? range.l_type != F_UNLCK : result;
}

static bool is_open_here(const char* path) {
  const int file = openat(AT_FDCWD, path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
  if (file < 0) return false;
  const bool is_open = lock_byte(file, F_OFD_GETLK, F_WRLCK, OPEN_MARKS + node()) == 1;
  syscall(SYS_close, file);
  return is_open;
}

static void name_aside(const char* path, const struct stat* status, char aside[PATH_MAX]) {
  (void)snprintf(aside, PATH_MAX, "%.*s.nfs%016lx%08lx", (int)(name_in(path) - path), path,
                 (unsigned long)status->st_ino, (unsigned long)node());
}

static void remove_if_closed(const char* aside) {
  const int code = errno;
  if (!is_open_here(aside)) unlinkat(AT_FDCWD, aside, 0);
  errno = code;
}

static bool move_aside_if_open(const char* path, unsigned most_links, char aside[PATH_MAX]) {
  struct stat status;
  if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_nlink > most_links) return false;
  name_aside(path, &status, aside);
  return is_open_here(path) && syscall(SYS_renameat2, AT_FDCWD, path, AT_FDCWD, aside, RENAME_NOREPLACE) == 0;
}

static bool is_stale(int file) {
  struct stat status;
  if (file < 0 || file >= MOST_FILES || !is_ours[file]) return false;
  if (fstatat(file, "", &status, AT_EMPTY_PATH) != 0 || status.st_nlink > 0) return false;
  errno = ESTALE;
  return true;
}

int open(const char* path, int flags, ...) {
  va_list more;
  va_start(more, flags);
  const int mode = (flags & O_CREAT) != 0 ? va_arg(more, int) : 0;
  va_end(more);
  const int file = openat(AT_FDCWD, path, flags, mode);
  if (file >= 0 && file < MOST_FILES)
    is_ours[file] =
        (flags & O_DIRECTORY) == 0 && lock_byte(file, F_OFD_SETLK, F_RDLCK, OPEN_MARKS + node()) == 0;
  return file;
}

int close(int file) {
  if (file < 0 || file >= MOST_FILES || !atomic_exchange(&is_ours[file], false))
    return (int)syscall(SYS_close, file);
  char path[PATH_MAX];
  char aside[PATH_MAX];
  struct stat status = {0};
  fstatat(file, "", &status, AT_EMPTY_PATH);
  find_path(file, path);
  name_aside(path, &status, aside);
  const int result = (int)syscall(SYS_close, file);
  remove_if_closed(aside);
  return result;
}

int rename(const char* from, const char* to) {
  char aside[PATH_MAX];
  stop_at("rename", *name_in(from) == '.' ? to : from);
  if (has_option("lustre") || access(from, F_OK) != 0 || !move_aside_if_open(to, UINT_MAX, aside))
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
  stop_at("between", to);
  usleep(300);
  const int result = renameat(AT_FDCWD, from, AT_FDCWD, to);
  remove_if_closed(aside);
  return result;
}

int renameat2(int from_folder, const char* from, int to_folder, const char* to, unsigned flags) {
  if (flags == 0) return renameat(from_folder, from, to_folder, to);
  errno = EINVAL;
  return -1;
}

int unlink(const char* path) {
  char aside[PATH_MAX];
  if (strncmp(name_in(path), ".nfs", 4) == 0 && is_open_here(path)) {
    errno = EBUSY;
    return -1;
  }
  if (!move_aside_if_open(path, 1, aside)) return unlinkat(AT_FDCWD, path, 0);
  remove_if_closed(aside);
  return 0;
}

int fstat(int file, struct stat* status) {
  return is_stale(file) ? -1 : fstatat(file, "", status, AT_EMPTY_PATH);
}

ssize_t pread(int file, void* into, size_t bytes, off_t offset) {
  return is_stale(file) ? -1 : syscall(SYS_pread64, file, into, bytes, offset);
}

static bool may_write(int file) {
  char path[PATH_MAX];
  if (getenv("NFS_STOP_AT") != NULL) {
    find_path(file, path);
    if (strstr(path, "/.zarr-") == NULL) stop_at("edit", path);
  }
  return !is_stale(file);
}

ssize_t pwrite(int file, const void* from, size_t bytes, off_t offset) {
  return may_write(file) ? syscall(SYS_pwrite64, file, from, bytes, offset) : -1;
}

ssize_t pwritev(int file, const struct iovec* pieces, int count, off_t offset) {
  return may_write(file) ? syscall(SYS_pwritev, file, pieces, count, offset, 0) : -1;
}

static int lock_file(int file, int command, int type) {
  if (has_option("no_lockd")) {
    errno = ENOLCK;
    return -1;
  }
  if (type != F_UNLCK && is_stale(file)) return -1;
  return lock_byte(file, command, type, has_option("local_lock") ? node() : 0);
}

int fcntl(int file, int command, ...) {
  va_list more;
  va_start(more, command);
  void* argument = va_arg(more, void*);
  va_end(more);
  if (command != F_OFD_SETLK && command != F_OFD_SETLKW)
    return (int)syscall(SYS_fcntl, file, command, argument);
  return lock_file(file, command, ((struct flock*)argument)->l_type);
}

int flock(int file, int operation) {
  const int type = (operation & LOCK_EX) != 0 ? F_WRLCK : (operation & LOCK_SH) != 0 ? F_RDLCK : F_UNLCK;
  return lock_file(file, (operation & LOCK_NB) != 0 ? F_OFD_SETLK : F_OFD_SETLKW, type);
}

int statfs(const char* path, struct statfs* status) {
  const int result = (int)syscall(SYS_statfs, path, status);
  status->f_type = has_option("lustre") ? 0x0BD00BD0 : 0x6969;
  return result;
}

int gethostname(char* name, size_t bytes) {
  (void)snprintf(name, bytes, "node%ld", has_option("container") ? 0 : node());
  return 0;
}

int kill(pid_t process, int signal) {
  if (signal != 0 || !has_option("container")) return (int)syscall(SYS_kill, process, signal);
  errno = ESRCH;
  return -1;
}
