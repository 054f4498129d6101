/* Stands between this program and the C library, to fail its n-th system call or allocation. */
#ifndef ZARR_TEST_INJECTOR_H
#define ZARR_TEST_INJECTOR_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What a call does, and so how it can fail. */
enum {
  CALL_OPENS = 1,
  CALL_NEEDS_SPACE = 2,
  CALL_NAMES_A_PATH = 4,
  CALL_TRANSFERS = 8,
  CALL_OF_THE_SYSTEM = 16,
  CALL_ALLOCATES = 32,
  CALL_OF_A_STORE = 64
};

/* Of the calls of these `kinds`, number `nth` from 0 fails with the errno `error`, and if `lasts` all
 * later ones too. With an `error` of 0 a read or write moves only half of its bytes. */
void arm_fault(int kinds, int64_t nth, int error, int lasts);
/* Returns how many such calls there were. */
int64_t disarm_fault(void);
/* Counts a call, and tells whether it is to fail. */
int is_struck(int kinds);

/* Is told of each "write", "sync", "rename", "link", "mkdir" and "remove" that succeeded. Nothing is really
 * synced. `path` is NULL for a call on a descriptor, and `from` unless it is a rename. */
typedef void (*call_watcher)(const char* call, int descriptor, const char* path, const char* from);
void watch_calls(call_watcher watcher);

#ifdef __cplusplus
}
#endif

#endif
