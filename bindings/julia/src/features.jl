# What the loaded library can do.

"The version of the C library."
version() = VersionNumber(unsafe_string(C.zarr_version()))

"The names of the codecs in this build of the C library, as format 3 has them."
codecs() = get_names(C.zarr_features_codecs)

"The kinds of store in this build of the C library, such as `\"file\"` and `\"s3\"`."
stores() = get_names(C.zarr_features_stores)
