// The layout of a blosc buffer: a header, a table of block offsets, and independent blocks. A block
// is one stream, or one for each byte of the element; a stream is an int32 size and its bytes, which
// are raw if that is the stream's full size.
#pragma once

#include "base/shape.h"
#include "base/source.h"

namespace zarr::core {

struct BloscHeader {
  static constexpr size_t bytes = 16;
  static constexpr size_t max_decoded_bytes = INT32_MAX - bytes;
  static constexpr size_t max_streams = 16;

  // Bits of `flags`. Its top three are the Compressor.
  static constexpr uint8_t byte_shuffle = 1, plain_copy = 2, bit_shuffle = 4, one_stream = 16;
  enum Compressor : uint8_t { blosclz, lz4, snappy, zlib, zstd };

  // Checks the header against the size of what is stored.
  static BloscHeader parse(Bytes start, uint64_t stored_bytes);
  void print(Byte* to) const;
  // c-blosc minds some fields that decoding does not need.
  bool suits_library() const;

  bool has(uint8_t flag) const { return (flags & flag) != 0; }
  Compressor compressor() const { return static_cast<Compressor>(flags >> 5); }
  size_t blocks() const { return divide_up(decoded_bytes, block_bytes); }
  size_t table_end() const { return bytes + 4 * blocks(); }
  size_t bytes_in(size_t block) const { return std::min(block_bytes, decoded_bytes - block * block_bytes); }
  size_t streams_in(size_t block) const;
  // The bytes of an element that are shuffled apart; 1 without the byte shuffle.
  size_t planes() const { return has(byte_shuffle) ? element_bytes : 1; }

  uint8_t flags = 0;
  uint8_t compressor_version = 1;
  size_t element_bytes = 1;
  size_t decoded_bytes = 0;
  size_t block_bytes = 1;
  size_t encoded_bytes = 0;
};

// Whether blocks like these are coded here. c-blosc makes a new zstd context and new buffers for
// every call and decodes no less than a block, so the usual kinds go to lz4, zstd and deflate directly.
bool is_coded_directly(const BloscHeader& header);

// Serves what the requests want of one block. Their offsets count from the start of the chunk.
void decode_blosc_block(const BloscHeader& header, size_t block, Bytes stored,
                        std::span<const Request> requests);

// For is_coded_directly() only. `to` holds blosc_block_bound() bytes. Returns the size.
size_t encode_blosc_block(const BloscHeader& header, size_t block, int level, Bytes elements, Byte* to);
size_t blosc_block_bound(const BloscHeader& header);

}  // namespace zarr::core
