/* The attributes of an array or a group. */
#ifndef ZARR_ATTRS_H
#define ZARR_ATTRS_H

#include "zarr/dtype.h"
#include "zarr/names.h"
#include "zarr/status.h"

ZARR_BEGIN_DECLS

/* Borrowed from zarr_array_attrs() or zarr_group_attrs(), and valid until that handle is closed.
 *
 * Each setter is stored before it returns, and keeps what other processes set meanwhile. A getter
 * returns ZARR_NOT_FOUND for an absent key, ZARR_WRONG_KIND for a value of another kind, and
 * ZARR_OUT_OF_RANGE for a number that does not fit. NaN and Infinity are stored bare, as Python
 * stores them.
 *
 * An array's "_FillValue" is set and got as a number, however its format stores it. A new one is
 * ZARR_INVALID_ARGUMENT if elements would change their meaning; docs/format.md has the cases. Replacing all
 * attributes keeps that of a dataset's variable or of an array in format 2. */
typedef struct zarr_attrs zarr_attrs;

/* Lists the keys in their stored order. Release with zarr_names_free(). */
ZARR_API zarr_status zarr_attrs_keys(zarr_attrs *attrs, zarr_names **out);

/* Tells how to get a value. `*type` is ZARR_STRING, ZARR_BOOL, ZARR_INT64, ZARR_UINT64 or
 * ZARR_FLOAT64 for such a value or a flat list of them, and ZARR_STORED for anything else, which
 * only zarr_attrs_get_json() returns. `*count` is the length of a list, and otherwise 1. */
ZARR_API zarr_status zarr_attrs_describe(zarr_attrs *attrs, const char *key, zarr_dtype *type, size_t *count);

/* Removes a key. An absent key is no error. */
ZARR_API zarr_status zarr_attrs_erase(zarr_attrs *attrs, const char *key);

/* Gets a string. Release `*out` with zarr_free(). */
ZARR_API zarr_status zarr_attrs_get_string(zarr_attrs *attrs, const char *key, char **out);

/* Sets a string. Text that is not UTF-8 is ZARR_INVALID_ARGUMENT. */
ZARR_API zarr_status zarr_attrs_set_string(zarr_attrs *attrs, const char *key, const char *value);

/* Gets a list of strings; a single string counts as a list of one. Release with zarr_names_free(). */
ZARR_API zarr_status zarr_attrs_get_strings(zarr_attrs *attrs, const char *key, zarr_names **out);

/* Sets a list of `count` strings. */
ZARR_API zarr_status zarr_attrs_set_strings(zarr_attrs *attrs, const char *key, size_t count,
                                            const char *const *values);

/* Gets one number, or a list of one, into `*out` as `type`: ZARR_BOOL, an integer or a real type. */
ZARR_API zarr_status zarr_attrs_get_number(zarr_attrs *attrs, const char *key, zarr_dtype type, void *out);

/* Sets one number of `type`. A real is stored with a decimal point, as 2.0, which xarray needs. */
ZARR_API zarr_status zarr_attrs_set_number(zarr_attrs *attrs, const char *key, zarr_dtype type,
                                           const void *value);

/* Gets a list of exactly `count` numbers into `out`; a single number counts as a list of one.
 * Another length is ZARR_INVALID_ARGUMENT: zarr_attrs_describe() tells the right one. */
ZARR_API zarr_status zarr_attrs_get_numbers(zarr_attrs *attrs, const char *key, size_t count, zarr_dtype type,
                                            void *out);

/* Sets a list of `count` numbers of `type`. */
ZARR_API zarr_status zarr_attrs_set_numbers(zarr_attrs *attrs, const char *key, size_t count, zarr_dtype type,
                                            const void *values);

/* Gets one value as JSON or, if `key` is NULL, all as one object. Release `*out` with zarr_free(). */
ZARR_API zarr_status zarr_attrs_get_json(zarr_attrs *attrs, const char *key, char **out);

/* Sets one value from JSON or, if `key` is NULL, replaces all attributes by the object `json`.
 * Text that is not JSON is ZARR_INVALID_ARGUMENT. */
ZARR_API zarr_status zarr_attrs_set_json(zarr_attrs *attrs, const char *key, const char *json);

/* Sets every key of the object `json` in one write, and keeps the other attributes. */
ZARR_API zarr_status zarr_attrs_merge_json(zarr_attrs *attrs, const char *json);

ZARR_END_DECLS

#endif
