// The attribute _FillValue, which callers set and get as a number in both formats.
//
// Format 3 stores a real in base64. In format 2 xarray goes by the fill value, and netCDF's tools by the
// attributes, so it is stored in both places.
#pragma once

#include "tree/array.h"

namespace zarr::core {

// As callers see it. Null if the array has none.
Json shown_missing_value(const ArrayMetadata& metadata, const Json& attributes);

// Gives the caller's _FillValue its stored form, and returns it as an element if it is a number. Throws
// Kind::invalid_argument.
std::optional<std::string> spell_missing_value(Json& attributes, const DataType& type, int format);

// As elements. Either may be none.
struct MissingChange {
  std::optional<std::string> from;
  std::optional<std::string> to;
  bool was_declared;  // by an attribute, and not only as the fill value of format 2
};

// Runs edit(the attributes, with _FillValue as callers see it), and gives them their stored form again.
std::optional<MissingChange> edit_as_shown(Json& attributes, const ArrayMetadata& metadata,
                                           FunctionRef<void(Json&)> edit);

// The fill value that the array needs after the change, for which this may read all of it. Throws
// Kind::invalid_argument if the change would turn missing elements into data, or alter absent chunks.
std::optional<std::string> fill_after(Array& array, const MissingChange& change);

}  // namespace zarr::core
