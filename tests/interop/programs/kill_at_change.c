/* Preloaded, this prints "change" before each call that may change a file or folder, and sends its process
 * SIGKILL at the one that KILL_AT_CHANGE counts, from 0. A write is then cut off halfway.
 *
 * Stores differ only by these calls, so they are all the moments of a kill that can be told apart. Unlike a
 * timer, a count hits short phases, and hits them again on a slower machine. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

static bool is_fatal_change(void) {
  static atomic_long changes;
  static const char line[] = "change\n";
  const char* fatal = getenv("KILL_AT_CHANGE");
  if (write(STDOUT_FILENO, line, sizeof line - 1) < 0) abort();
  return fatal && atomic_fetch_add(&changes, 1) >= atol(fatal);
}

#define NEXT(name) ((__typeof__(name)*)dlsym(RTLD_NEXT, #name))

/* Threads race to make a folder, so only the one call that succeeds is counted, and afterwards. */
int mkdir(const char* path, mode_t mode) {
  if (NEXT(mkdir)(path, mode) != 0) return -1;
  if (is_fatal_change()) raise(SIGKILL);
  return 0;
}

int rmdir(const char* path) {
  if (is_fatal_change()) raise(SIGKILL);
  return NEXT(rmdir)(path);
}

int unlink(const char* path) {
  if (is_fatal_change()) raise(SIGKILL);
  return NEXT(unlink)(path);
}

int link(const char* from, const char* to) {
  if (is_fatal_change()) raise(SIGKILL);
  return NEXT(link)(from, to);
}

int rename(const char* from, const char* to) {
  if (is_fatal_change()) raise(SIGKILL);
  return NEXT(rename)(from, to);
}

int renameat2(int from_folder, const char* from, int to_folder, const char* to, unsigned flags) {
  if (is_fatal_change()) raise(SIGKILL);
  return NEXT(renameat2)(from_folder, from, to_folder, to, flags);
}

ssize_t pwritev(int file, const struct iovec* pieces, int count, off_t offset) {
  if (is_fatal_change()) {
    if (count > 0 && pwrite(file, pieces->iov_base, pieces->iov_len / 2, offset) < 0) abort();
    raise(SIGKILL);
  }
  return NEXT(pwritev)(file, pieces, count, offset);
}
