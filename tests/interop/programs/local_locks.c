/* Preloaded, this grants every file lock and takes none. Two processes then see each other as two nodes do
 * where locks reach only one node, as on Lustre with localflock. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <fcntl.h>
#include <stdarg.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

int flock(int file, int operation) {
  (void)file, (void)operation;
  return 0;
}

int lockf(int file, int command, off_t length) {
  (void)file, (void)command, (void)length;
  return 0;
}

int fcntl(int file, int command, ...) {
  if (command == F_SETLK || command == F_SETLKW || command == F_OFD_SETLK || command == F_OFD_SETLKW)
    return 0;
  va_list more;
  va_start(more, command);
  void* argument = va_arg(more, void*);
  va_end(more);
  if (command == F_GETLK || command == F_OFD_GETLK) {
    ((struct flock*)argument)->l_type = F_UNLCK;
    return 0;
  }
  return (int)syscall(SYS_fcntl, file, command, argument);
}

int fcntl64(int file, int command, ...) __attribute__((alias("fcntl")));
