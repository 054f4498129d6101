/* Status codes and error messages. */
#ifndef ZARR_STATUS_H
#define ZARR_STATUS_H

#include "zarr/common.h"

ZARR_BEGIN_DECLS

/* One code for each thing that a caller might do about a failure. Later releases may add codes. */
typedef int32_t zarr_status;

enum {
  ZARR_OK = 0,
  ZARR_INVALID_ARGUMENT = 1, /* the call is wrong; nothing was changed */
  ZARR_NOT_FOUND = 2,        /* no such store, node, key, chunk or attribute */
  ZARR_EXISTS = 3,           /* something is in the way */
  ZARR_WRONG_KIND = 4,       /* the node or attribute is there, but of another kind */
  ZARR_READ_ONLY = 5,        /* the store is not open for writing */
  ZARR_DENIED = 6,           /* the system refused access */
  ZARR_IO = 7,               /* the store failed; trying again may help */
  ZARR_CORRUPT = 8,          /* stored bytes or metadata are damaged */
  ZARR_UNSUPPORTED = 9,      /* this build or this store cannot do it */
  ZARR_OUT_OF_RANGE = 10,    /* a value does not fit the type it must become */
  ZARR_LIMIT = 11,           /* past a stated limit, such as the size of a chunk */
  ZARR_NO_MEMORY = 12,
  ZARR_CANCELLED = 13, /* a progress callback asked to stop */
  ZARR_INTERNAL = 14   /* a fault in libzarr; please report it */
};

/* The message of this thread's last failure, or "". Calls that succeed leave it alone. The library
 * owns the text, which stays valid until this thread's next failure. */
ZARR_API const char *zarr_last_error(void);

/* The same message for a language that has Fortran's order: its shapes and lists of dimensions are reversed,
 * and its axes and positions count from 1. */
ZARR_API const char *zarr_last_error_fortran(void);

/* The name of a code, such as "ZARR_NOT_FOUND", or "unknown". The library owns the text. */
ZARR_API const char *zarr_status_name(zarr_status status);

ZARR_END_DECLS

#endif
