/* What every other header needs: linkage, the version, and memory. */
#ifndef ZARR_COMMON_H
#define ZARR_COMMON_H

#include <stddef.h>
#include <stdint.h>

#ifdef __GNUC__
#define ZARR_API __attribute__((visibility("default")))
#else
#define ZARR_API
#endif

#ifdef __cplusplus
#define ZARR_BEGIN_DECLS extern "C" {
#define ZARR_END_DECLS }
#else
#define ZARR_BEGIN_DECLS
#define ZARR_END_DECLS
#endif

ZARR_BEGIN_DECLS

/* The most axes that an array can have. */
enum { ZARR_MAX_RANK = 32 };

/* The version of the loaded library, such as "0.1.0". The library owns the text. */
ZARR_API const char *zarr_version(void);

/* Releases text or bytes that the library returned through `char **` or `void **`. Accepts NULL. */
ZARR_API void zarr_free(void *memory);

/* A hint that fresh memory of the caller's is about to be filled. Where the system has huge pages, that
 * makes filling many MiB faster. It never fails, and changes no byte. */
ZARR_API void zarr_memory_prepare(void *memory, size_t bytes);

ZARR_END_DECLS

#endif
