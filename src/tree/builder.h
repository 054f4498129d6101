// A new array as the caller describes it, completed with defaults.
#pragma once

#include <map>
#include <optional>

#include "metadata/array_metadata.h"

namespace zarr::core {

struct ArrayBuilder {
  // A fill value as the caller gave it. It is converted once the array's type is settled.
  struct Fill {
    std::optional<Type> type;          // empty: the array's own
    std::optional<std::string> bytes;  // empty: no fill value
  };

  std::optional<DataType> type;
  Shape shape;
  std::optional<Shape> chunks;  // in these two, -1 is a whole axis
  std::optional<Shape> shards;
  std::map<size_t, ChunkEdges> chunk_lengths;  // by axis
  std::vector<CodecSpec> codecs{{"blosc"}};
  std::optional<Fill> fill;
  std::optional<std::vector<std::string>> dimension_names;
  int format = 0;  // 0: that of the groups above
  std::optional<KeyStyle> keys;
  bool grows = false;  // as an array with an empty axis is taken to
  Json attributes = Json::Object();

  void set_chunk_lengths(int64_t axis, ShapeView lengths);

  // Its codecs still lack their default settings.
  ArrayMetadata describe(int chosen_format) const;
};

// Whole trailing axes, then an even cut, then 1. With `divide`, each length divides its axis.
Shape default_chunks(const Shape& shape, size_t element_bytes, bool divide);

// Of chunks or shards, as the caller gives them. Throws Kind::invalid_argument.
Shape checked_lengths(Shape lengths, size_t rank);

// From the key of chunk (0, 0).
KeyStyle key_style_like(std::string_view example);

}  // namespace zarr::core
