/* Ragged arrays: rows of varying length, with one or several fields. */
#ifndef ZARR_RAGGED_H
#define ZARR_RAGGED_H

#include "zarr/attrs.h"
#include "zarr/builder.h"
#include "zarr/store.h"

ZARR_BEGIN_DECLS

/* A group of 1-D arrays with the attributes "form" and "length", as awkward's from_buffers() takes
 * them. One handle at a time may append; that needs no locks. A `field` is a name, or "" where there
 * is only one. */
typedef struct zarr_ragged zarr_ragged;

/* Creates a ragged array without rows. Each of the `fields` has a name and a type: ZARR_BOOL, an
 * integer, a real other than bfloat16, or complex. `names` may be NULL for one field without a name.
 *
 * `like` may be NULL. Otherwise the arrays take its format and codec and, if its rank is 1, its chunks
 * and shards; the default is chunks of 64 KiB, or of 512 KiB in a bucket. Errors are those of
 * zarr_array_create(). Release with zarr_ragged_close(). */
ZARR_API zarr_status zarr_ragged_create(zarr_store *store, const char *path, size_t fields,
                                        const char *const *names, const zarr_dtype *types,
                                        const zarr_builder *like, zarr_ragged **out);

/* Opens a ragged array. Returns ZARR_WRONG_KIND for a group without a form, ZARR_UNSUPPORTED for a form
 * other than lists of numbers or records of those, and ZARR_CORRUPT if the arrays do not fit it. */
ZARR_API zarr_status zarr_ragged_open(zarr_store *store, const char *path, zarr_ragged **out);

/* Reads the metadata again, to follow a writer. */
ZARR_API zarr_status zarr_ragged_refresh(zarr_ragged *ragged);

/* Flushes, reports the result, and releases the handle even if that failed. */
ZARR_API zarr_status zarr_ragged_close(zarr_ragged *ragged);

/* Gets the number of rows. */
ZARR_API zarr_status zarr_ragged_rows(zarr_ragged *ragged, int64_t *out);

/* Lists the fields in their order; one without a name is "". Release with zarr_names_free(). */
ZARR_API zarr_status zarr_ragged_fields(zarr_ragged *ragged, zarr_names **out);

/* Gets a field's type. Returns ZARR_NOT_FOUND for an unknown field, as the functions below do. */
ZARR_API zarr_status zarr_ragged_dtype(zarr_ragged *ragged, const char *field, zarr_dtype *out);

/* The group's attributes, or NULL for NULL. The ragged array owns them. */
ZARR_API zarr_attrs *zarr_ragged_attrs(zarr_ragged *ragged);

/* Appends `rows` rows. Row i is the values from offsets[i] up to offsets[i + 1], in every field. The
 * last three arguments have an entry for each of the `fields`, in their order.
 *
 * The number of rows is stored last, so readers see whole rows only. With the option
 * write_buffer_bytes that waits for a flush or close, which makes small appends cheap.
 *
 * Returns ZARR_INVALID_ARGUMENT unless the offsets start at 0, never fall, and end at the number of
 * values in each buffer. After any failure the handle has the rows that it had before. */
ZARR_API zarr_status zarr_ragged_append(zarr_ragged *ragged, int64_t rows, const int64_t *offsets,
                                        size_t fields, const zarr_dtype *memory_types,
                                        const void *const *buffers, const size_t *bytes);

/* Keeps the first `rows` rows, to go on from an earlier restart. Like any append, also one of no rows, it
 * brings the consolidated metadata up to date with what a killed writer had stored. */
ZARR_API zarr_status zarr_ragged_truncate(zarr_ragged *ragged, int64_t rows);

/* Gets the `count` + 1 offsets of `count` rows from row `first`. They start at 0, so the last is the
 * number of values that zarr_ragged_read() gives. Returns ZARR_INVALID_ARGUMENT for rows that are not
 * there, and ZARR_CORRUPT if the stored offsets fall or leave the content. */
ZARR_API zarr_status zarr_ragged_offsets(zarr_ragged *ragged, const char *field, int64_t first, int64_t count,
                                         int64_t out[]);

/* Reads one field of those rows, one after the other, and no chunk that they do not touch. Errors are
 * those of zarr_ragged_offsets() and zarr_array_read(). */
ZARR_API zarr_status zarr_ragged_read(zarr_ragged *ragged, const char *field, int64_t first, int64_t count,
                                      zarr_dtype memory_type, void *buffer, size_t bytes);

ZARR_END_DECLS

#endif
