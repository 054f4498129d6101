/* Describing a new array without JSON. */
#ifndef ZARR_BUILDER_H
#define ZARR_BUILDER_H

#include "zarr/dtype.h"
#include "zarr/status.h"

ZARR_BEGIN_DECLS

/* Setters check their own arguments (ZARR_INVALID_ARGUMENT). Whether the settings suit each other
 * is checked by zarr_array_create(). One builder can create any number of arrays. */
typedef struct zarr_builder zarr_builder;

/* Starts a description. `type` is any type up to ZARR_COMPLEX128, ZARR_STRING or ZARR_BYTES; for the
 * others pass ZARR_STORED and call zarr_builder_set_data_type(). `shape` may be NULL for rank 0.
 * Release with zarr_builder_free(). */
ZARR_API zarr_status zarr_builder_new(zarr_dtype type, int32_t rank, const int64_t *shape,
                                      zarr_builder **out);

/* Sets the type by name: "float32", "string", "datetime64[s]", "timedelta64[10ms]", "S8" (fixed
 * bytes), "U8" (fixed UTF-32), "V8" (raw), a NumPy code such as "<i2", or the fields of a struct as
 * in [["id", "<i2"], ["depth", "<f8"]]. A small type, such as "float8_e4m3" or "int4", lies in memory
 * as the ordinary one that holds all its values, which is what zarr_array_dtype() gives. */
ZARR_API zarr_status zarr_builder_set_data_type(zarr_builder *builder, const char *name);

/* Sets the shape of the blocks that are coded on their own; -1 takes a whole axis. The default is
 * at most 4 MiB, cut along the first axes so that a chunk is contiguous in C order. */
ZARR_API zarr_status zarr_builder_set_chunks(zarr_builder *builder, int32_t rank, const int64_t *chunks);

/* Packs chunks into stored objects of this shape, a multiple of the chunks; -1 takes a whole axis.
 * Format 3 only. The default is no shards. */
ZARR_API zarr_status zarr_builder_set_shards(zarr_builder *builder, int32_t rank, const int64_t *shards);

/* Gives the stored chunks (the shards, if any) along one axis `count` lengths of their own, such as
 * the days of each month. They must cover the axis. This is a rectilinear grid: format 3 only. */
ZARR_API zarr_status zarr_builder_set_chunk_lengths(zarr_builder *builder, int32_t axis, size_t count,
                                                    const int64_t *lengths);

/* Sets the codecs: names joined by "+", each with optional settings after ":". A bare number is the
 * level. Examples: "none", "zstd:3", "blosc:cname=lz4,clevel=1", "shuffle+zlib:4+crc32c",
 * "bitround:keepbits=7+blosc", "transpose:order=F+bytes:endian=big+gzip". docs/format.md lists them.
 * The default is "blosc", whose defaults are zstd at level 1, byte shuffle and blocks of 256 KiB. */
ZARR_API zarr_status zarr_builder_set_codec(zarr_builder *builder, const char *codec);

/* Sets what unwritten elements read as: one element of `memory_type`, or with ZARR_STRING `bytes`
 * bytes of text. A NULL `value` sets none: format 2 records null, and zeros (for times,
 * not-a-time) are read.
 *
 * The default is NaN for reals and complex, not-a-time for times, and otherwise none. (xarray masks
 * the fill value of format 2, so a default of 0 would hide real zeros.) It is none, too, where a filter
 * could not store NaN. */
ZARR_API zarr_status zarr_builder_set_fill_value(zarr_builder *builder, zarr_dtype memory_type,
                                                 const void *value, size_t bytes);

/* Names the axes, as xarray needs. In format 3 a NULL or empty name leaves its axis unnamed. */
ZARR_API zarr_status zarr_builder_set_dimension_names(zarr_builder *builder, int32_t rank,
                                                      const char *const *names);

/* Sets the Zarr format: 2, 3, or 0 (the default) for that of the groups above, and otherwise 3. */
ZARR_API zarr_status zarr_builder_set_format(zarr_builder *builder, int32_t format);

/* Sets how chunk keys look, by the key of chunk (0, 0): "c/0/0" (the default of format 3), "c.0.0",
 * "0.0" (the default of format 2) or "0/0". Format 2 has only the last two. */
ZARR_API zarr_status zarr_builder_set_key_style(zarr_builder *builder, const char *example);

/* Sets the first attributes, from a JSON object. A number for "_FillValue" is masked by xarray, and is the
 * default of the fill value. In format 2 the two must be the same. */
ZARR_API zarr_status zarr_builder_set_attrs_json(zarr_builder *builder, const char *json);

/* Releases the builder. Arrays that were created from it are not affected. */
ZARR_API void zarr_builder_free(zarr_builder *builder);

ZARR_END_DECLS

#endif
