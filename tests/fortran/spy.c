/* Stands between the Fortran module and libzarr, to see which memory the module hands over. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <zarr.h>

static const void* last_buffer;

/* The buffer of the last read, write or append; NULL if there was none since the last call. */
const void* spy_take_buffer(void) {
  const void* buffer = last_buffer;
  last_buffer = NULL;
  return buffer;
}

#define PASS_ON(function, ...) \
  (last_buffer = buffer, ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))(__VA_ARGS__))

zarr_status zarr_array_read_selection(zarr_array* array, const zarr_selection* selection,
                                      zarr_dtype memory_type, void* buffer, size_t bytes) {
  return PASS_ON(zarr_array_read_selection, array, selection, memory_type, buffer, bytes);
}

zarr_status zarr_array_write_selection(zarr_array* array, const zarr_selection* selection,
                                       zarr_dtype memory_type, const void* buffer, size_t bytes) {
  return PASS_ON(zarr_array_write_selection, array, selection, memory_type, buffer, bytes);
}

zarr_status zarr_array_append_strided(zarr_array* array, int32_t axis, int64_t length, int32_t rank,
                                      const int64_t* stride_bytes, int64_t offset_bytes,
                                      zarr_dtype memory_type, const void* buffer, size_t bytes) {
  return PASS_ON(zarr_array_append_strided, array, axis, length, rank, stride_bytes, offset_bytes,
                 memory_type, buffer, bytes);
}

zarr_status zarr_dataset_read(zarr_dataset* dataset, const char* name, const zarr_labels* labels,
                              zarr_dtype memory_type, void* buffer, size_t bytes) {
  return PASS_ON(zarr_dataset_read, dataset, name, labels, memory_type, buffer, bytes);
}

zarr_status zarr_dataset_write(zarr_dataset* dataset, const char* name, const zarr_labels* labels,
                               zarr_dtype memory_type, const void* buffer, size_t bytes) {
  return PASS_ON(zarr_dataset_write, dataset, name, labels, memory_type, buffer, bytes);
}

#ifndef __has_feature
#define __has_feature(name) 0
#endif

static __thread int64_t allocations;

/* How often this thread has called malloc. Under a sanitizer, which has its own malloc, it stays 0. */
int64_t spy_allocations(void) { return allocations; }

#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) && \
    !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)
void* __libc_malloc(size_t bytes); /* NOLINT(bugprone-reserved-identifier) */

void* malloc(size_t bytes) {
  ++allocations;
  return __libc_malloc(bytes);
}
#endif
