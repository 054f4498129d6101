/* A host that loads the library at run time: host LIBRARY FOLDER unload|exit */
#define _POSIX_C_SOURCE 200809L
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <zarr.h>

enum { LENGTH = 40000, ROUNDS = 30 };
static void* library;
static zarr_store* store;
static zarr_array* array;
static int32_t values[LENGTH];

#define CALL(name) (__extension__(__typeof__(&(name))) dlsym(library, #name))

static void check(zarr_status status) {
  if (status == ZARR_OK) return;
  fprintf(stderr, "%s\n", CALL(zarr_last_error)());
  _exit(1);
}

static void pause_for(long microseconds) {
  const struct timespec time = {0, 1000 * microseconds};
  nanosleep(&time, NULL);
}

static void open_all(const char* path, const char* folder) {
  const int64_t shape = LENGTH, chunk = LENGTH / 8;
  zarr_builder* builder = NULL;
  library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (library == NULL) _exit(2);
  check(CALL(zarr_store_open)(folder, "w", NULL, &store));
  check(CALL(zarr_builder_new)(ZARR_INT32, 1, &shape, &builder));
  check(CALL(zarr_builder_set_chunks)(builder, 1, &chunk));
  check(CALL(zarr_array_create)(store, "v", builder, &array));
  CALL(zarr_builder_free)(builder);
}

static void write_and_read(void) {
  const int64_t start = 1, count = LENGTH - 1;
  int32_t back[LENGTH - 1];
  zarr_array* again = NULL;
  check(CALL(zarr_array_write)(array, 1, &start, &count, ZARR_INT32, values, sizeof back));
  check(CALL(zarr_array_open)(store, "v", &again));
  check(CALL(zarr_array_read)(again, 1, &start, &count, ZARR_INT32, back, sizeof back));
  check(CALL(zarr_array_close)(again));
  if (memcmp(back, values, sizeof back) != 0) _exit(3);
}

static pthread_barrier_t meeting;

/* It ends only after the library was unloaded, and then frees what the library gave it. */
static void* use_once(void* unused) {
  write_and_read();
  pthread_barrier_wait(&meeting);
  pthread_barrier_wait(&meeting);
  return unused;
}

static void unload(const char* path, const char* folder) {
  pthread_t thread;
  open_all(path, folder);
  pthread_create(&thread, NULL, use_once, NULL);
  pthread_barrier_wait(&meeting);
  check(CALL(zarr_array_close)(array));
  check(CALL(zarr_store_close)(store));
  dlclose(library);
  pthread_barrier_wait(&meeting);
  pthread_join(thread, NULL);
}

static void* use_for_ever(void* unused) {
  for (;;) write_and_read();
  return unused;
}

/* It was registered before the library was loaded, and so runs after the library's own destructors. */
static void use_at_exit(void) {
  write_and_read();
  pause_for(2000);
}

static int exit_while_busy(const char* path, const char* folder, int round) {
  int status = 0;
  const pid_t child = fork();
  if (child == 0) {
    pthread_t thread;
    alarm(60);
    atexit(use_at_exit);
    open_all(path, folder);
    pthread_create(&thread, NULL, use_for_ever, NULL);
    pause_for(300L * round);
    exit(0);
  }
  return waitpid(child, &status, 0) == child && status == 0;
}

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  for (int i = 0; i < LENGTH; ++i) values[i] = i;
  pthread_barrier_init(&meeting, NULL, 2);
  for (int round = 0; round < ROUNDS; ++round) {
    setenv("ZARR_OPTIONS", round % 2 ? "threads=3" : "threads=3,background_bytes=1M,write_buffer_bytes=1M",
           1);
    if (strcmp(argv[3], "unload") == 0) {
      unload(argv[1], argv[2]);
    } else if (!exit_while_busy(argv[1], argv[2], round)) {
      fprintf(stderr, "the exit failed in round %d\n", round);
      return 1;
    }
  }
  return 0;
}
