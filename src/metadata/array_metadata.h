// The one plain description of an array. Both formats are translated to it and from it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/chunk_edges.h"
#include "base/elements/data_type.h"
#include "base/json/json.h"
#include "metadata/chunk_key.h"
#include "metadata/codec_spec.h"
#include "metadata/valid_range.h"

namespace zarr::core {

struct ArrayMetadata {
  int format = 3;
  Shape shape;
  DataType type;
  std::vector<ChunkEdges> edges;  // of the stored chunks, by axis
  KeyStyle keys;
  // One element, or for strings their text. Empty if format 2 records null.
  std::optional<std::string> fill;
  // Why format 2 records a fill value that cannot be one, such as NaN for integers. Stored chunks
  // can be read all the same.
  std::string fill_fault;
  // The elements that stand for missing data.
  std::vector<std::string> missing;
  ValidRange valid;
  // In the order of encoding. Format 2 becomes a transpose, `bytes`, its filters and its compressor.
  std::vector<CodecSpec> codecs;
  std::vector<std::string> dimension_names;  // one for each axis, "" if unnamed

  size_t rank() const { return shape.size(); }
  // What an absent chunk holds, also where there is no fill value.
  std::string absent_element() const;
};

// `attributes` holds the dimension names of format 2. Throws Kind::corrupt, unsupported or limit.
ArrayMetadata parse_array(const Json& document, const Json& attributes);

// Fields of `document` that the description does not cover are kept.
Json print_array(const ArrayMetadata& metadata, Json document, FindV2Form* find_v2_form);

// Changes only what a resize must.
void set_shape(Json& document, ArrayMetadata metadata, const Shape& shape);

// For the parsers of both formats.
// Writers in R leave the brackets off a list of one length.
Json::List loose_lengths(const Json& json);
Shape parse_shape(const Json& json);
ChunkEdges parse_regular_edges(const Json& length, int64_t axis_length);
char parse_separator(const Json& separator, char absent);
void require_rank(size_t found, size_t rank);

// Runs parse(the field), naming the field in its errors.
template <class Parse>
decltype(auto) parse_field(const Json& document, std::string_view field, const Parse& parse) {
  const Json& value = document.at(field);
  return in_context(field, [&] { return parse(value); });
}

}  // namespace zarr::core
