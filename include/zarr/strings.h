/* Strings and byte strings, as offsets into one data buffer. */
#ifndef ZARR_STRINGS_H
#define ZARR_STRINGS_H

#include "zarr/array.h"
#include "zarr/selection.h"

ZARR_BEGIN_DECLS

/* String i is the bytes of `data` from offsets[i] up to offsets[i + 1], with no NUL after it, so
 * `count` strings have count + 1 offsets. This serves ZARR_STRING, ZARR_BYTES, ZARR_FIXED_BYTES and
 * ZARR_FIXED_UTF32: text is UTF-8, and padding is dropped. Other arrays give ZARR_INVALID_ARGUMENT. */
typedef struct zarr_strings zarr_strings;

/* How many strings there are; 0 for NULL. */
ZARR_API size_t zarr_strings_count(const zarr_strings *strings);

/* The count + 1 offsets, starting at 0. `strings` owns them. */
ZARR_API const int64_t *zarr_strings_offsets(const zarr_strings *strings);

/* The bytes of all strings. `strings` owns them. */
ZARR_API const char *zarr_strings_data(const zarr_strings *strings);

/* Releases the strings. */
ZARR_API void zarr_strings_free(zarr_strings *strings);

/* Reads the selected strings in C order; a NULL `selection` is the whole array. Memory strides are
 * refused. Release with zarr_strings_free(). Errors are those of zarr_array_read(). */
ZARR_API zarr_status zarr_array_read_strings(zarr_array *array, const zarr_selection *selection,
                                             zarr_strings **out);

/* Writes `count` strings, one for each selected element. A string too long for a fixed width is
 * ZARR_OUT_OF_RANGE; falling offsets and text that is not UTF-8 are ZARR_INVALID_ARGUMENT. Nothing
 * is written then. Other errors are those of zarr_array_write(). */
ZARR_API zarr_status zarr_array_write_strings(zarr_array *array, const zarr_selection *selection,
                                              size_t count, const int64_t *offsets, const char *data);

/* As zarr_array_append(), for strings. */
ZARR_API zarr_status zarr_array_append_strings(zarr_array *array, int32_t axis, int64_t length, size_t count,
                                               const int64_t *offsets, const char *data);

/* Gets the fill value, as one string. Release with zarr_strings_free(). */
ZARR_API zarr_status zarr_array_fill_string(zarr_array *array, zarr_strings **out);

ZARR_END_DECLS

#endif
