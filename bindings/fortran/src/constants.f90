! The status codes, element types and other constants of the C headers.
module zarr_constants_mod
  implicit none
  public

  integer, parameter :: ZARR_OK = 0
  integer, parameter :: ZARR_INVALID_ARGUMENT = 1
  integer, parameter :: ZARR_NOT_FOUND = 2
  integer, parameter :: ZARR_EXISTS = 3
  integer, parameter :: ZARR_WRONG_KIND = 4
  integer, parameter :: ZARR_READ_ONLY = 5
  integer, parameter :: ZARR_DENIED = 6
  integer, parameter :: ZARR_IO = 7
  integer, parameter :: ZARR_CORRUPT = 8
  integer, parameter :: ZARR_UNSUPPORTED = 9
  integer, parameter :: ZARR_OUT_OF_RANGE = 10
  integer, parameter :: ZARR_LIMIT = 11
  integer, parameter :: ZARR_NO_MEMORY = 12
  integer, parameter :: ZARR_CANCELLED = 13
  integer, parameter :: ZARR_INTERNAL = 14

  integer, parameter :: ZARR_STORED = 0
  integer, parameter :: ZARR_BOOL = 1
  integer, parameter :: ZARR_INT8 = 2
  integer, parameter :: ZARR_INT16 = 3
  integer, parameter :: ZARR_INT32 = 4
  integer, parameter :: ZARR_INT64 = 5
  integer, parameter :: ZARR_UINT8 = 6
  integer, parameter :: ZARR_UINT16 = 7
  integer, parameter :: ZARR_UINT32 = 8
  integer, parameter :: ZARR_UINT64 = 9
  integer, parameter :: ZARR_FLOAT16 = 10
  integer, parameter :: ZARR_BFLOAT16 = 11
  integer, parameter :: ZARR_FLOAT32 = 12
  integer, parameter :: ZARR_FLOAT64 = 13
  integer, parameter :: ZARR_COMPLEX64 = 14
  integer, parameter :: ZARR_COMPLEX128 = 15
  integer, parameter :: ZARR_DATETIME64 = 16
  integer, parameter :: ZARR_TIMEDELTA64 = 17
  integer, parameter :: ZARR_STRING = 18
  integer, parameter :: ZARR_BYTES = 19
  integer, parameter :: ZARR_FIXED_BYTES = 20
  integer, parameter :: ZARR_FIXED_UTF32 = 21
  integer, parameter :: ZARR_RAW = 22
  integer, parameter :: ZARR_STRUCT = 23

  integer, parameter :: ZARR_KIND_ABSENT = 0
  integer, parameter :: ZARR_KIND_ARRAY = 1
  integer, parameter :: ZARR_KIND_GROUP = 2

  integer, parameter :: ZARR_MAX_RANK = 32
  integer, parameter :: ZARR_DATE_PARTS = 7
  integer, parameter :: ZARR_GROWING = -1
  integer, parameter :: ZARR_IRREGULAR = -2
end module
