// What the library knows of a codec before it makes one. The codec's file ends with this description, and
// one row in registry.cpp names it.
#pragma once

#include "codec/codec.h"

namespace zarr::core {

// Where in a chain of format 3 a codec belongs.
enum class Stage { array, serializer, bytes };

// The defaults suit a compressor, and also stand for a codec that libzarr does not know.
struct CodecType {
  // As format 3 writes it. Format 2 and the shorthand leave out "numcodecs.", and either form is read.
  std::string_view name = {};
  // A further name that is read.
  std::string_view alias = {};
  Stage stage = Stage::bytes;
  // Reads the settings, and gives each that is absent its default. Null if the build lacks `library`.
  MakeCodec* make = nullptr;
  std::string_view library = {};
  // The setting that a bare number stands for in the shorthand, as in "zstd:3".
  std::string_view level_key = "level";
  // The setting that a bare word stands for, as in "blosc:lz4"; or "". Such a codec's words ignore case.
  std::string_view (*key_of_word)(std::string_view word) = nullptr;
  // An upper estimate of what one thread's encoder holds beside its input and output. Null if that is little.
  size_t (*encoder_bytes)(const Json& settings) = nullptr;
  V2Form v2 = {};

  // Named for a whole hierarchy, such a codec is meant only for its reals.
  bool rounds_reals = false;
  // For such a codec, if some settings make it lose nothing.
  bool (*is_lossless)(const Json& settings) = nullptr;
  // The formats put the serializer on different sides of a filter. This one stores the same bytes in both.
  bool ignores_serializer = false;
};

}  // namespace zarr::core
