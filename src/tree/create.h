// Creating arrays and groups. All is checked, and put in its strict form, before anything is written.
#pragma once

#include "codec/context.h"
#include "tree/builder.h"
#include "tree/hierarchy.h"

namespace zarr::core {

enum class IfExists { fail, keep };

// Unless the store has nodes. It has consolidated metadata from its first moment, so that xarray never warns.
void create_root(Hierarchy& hierarchy, int format);
// A `format` of 0 is that of the groups above, or 3.
void create_group(Hierarchy& hierarchy, const std::string& path, int format, IfExists if_exists);

// Fields of `document` that the description does not cover are kept.
NodeRecord strict_record(const Hierarchy& hierarchy, ArrayMetadata metadata, Json document,
                         Strictness strictness);
NodeRecord builder_record(const Hierarchy& hierarchy, const ArrayBuilder& builder, int format);

void create_array(Hierarchy& hierarchy, const std::string& path, const ArrayBuilder& builder,
                  IfExists if_exists);
void create_array(Hierarchy& hierarchy, const std::string& path, const Json& document);

}  // namespace zarr::core
