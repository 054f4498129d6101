/* Element types, of arrays and of the caller's memory. */
#ifndef ZARR_DTYPE_H
#define ZARR_DTYPE_H

#include "zarr/common.h"

ZARR_BEGIN_DECLS

/* Memory is always in the machine's byte order.
 *
 * As a `memory_type`, the types from ZARR_BOOL to ZARR_COMPLEX128 convert to and from each other,
 * and to and from the tick counts of times. As in netCDF, a fraction is cut off towards zero on the
 * way to an integer, and a value outside the range of the new type (also NaN as an integer, and an
 * imaginary part as a real) is ZARR_OUT_OF_RANGE. The other types stand only for themselves. */
typedef int32_t zarr_dtype;

enum {
  ZARR_STORED = 0, /* the array's own type */
  ZARR_BOOL = 1,   /* one byte, 0 or 1 */
  ZARR_INT8 = 2,
  ZARR_INT16 = 3,
  ZARR_INT32 = 4,
  ZARR_INT64 = 5,
  ZARR_UINT8 = 6,
  ZARR_UINT16 = 7,
  ZARR_UINT32 = 8,
  ZARR_UINT64 = 9,
  ZARR_FLOAT16 = 10,
  ZARR_BFLOAT16 = 11,
  ZARR_FLOAT32 = 12,
  ZARR_FLOAT64 = 13,
  ZARR_COMPLEX64 = 14,   /* two float32: real, imaginary */
  ZARR_COMPLEX128 = 15,  /* two float64 */
  ZARR_DATETIME64 = 16,  /* int64 ticks since 1970; the lowest int64 is not-a-time */
  ZARR_TIMEDELTA64 = 17, /* int64 ticks */
  ZARR_STRING = 18,      /* UTF-8 of any length; see zarr/strings.h */
  ZARR_BYTES = 19,       /* bytes of any length; see zarr/strings.h */
  ZARR_FIXED_BYTES = 20, /* bytes, padded with zeros to a fixed width */
  ZARR_FIXED_UTF32 = 21, /* code points, padded with zeros to a fixed width */
  ZARR_RAW = 22,         /* opaque bytes of a fixed width */
  ZARR_STRUCT = 23       /* named fields, packed without padding */
};

/* The bytes in one element of `type`, or 0 if the code alone does not tell. */
ZARR_API size_t zarr_dtype_bytes(zarr_dtype type);

ZARR_END_DECLS

#endif
