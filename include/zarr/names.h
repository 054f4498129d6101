/* Lists of names that the library returns. */
#ifndef ZARR_NAMES_H
#define ZARR_NAMES_H

#include "zarr/common.h"

ZARR_BEGIN_DECLS

typedef struct zarr_names zarr_names;

/* How many names there are; 0 for NULL. */
ZARR_API size_t zarr_names_count(const zarr_names *names);

/* One name, or NULL past the end. The list owns the text. */
ZARR_API const char *zarr_names_at(const zarr_names *names, size_t index);

/* Releases the list and its text. */
ZARR_API void zarr_names_free(zarr_names *names);

ZARR_END_DECLS

#endif
