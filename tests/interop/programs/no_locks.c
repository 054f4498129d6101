/* Preloaded, this fails every file lock with ENOLCK, as a cluster file system without a lock service does. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

static int refuse(void) {
  errno = ENOLCK;
  return -1;
}

int flock(int file, int operation) {
  (void)file, (void)operation;
  return refuse();
}

int lockf(int file, int command, off_t length) {
  (void)file, (void)command, (void)length;
  return refuse();
}

int fcntl(int file, int command, ...) {
  if (command == F_SETLK || command == F_SETLKW || command == F_OFD_SETLK || command == F_OFD_SETLKW) {
    return refuse();
  }
  va_list more;
  va_start(more, command);
  void* argument = va_arg(more, void*);
  va_end(more);
  return (int)syscall(SYS_fcntl, file, command, argument);
}

int fcntl64(int file, int command, ...) __attribute__((alias("fcntl")));
