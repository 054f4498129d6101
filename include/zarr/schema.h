/* Declaring datasets: dimensions, coordinates and variables, in any number of nested groups. */
#ifndef ZARR_SCHEMA_H
#define ZARR_SCHEMA_H

#include "zarr/attrs.h"
#include "zarr/dtype.h"

ZARR_BEGIN_DECLS

/* A `name` may be a path, such as "ocean/salinity", whose groups are then declared too. A group sees
 * the dimensions of the groups above it. Setters check their own arguments (ZARR_INVALID_ARGUMENT, or
 * ZARR_EXISTS for a name that is taken and ZARR_NOT_FOUND for one not yet declared). Whether all
 * suits each other is checked by zarr_dataset_create(), before anything is written. */
typedef struct zarr_schema zarr_schema;

/* As the length of a dimension: it starts empty, and each step adds one. */
enum { ZARR_GROWING = -1 };

/* Starts an empty schema. Release with zarr_schema_free(). */
ZARR_API zarr_status zarr_schema_new(zarr_schema **out);

/* Starts a schema from JSON, as docs/datasets.md describes it. More can be declared afterwards. */
ZARR_API zarr_status zarr_schema_from_json(const char *json, zarr_schema **out);

/* The same from a local file, so that a model's output can be changed without compiling. */
ZARR_API zarr_status zarr_schema_from_file(const char *path, zarr_schema **out);

/* Sets the Zarr format: 2, 3, or 0 (the default) for that of the groups above, and otherwise 3. */
ZARR_API zarr_status zarr_schema_set_format(zarr_schema *schema, int32_t format);

/* Declares a group. One that is already declared is no error. */
ZARR_API zarr_status zarr_schema_add_group(zarr_schema *schema, const char *name);

/* Declares a dimension. `length` may be ZARR_GROWING, for one dimension of a group and those below it.
 *
 * `chunk` is the chunk length of the variables along it, -1 for all of it, or 0 for the default: one
 * step, and otherwise as much as fits in 4 MiB. */
ZARR_API zarr_status zarr_schema_add_dimension(zarr_schema *schema, const char *name, int64_t length,
                                               int64_t chunk);

/* Packs the chunks of data variables into shards that have `length` along this dimension, a multiple
 * of its chunk length. A shard spans the other fixed dimensions whole. Format 3 only.
 *
 * By default, in a folder, chunks of one step go into shards along the growing dimension alone. A `length` of
 * -1 asks for plain chunks instead. */
ZARR_API zarr_status zarr_schema_set_shard_length(zarr_schema *schema, const char *dimension, int64_t length);

/* Declares a data variable over `rank` dimensions. `type` is as for zarr_builder_new(). */
ZARR_API zarr_status zarr_schema_add_variable(zarr_schema *schema, const char *name, zarr_dtype type,
                                              int32_t rank, const char *const *dimensions);

/* Declares a coordinate. One that is named after its only dimension holds that dimension's labels.
 * Others, such as a 2-D latitude, are listed in the attribute "coordinates" of the variables that have their
 * dimensions, unless those are given that attribute. A scalar, such as a height, is listed only on a field
 * that is the schema's only one in that group. */
ZARR_API zarr_status zarr_schema_add_coordinate(zarr_schema *schema, const char *name, zarr_dtype type,
                                                int32_t rank, const char *const *dimensions);

/* These declare a dimension, as zarr_schema_add_dimension() does, and its coordinate, which holds the
 * `length` `labels`: numbers of `type`, or strings. They are copied. */
ZARR_API zarr_status zarr_schema_add_axis(zarr_schema *schema, const char *name, int64_t length,
                                          int64_t chunk, zarr_dtype type, const void *labels);
ZARR_API zarr_status zarr_schema_add_axis_strings(zarr_schema *schema, const char *name, int64_t length,
                                                  int64_t chunk, const char *const *labels);

/* Declares the float64 coordinate of `dimension` as CF time. See zarr/time.h for the arguments; units
 * such as "years since 1950" are stored too, but give no dates. For another type, declare a coordinate with
 * the attributes "units" and "calendar". */
ZARR_API zarr_status zarr_schema_add_time(zarr_schema *schema, const char *dimension, const char *units,
                                          const char *calendar);

/* Sets a variable's type by name, as zarr_builder_set_data_type() does. */
ZARR_API zarr_status zarr_schema_set_data_type(zarr_schema *schema, const char *name, const char *type);

/* Gives all values of a coordinate or variable that does not grow, in C order. They are copied. */
ZARR_API zarr_status zarr_schema_set_values(zarr_schema *schema, const char *name, zarr_dtype memory_type,
                                            const void *buffer, size_t bytes);

/* As zarr_schema_set_values(), for strings, the dates of a CF time, or durations such as "6h". */
ZARR_API zarr_status zarr_schema_set_strings(zarr_schema *schema, const char *name, size_t count,
                                             const char *const *values);

/* Tells the shape of the values that were given last, so that a transposed buffer is refused. The rule is
 * that of zarr_labels_set_memory_layout(). */
ZARR_API zarr_status zarr_schema_set_values_shape(zarr_schema *schema, const char *name, int32_t rank,
                                                  const int64_t *shape);

/* Gives one variable chunks or shards other than its dimensions'; -1 takes a whole fixed axis. */
ZARR_API zarr_status zarr_schema_set_chunks(zarr_schema *schema, const char *name, int32_t rank,
                                            const int64_t *chunks);
ZARR_API zarr_status zarr_schema_set_shards(zarr_schema *schema, const char *name, int32_t rank,
                                            const int64_t *shards);

/* Sets the codecs, as zarr_builder_set_codec() does. For a group ("" is the dataset's own), this is
 * the default of all variables in and below it. */
ZARR_API zarr_status zarr_schema_set_codec(zarr_schema *schema, const char *name, const char *codec);

/* Makes compression lossy: rounds reals to `bits` bits of mantissa, so that the relative error is at
 * most 2^-(bits + 1). NaN and the fill and missing values stay as they are. For a group, this is the
 * default of the real data variables in and below it, never of coordinates or times. To state
 * an error instead, set a codec such as "bitround:absolute_error=0.01+blosc". */
ZARR_API zarr_status zarr_schema_set_keep_bits(zarr_schema *schema, const char *name, int32_t bits);

/* Sets the stored value that stands for missing data, from one number of `memory_type`. xarray shows
 * it as NaN. The default is NaN for reals, and none for other types, so a real zero is never masked.
 * But packed integers on a growing dimension, unless they are given a fill value, get their type's lowest
 * value, or if unsigned its highest. The attribute "_FillValue" means the same. */
ZARR_API zarr_status zarr_schema_set_missing_value(zarr_schema *schema, const char *name,
                                                   zarr_dtype memory_type, const void *value);

/* Sets what unwritten elements hold, from one number of `memory_type`. The default is the missing
 * value, and without one 0. Format 2 has one field for both, so there it can only be the missing value
 * or, if there is none, 0. A step that is begun holds the missing value all the same. */
ZARR_API zarr_status zarr_schema_set_fill_value(zarr_schema *schema, const char *name, zarr_dtype memory_type,
                                                const void *value);

/* Gets the attributes of a declared variable or group ("" is the dataset's own), to be set with the
 * functions of zarr/attrs.h. The schema owns them. "scale_factor" and "add_offset" pack a variable:
 * value = stored x scale_factor + add_offset. */
ZARR_API zarr_status zarr_schema_attrs(zarr_schema *schema, const char *name, zarr_attrs **out);

/* Releases the schema. Datasets that were created from it are not affected. */
ZARR_API void zarr_schema_free(zarr_schema *schema);

ZARR_END_DECLS

#endif
