#include "metadata/array_metadata.h"

#include "metadata/element_json.h"
#include "metadata/missing_value.h"
#include "metadata/v2.h"
#include "metadata/v3.h"

namespace zarr::core {

std::string ArrayMetadata::absent_element() const {
  // Under a null fill value zarr-python leaves out chunks of zeros, or for times of not-a-time.
  return fill.value_or(type.is_time() ? *missing_element(type) : zero_element(type));
}

ArrayMetadata parse_array(const Json& document, const Json& attributes) {
  const int64_t format =
      parse_field(document, "zarr_format", [](const Json& value) { return loose_number(value).integer(); });
  if (format != 2 && format != 3)
    throw Error(Kind::unsupported, "zarr_format is ", format, ", and libzarr knows 2 and 3");
  ArrayMetadata metadata = format == 2 ? parse_v2_array(document, attributes) : parse_v3_array(document);
  metadata.dimension_names.resize(metadata.rank());
  const Json& own_attributes = format == 2 ? attributes : document.get("attributes");
  metadata.missing = find_missing_values(metadata, own_attributes);
  metadata.valid = find_valid_range(metadata.type, own_attributes);
  return metadata;
}

Json print_array(const ArrayMetadata& metadata, Json document, FindV2Form* find_v2_form) {
  if (metadata.format == 2) {
    print_v2_array(metadata, document, find_v2_form);
  } else {
    print_v3_array(metadata, document);
  }
  return document;
}

void set_shape(Json& document, ArrayMetadata metadata, const Shape& shape) {
  metadata.shape = shape;
  document.set("shape", Json::list_of(shape));
  // A rectilinear grid must go on covering the shape, and an empty axis may have recorded length 0.
  if (metadata.format == 2) {
    document.set("chunks", print_v2_chunks(metadata));
  } else {
    document.set("chunk_grid", print_v3_grid(metadata));
  }
}

Json::List loose_lengths(const Json& json) { return json.is_number() ? Json::List{json} : json.list(); }

Shape parse_shape(const Json& json) {
  const Json::List lengths = loose_lengths(json);
  if (lengths.size() > max_rank)
    throw Error(Kind::limit, "rank ", lengths.size(), " is past the limit of ", max_rank);
  Shape shape;
  for (const Json& length : lengths) {
    shape.push_back(loose_number(length).integer());
    if (shape.back() < 0) throw Error(Kind::corrupt, "the length ", shape.back(), " is negative");
  }
  return shape;
}

ChunkEdges parse_regular_edges(const Json& length, int64_t axis_length) {
  const int64_t value = loose_number(length).integer();
  if (value < 0 || (value == 0 && axis_length > 0)) {
    throw Error(Kind::corrupt, "a chunk length must be at least 1, but is ", value, " on an axis of length ",
                axis_length);
  }
  return {{std::max<int64_t>(value, 1), 1}};
}

char parse_separator(const Json& separator, char absent) {
  if (separator.is_null()) return absent;
  if (separator != "." && separator != "/")
    throw Error(Kind::corrupt, R"(expected the separator "." or "/" but found )", separator.brief());
  return separator.string()[0];
}

void require_rank(size_t found, size_t rank) {
  if (found != rank) throw Error(Kind::corrupt, "it has ", found, " entries, but the shape has rank ", rank);
}

}  // namespace zarr::core
