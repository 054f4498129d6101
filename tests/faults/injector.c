/* It needs glibc, and is built without sanitizers, since it runs before they have started. */
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE
#include "faults/injector.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

static int armed_kinds, armed_error, armed_lasts;
static int64_t armed_nth, calls_seen;
static call_watcher watching;
static __thread int is_spared, is_parsing_json;

void arm_fault(int kinds, int64_t nth, int error, int lasts) {
  armed_nth = nth;
  armed_error = error;
  armed_lasts = lasts;
  calls_seen = 0;
  __atomic_store_n(&armed_kinds, kinds, __ATOMIC_SEQ_CST);
}

int64_t disarm_fault(void) {
  __atomic_store_n(&armed_kinds, 0, __ATOMIC_SEQ_CST);
  return __atomic_load_n(&calls_seen, __ATOMIC_SEQ_CST);
}

int is_struck(int kinds) {
  if (is_spared || (__atomic_load_n(&armed_kinds, __ATOMIC_SEQ_CST) & kinds) == 0) return 0;
  const int64_t number = __atomic_fetch_add(&calls_seen, 1, __ATOMIC_SEQ_CST);
  if (number < armed_nth || (number > armed_nth && !armed_lasts)) return 0;
  errno = armed_error;
  return 1;
}

void watch_calls(call_watcher watcher) { watching = watcher; }

static int fails(int kinds) { return is_struck(kinds | CALL_OF_THE_SYSTEM); }

static ssize_t tell(ssize_t result, const char* call, int descriptor, const char* path, const char* from) {
  if (result >= 0 && watching != NULL) watching(call, descriptor, path, from);
  return result;
}

static void* find_next(void** known, const char* name) {
  if (*known == NULL) *known = dlsym(RTLD_NEXT, name);
  return *known;
}

#define REAL(name)                                 \
  __extension__({                                  \
    static void* known;                            \
    (__typeof__(&(name)))find_next(&known, #name); \
  })

enum { NAMES = CALL_NAMES_A_PATH, CREATES = CALL_NAMES_A_PATH | CALL_NEEDS_SPACE };

int open(const char* path, int flags, ...) {
  const int creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  va_list rest;
  va_start(rest, flags);
  const int mode = creates ? va_arg(rest, int) : 0;
  va_end(rest);
  return fails(CALL_OPENS | (creates ? CREATES : NAMES)) ? -1 : REAL(open)(path, flags, mode);
}

/* Linux frees the descriptor even when it reports a failure. */
int close(int descriptor) { return REAL(close)(descriptor) != 0 || fails(CALL_NEEDS_SPACE) ? -1 : 0; }

/* How many of `bytes` to move, or -1. */
static ssize_t allowed(int kinds, size_t bytes) {
  if (!fails(kinds | CALL_TRANSFERS)) return (ssize_t)bytes;
  return errno == 0 ? (ssize_t)(bytes + 1) / 2 : -1;
}

ssize_t pread(int descriptor, void* into, size_t bytes, off_t offset) {
  const ssize_t count = allowed(0, bytes);
  return count < 0 ? -1 : REAL(pread)(descriptor, into, count, offset);
}

ssize_t pwrite(int descriptor, const void* from, size_t bytes, off_t offset) {
  const ssize_t count = allowed(CALL_NEEDS_SPACE, bytes);
  return count < 0 ? -1
                   : tell(REAL(pwrite)(descriptor, from, count, offset), "write", descriptor, NULL, NULL);
}

ssize_t pwritev(int descriptor, const struct iovec* pieces, int length, off_t offset) {
  const ssize_t count = allowed(CALL_NEEDS_SPACE, pieces[0].iov_len);
  if (count < 0) return -1;
  const struct iovec half = {pieces[0].iov_base, count};
  const int is_short = half.iov_len < pieces[0].iov_len;
  return tell(REAL(pwritev)(descriptor, is_short ? &half : pieces, is_short ? 1 : length, offset), "write",
              descriptor, NULL, NULL);
}

int fsync(int descriptor) { return fails(CALL_NEEDS_SPACE) ? -1 : tell(0, "sync", descriptor, NULL, NULL); }

int rename(const char* from, const char* to) {
  return fails(CREATES) ? -1 : tell(REAL(rename)(from, to), "rename", -1, to, from);
}

int renameat2(int from_folder, const char* from, int to_folder, const char* to, unsigned flags) {
  if (fails(CREATES)) return -1;
  return tell(REAL(renameat2)(from_folder, from, to_folder, to, flags), "rename", -1, to, from);
}

int link(const char* from, const char* to) {
  return fails(CREATES) ? -1 : tell(REAL(link)(from, to), "link", -1, to, NULL);
}

int linkat(int from_folder, const char* from, int to_folder, const char* to, int flags) {
  if (fails(CREATES)) return -1;
  return tell(REAL(linkat)(from_folder, from, to_folder, to, flags), "link", -1, to, NULL);
}

int mkdir(const char* path, mode_t mode) {
  return fails(CREATES) ? -1 : tell(REAL(mkdir)(path, mode), "mkdir", -1, path, NULL);
}

int unlink(const char* path) {
  return fails(NAMES) ? -1 : tell(REAL(unlink)(path), "remove", -1, path, NULL);
}
int rmdir(const char* path) { return fails(NAMES) ? -1 : tell(REAL(rmdir)(path), "remove", -1, path, NULL); }

int stat(const char* path, struct stat* status) { return fails(NAMES) ? -1 : REAL(stat)(path, status); }
int lstat(const char* path, struct stat* status) { return fails(NAMES) ? -1 : REAL(lstat)(path, status); }
int fstat(int descriptor, struct stat* status) { return fails(0) ? -1 : REAL(fstat)(descriptor, status); }
char* realpath(const char* path, char* into) { return fails(NAMES) ? NULL : REAL(realpath)(path, into); }

DIR* opendir(const char* path) { return fails(CALL_OPENS | NAMES) ? NULL : REAL(opendir)(path); }
struct dirent* readdir(DIR* folder) {
  return fails(0) ? NULL : REAL(readdir)(folder);
}

int flock(int descriptor, int operation) { return fails(0) ? -1 : REAL(flock)(descriptor, operation); }

int fcntl(int descriptor, int command, ...) {
  va_list rest;
  va_start(rest, command);
  void* argument = va_arg(rest, void*);
  va_end(rest);
  return fails(0) ? -1 : REAL(fcntl)(descriptor, command, argument);
}

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*run)(void*), void* user) {
  return is_struck(CALL_ALLOCATES) ? EAGAIN : REAL(pthread_create)(thread, attributes, run, user);
}

/* AddressSanitizer asks this for each new thread, and gives up if it fails. */
int pthread_getattr_np(pthread_t thread, pthread_attr_t* attributes) {
  is_spared = 1;
  const int result = REAL(pthread_getattr_np)(thread, attributes);
  is_spared = 0;
  return result;
}

void* json_loadb(const char* text, size_t bytes, size_t flags, void* error) {
  is_parsing_json = 1;
  void* const parsed = REAL(json_loadb)(text, bytes, flags, error);
  is_parsing_json = 0;
  return parsed;
}

/* jansson doubles its buffer of 16 bytes for a longer string, and may crash if that fails, as
 * docs/reliability.md states. Its other allocations fail like anyone's. */
static int grows_json_string(size_t bytes) {
  return is_parsing_json && bytes > 16 && (bytes & (bytes - 1)) == 0;
}

/* dlsym() itself may allocate, so these go by their other names. */
#ifdef __SANITIZE_ADDRESS__
#define ALLOCATOR(name) __interceptor_##name
#else
#define ALLOCATOR(name) __libc_##name
#endif
void* ALLOCATOR(malloc)(size_t);
void* ALLOCATOR(calloc)(size_t, size_t);
void* ALLOCATOR(realloc)(void*, size_t);

/* libzip 1.7 loses a small block if it runs out of memory while it opens an entry. The caller never sees that
 * block, so the leak check passes over what such a failed call has allocated, and over nothing else. */
enum { MOST_ZIP_BLOCKS = 32 };
static __thread void* zip_blocks[MOST_ZIP_BLOCKS];
static __thread int zip_block_count = MOST_ZIP_BLOCKS;
__attribute__((weak)) void __lsan_ignore_object(const void* block);

void* zip_fopen_index(void* archive, uint64_t index, uint32_t flags) {
  zip_block_count = 0;
  void* const entry = REAL(zip_fopen_index)(archive, index, flags);
  for (int i = 0; i < zip_block_count; ++i) {
    if (entry == NULL && __lsan_ignore_object != NULL) __lsan_ignore_object(zip_blocks[i]);
    zip_blocks[i] = NULL; /* or the leak check would take it for a reference */
  }
  zip_block_count = MOST_ZIP_BLOCKS;
  return entry;
}

void* malloc(size_t bytes) {
  void* const block =
      !grows_json_string(bytes) && is_struck(CALL_ALLOCATES) ? NULL : ALLOCATOR(malloc)(bytes);
  if (zip_block_count < MOST_ZIP_BLOCKS) zip_blocks[zip_block_count++] = block;
  return block;
}

void* calloc(size_t count, size_t bytes) {
  return is_struck(CALL_ALLOCATES) ? NULL : ALLOCATOR(calloc)(count, bytes);
}

void* realloc(void* memory, size_t bytes) {
  return bytes > 0 && is_struck(CALL_ALLOCATES) ? NULL : ALLOCATOR(realloc)(memory, bytes);
}

void* aligned_alloc(size_t alignment, size_t bytes) {
  return is_struck(CALL_ALLOCATES) ? NULL : REAL(aligned_alloc)(alignment, bytes);
}

int posix_memalign(void** out, size_t alignment, size_t bytes) {
  return is_struck(CALL_ALLOCATES) ? ENOMEM : REAL(posix_memalign)(out, alignment, bytes);
}
