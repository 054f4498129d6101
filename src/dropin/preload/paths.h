/* Tells which paths are stores. It must do so without libzarr, which other paths never load. */
#pragma once

#include <stdbool.h>

/* The path as libnetcdf reads it, which skips blanks at the start. */
const char* trimmed(const char* path);

/* Whether it is a folder with Zarr's metadata, or a ZIP archive. */
bool holds_zarr(const char* path);

bool opens_store(const char* path);
bool creates_store(const char* path);

/* Whether it is a URL whose "#mode=..." asks for one of libnetcdf's own modes. */
bool asks_for_netcdf(const char* path);

/* Whether it is a web address that may be a store's if no OPeNDAP server answers there. */
bool may_be_served_store(const char* path);
