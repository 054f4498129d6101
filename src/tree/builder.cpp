#include "tree/builder.h"

#include <algorithm>

#include "base/elements/converter.h"
#include "base/elements/small_type.h"
#include "codec/registry.h"
#include "index/box.h"
#include "metadata/element_json.h"
#include "metadata/fixed_text.h"
#include "metadata/v2.h"
#include "metadata/v3.h"

namespace zarr::core {
namespace {

constexpr int64_t default_chunk_bytes = 4 << 20;
// An empty axis is one that will be appended to, and each append rewrites the last chunk.
constexpr int64_t growing_chunk_bytes = 64 << 10;

// Replaces -1 by the least multiple of `units` that covers the axis.
Shape with_whole_axes(Shape lengths, const Shape& shape, const Shape& units) {
  for (size_t axis = 0; axis < lengths.size(); ++axis) {
    if (lengths[axis] == -1)
      lengths[axis] =
          checked_multiply(std::max<int64_t>(1, divide_up(shape[axis], units[axis])), units[axis]);
  }
  return lengths;
}

std::string convert_fill(const ArrayBuilder::Fill& fill, const DataType& type) {
  const std::string& given = *fill.bytes;
  std::string element = zero_element(type);
  Byte* const to = reinterpret_cast<Byte*>(element.data());
  if (type.is_variable() && (!fill.type || DataType(*fill.type).is_variable())) {
    if (type.code == Type::string) require_utf8(given);
    return given;
  }
  if (type.is_text() && fill.type && DataType(*fill.type).is_variable()) {
    pack_fixed_text(given, type, to);
    return element;
  }
  const DataType from = !fill.type || fill.type == type.code ? type : DataType(*fill.type);
  const auto converter = from.code == type.code ? nullptr : make_numeric_converter(from, type);
  if (given.size() != from.size)
    throw Error(Kind::invalid_argument, "its size is ", given.size(), " bytes, but one ", from.name(),
                " has ", from.size);
  if (converter) {
    converter->convert(as_bytes(given).data(), to, 1);
  } else {
    element = given;
  }
  return type.small != nullptr ? nearest_small_element(element, type) : element;
}

// Format 3 has the serializer after the filters, and format 2 before them unless it compresses.
std::vector<CodecSpec> with_serializer(std::vector<CodecSpec> codecs, DataType& type, int format) {
  const auto is_at = [](Stage stage) {
    return [stage](const CodecSpec& codec) { return find_codec(codec.name).stage == stage; };
  };
  CodecSpec serializer{type.is_variable() ? "vlen-utf8" : "bytes"};
  if (const auto given = std::find_if(codecs.begin(), codecs.end(), is_at(Stage::serializer));
      given != codecs.end()) {
    serializer = *given;
    codecs.erase(given);
  }
  const bool big = type.big_endian || serializer.configuration.get("endian") == "big";
  const bool is_plain = !follows_v2_filters(serializer);
  if (big && is_plain) serializer.configuration.set("endian", "big");
  if (big || format == 3) type = type.with_byte_order(big && format == 2);
  const auto place = format == 3 || !is_plain
                         ? std::find_if_not(codecs.begin(), codecs.end(), is_at(Stage::array))
                         : std::find_if(codecs.begin(), codecs.end(),
                                        [](const CodecSpec& codec) { return codec.name != "transpose"; });
  codecs.insert(place, serializer);
  return codecs;
}

// A shard can grow in place if its index comes first and has no checksum. Then its chunks need one.
CodecSpec sharded(std::vector<CodecSpec> codecs, const Shape& inner, bool grows) {
  if (grows && codecs.back().name != "crc32c") codecs.push_back({"crc32c"});
  Json settings = Json::Object{{"chunk_shape", Json::list_of(inner)}, {"codecs", print_codec_list(codecs)}};
  if (grows) {
    settings.set("index_codecs", print_codec_list({{"bytes"}}));
    settings.set("index_location", "start");
  }
  return {std::string(sharding_name), std::move(settings)};
}

}  // namespace

Shape default_chunks(const Shape& shape, size_t element_bytes, bool divide) {
  Shape chunks(shape.size());
  auto bytes = static_cast<int64_t>(element_bytes);
  for (size_t axis = shape.size(); axis-- > 0;) {
    const int64_t length = shape[axis];
    const int64_t most =
        std::max<int64_t>(1, (length == 0 ? growing_chunk_bytes : default_chunk_bytes) / bytes);
    int64_t chunk = length == 0 ? most : divide_up(length, divide_up(length, most));
    while (divide && length % chunk != 0) --chunk;
    chunks[axis] = chunk;
    bytes = length > chunk ? default_chunk_bytes : bytes * chunk;
  }
  return chunks;
}

void ArrayBuilder::set_chunk_lengths(int64_t axis, ShapeView lengths) {
  require_axis(axis, shape.size());
  if (lengths.empty()) throw Error(Kind::invalid_argument, "no chunk lengths were given");
  chunk_lengths[axis] = parse_v3_edges(Json::list_of(lengths), shape[axis]);
}

ArrayMetadata ArrayBuilder::describe(int chosen_format) const {
  if (!type) throw Error(Kind::invalid_argument, "the builder has no type; call zarr_builder_set_data_type");
  ArrayMetadata metadata;
  metadata.format = chosen_format;
  metadata.shape = shape;
  metadata.type = *type;
  metadata.keys = keys.value_or(chosen_format == 3 ? KeyStyle() : KeyStyle{false, '.'});
  metadata.codecs = with_serializer(codecs, metadata.type, chosen_format);
  metadata.dimension_names = dimension_names.value_or(std::vector<std::string>(shape.size()));
  if (!fill) metadata.fill = missing_element(*type);
  if (fill && fill->bytes)
    metadata.fill = in_context("the fill value", [&] { return convert_fill(*fill, *type); });

  const Shape ones(shape.size(), 1);
  const Shape inner = chunks ? with_whole_axes(*chunks, shape, ones)
                             : default_chunks(shards ? with_whole_axes(*shards, shape, ones) : shape,
                                              type->size, shards.has_value());
  for (const int64_t length : shards ? with_whole_axes(*shards, shape, inner) : inner)
    metadata.edges.push_back({{length, 1}});
  for (const auto& [axis, edges] : chunk_lengths) metadata.edges[axis] = edges;
  if (shards)
    metadata.codecs = {sharded(std::move(metadata.codecs), inner, grows || size_of_shape(shape) == 0)};
  return metadata;
}

Shape checked_lengths(Shape lengths, size_t rank) {
  require_same_rank(lengths.size(), rank);
  if (std::any_of(lengths.begin(), lengths.end(), [](int64_t length) { return length < 1 && length != -1; }))
    throw Error(Kind::invalid_argument, lengths, ": a length must be at least 1, or -1 for a whole axis");
  return lengths;
}

KeyStyle key_style_like(std::string_view example) {
  for (const KeyStyle style :
       {KeyStyle{true, '/'}, KeyStyle{true, '.'}, KeyStyle{false, '.'}, KeyStyle{false, '/'}}) {
    if (example == print_chunk_key(Shape(2), style)) return style;
  }
  throw Error(Kind::invalid_argument, "unknown key style ", quote(example),
              "; the choices are c/0/0, c.0.0, 0.0 and 0/0");
}

}  // namespace zarr::core
