/* What this build of the library can do, which depends on the libraries that it was built with. */
#ifndef ZARR_FEATURES_H
#define ZARR_FEATURES_H

#include "zarr/names.h"
#include "zarr/status.h"

ZARR_BEGIN_DECLS

/* Lists the codecs, sorted, by their names in format 3, such as "zstd" and "numcodecs.lz4". Those of
 * zarr_codec_register() are among them. Release with zarr_names_free(). */
ZARR_API zarr_status zarr_features_codecs(zarr_names **out);

/* Lists the kinds of store, sorted: "file", "memory" and "zip", and with the remote stores also "az",
 * "gs", "http", "https" and "s3", and "netcdf" if it was built for netCDF files. Release with
 * zarr_names_free(). */
ZARR_API zarr_status zarr_features_stores(zarr_names **out);

ZARR_END_DECLS

#endif
