/* Codecs that the application supplies. */
#ifndef ZARR_CUSTOM_CODEC_H
#define ZARR_CUSTOM_CODEC_H

#include "zarr/callback.h"

ZARR_BEGIN_DECLS

/* Encodes or decodes all of `input`, and gives the result to zarr_call_append(). `configuration` is
 * the codec's settings as a JSON object, and `element_bytes` the size of the chunk's elements. */
typedef zarr_status (*zarr_codec_fn)(void *user, const char *configuration, size_t element_bytes,
                                     const void *input, size_t bytes, zarr_call *call);

/* Registers a bytes-to-bytes codec for this process, under its "name" in format 3 and its "id" in
 * format 2. It serves arrays that are opened or refreshed afterwards, and zarr_builder_set_codec().
 *
 * `encode` may be NULL for a codec that only reads. With `any_thread` 1 the callbacks run on the
 * library's threads, several at once; with 0 only on the thread that called the library. Returns
 * ZARR_EXISTS if the name is taken. */
ZARR_API zarr_status zarr_codec_register(const char *name, zarr_codec_fn encode, zarr_codec_fn decode,
                                         int32_t any_thread, void *user, zarr_destroy_fn destroy);

/* Removes a registered codec. Open arrays keep using it, and `destroy` runs once the last is closed.
 * Returns ZARR_NOT_FOUND if there is none of that name. */
ZARR_API zarr_status zarr_codec_unregister(const char *name);

ZARR_END_DECLS

#endif
