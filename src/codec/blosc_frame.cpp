#include "codec/blosc_frame.h"

#include <blosc.h>
#include <zstd_errors.h>
#ifdef ZARR_HAVE_LZ4
#include <lz4.h>
#endif

#include <array>

#include "base/memory/byte_planes.h"
#include "codec/deflate/stream.h"
#include "codec/zstd_context.h"

namespace zarr::core {
namespace {

[[noreturn]] void damaged(size_t block) {
  throw Error(Kind::corrupt, "block ", block, " of the blosc chunk is damaged");
}

// Decodes at least the first `needed` bytes of `to`.
bool decode_stream(BloscHeader::Compressor compressor, Bytes in, MutableBytes to,
                   [[maybe_unused]] size_t needed) {
  if (compressor == BloscHeader::zstd)
    return ZSTD_decompressDCtx(zstd_decompressor(), to.data(), to.size(), in.data(), in.size()) == to.size();
  if (compressor == BloscHeader::zlib) return inflate_exactly(in, Framing::zlib, to);
#ifdef ZARR_HAVE_LZ4
  char* const text = reinterpret_cast<char*>(to.data());
  const int in_size = static_cast<int>(in.size());
  const int size = static_cast<int>(to.size());
  // Stopping early has a slower loop.
  if (needed > to.size() / 2) return LZ4_decompress_safe(as_text(in).data(), text, in_size, size) == size;
  return LZ4_decompress_safe_partial(as_text(in).data(), text, in_size, static_cast<int>(needed), size) >=
         static_cast<int>(needed);
#else
  return false;
#endif
}

// Returns 0 if it cannot. Levels map as in c-blosc.
size_t encode_stream(BloscHeader::Compressor compressor, int level, Bytes in, size_t planes, Byte* to) {
  if (compressor == BloscHeader::zstd) {
    const size_t size = ZSTD_compressCCtx(zstd_compressor(), to, in.size(), in.data(), in.size(),
                                          level < 9 ? 2 * level - 1 : ZSTD_maxCLevel());
    if (ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation) throw std::bad_alloc();
    return ZSTD_isError(size) != 0 ? 0 : size;
  }
  if (compressor == BloscHeader::zlib) {
    Output out;
    deflate_stream(in, {level, Framing::zlib, planes}, out);
    const Bytes stream = out.finish();
    if (stream.size() >= in.size()) return 0;
    copy_bytes(stream, to);
    return stream.size();
  }
#ifdef ZARR_HAVE_LZ4
  const int size = static_cast<int>(in.size());
  return LZ4_compress_fast(as_text(in).data(), reinterpret_cast<char*>(to), size, LZ4_compressBound(size),
                           10 - level);
#else
  return 0;
#endif
}

// Hands c-blosc a buffer that holds only this block.
void decode_with_library(BloscHeader header, size_t block, Bytes stored, MutableBytes to) {
  constexpr const char* names[] = {"blosclz", "lz4", "snappy", "zlib", "zstd"};
  if (blosc_compname_to_compcode(names[header.compressor()]) < 0)
    throw Error(Kind::unsupported, "this c-blosc was built without ", names[header.compressor()]);
  if (header.streams_in(block) == 1) header.flags |= BloscHeader::one_stream;
  header.decoded_bytes = header.block_bytes = to.size();
  header.encoded_bytes = header.table_end() + stored.size();
  const Buffer alone(header.encoded_bytes);
  header.print(alone.data());
  store(alone.data() + BloscHeader::bytes, static_cast<int32_t>(header.table_end()));
  copy_bytes(stored, alone.data() + header.table_end());
  size_t promised = 0;
  if (blosc_cbuffer_validate(alone.data(), alone.size(), &promised) != 0 ||
      blosc_decompress_ctx(alone.data(), to.data(), to.size(), 1) != static_cast<int>(to.size()))
    damaged(block);
}

using Streams = std::array<const Byte*, BloscHeader::max_streams>;

// Decodes the first `needed` bytes of each stream to its place in `to`. A raw stream is not copied.
Streams decode_streams(const BloscHeader& header, size_t block, Bytes stored, MutableBytes to,
                       size_t needed) {
  Streams streams{};
  const size_t count = header.streams_in(block);
  const size_t length = to.size() / count;
  if (length * count != to.size()) damaged(block);
  for (size_t i = 0; i < count; ++i) {
    if (stored.size() < 4 || load<uint32_t>(stored.data()) > stored.size() - 4) damaged(block);
    const Bytes stream = stored.subspan(4, load<uint32_t>(stored.data()));
    stored = stored.subspan(4 + stream.size());
    const MutableBytes place = to.subspan(i * length, length);
    streams[i] = stream.size() == length ? stream.data() : place.data();
    if (stream.size() != length &&
        !decode_stream(header.compressor(), stream, place, std::min(needed, length)))
      damaged(block);
  }
  return streams;
}

// Whether the block is one raw stream that is not shuffled.
bool is_plain(const BloscHeader& header, size_t block, Bytes stored) {
  return header.planes() == 1 && !header.has(BloscHeader::bit_shuffle) && header.streams_in(block) == 1 &&
         stored.size() >= 4 + header.bytes_in(block) &&
         load<uint32_t>(stored.data()) == header.bytes_in(block);
}

void decode_whole_block(const BloscHeader& header, size_t block, Bytes stored, MutableBytes to) {
  if (!is_coded_directly(header)) return decode_with_library(header, block, stored, to);
  const Buffer shuffled = header.planes() > 1 ? Buffer(to.size()) : Buffer();
  const MutableBytes joined = header.planes() > 1 ? shuffled.span() : to;
  const Streams streams = decode_streams(header, block, stored, joined, to.size());
  const size_t length = to.size() / header.streams_in(block);
  for (size_t i = 0; i < header.streams_in(block); ++i) {
    if (streams[i] != &joined[i * length]) copy_bytes({streams[i], length}, &joined[i * length]);
  }
  if (header.planes() > 1) unshuffle(joined, header.planes(), to.data());
}

}  // namespace

BloscHeader BloscHeader::parse(Bytes start, uint64_t stored_bytes) {
  if (stored_bytes < bytes)
    throw Error(Kind::corrupt, "a chunk of ", stored_bytes,
                " bytes is too short to hold a header; restore or rewrite this chunk");
  if (start[0] != 2) {
    constexpr uint8_t both_shuffles = byte_shuffle | bit_shuffle;  // They mark the longer header of Blosc2.
    const bool is_blosc2 = start[0] > 2 && start[0] < 8 && (start[2] & both_shuffles) == both_shuffles;
    throw Error(is_blosc2 ? Kind::unsupported : Kind::corrupt, "the chunk's header has version ", +start[0],
                ", not 2");
  }
  BloscHeader header{start[2],
                     start[1],
                     start[3],
                     load<uint32_t>(&start[4]),
                     load<uint32_t>(&start[8]),
                     load<uint32_t>(&start[12])};
  if (header.encoded_bytes > stored_bytes) {
    throw Error(Kind::corrupt, "the header promises ", header.encoded_bytes, " bytes but ", stored_bytes,
                " are stored, so the chunk is truncated; restore or rewrite it");
  }
  if (header.decoded_bytes == 0) header.block_bytes = 1;
  const bool sizes_agree = header.has(plain_copy)
                               ? header.encoded_bytes == bytes + header.decoded_bytes
                               : header.block_bytes > 0 && header.table_end() <= header.encoded_bytes;
  if (!sizes_agree || header.element_bytes == 0 || header.compressor() > zstd || header.has(8) ||
      header.decoded_bytes > max_decoded_bytes || header.encoded_bytes > INT32_MAX) {
    throw Error(Kind::corrupt, "the chunk's header is damaged");
  }
  return header;
}

void BloscHeader::print(Byte* to) const {
  to[0] = 2;
  to[1] = compressor_version;
  to[2] = flags;
  to[3] = static_cast<Byte>(element_bytes);
  store(to + 4, static_cast<uint32_t>(decoded_bytes));
  store(to + 8, static_cast<uint32_t>(block_bytes));
  store(to + 12, static_cast<uint32_t>(encoded_bytes));
}

bool BloscHeader::suits_library() const {
  return decoded_bytes == 0 ||
         (block_bytes > 0 && block_bytes <= decoded_bytes && (has(plain_copy) || compressor_version == 1));
}

size_t BloscHeader::streams_in(size_t block) const {
  const bool split = !has(one_stream) && element_bytes <= max_streams && block_bytes / element_bytes >= 128 &&
                     bytes_in(block) == block_bytes;
  return split ? element_bytes : 1;
}

bool is_coded_directly(const BloscHeader& header) {
  if (header.has(BloscHeader::bit_shuffle)) return false;
#ifdef ZARR_HAVE_LZ4
  if (header.compressor() == BloscHeader::lz4) return true;
#endif
  return header.compressor() == BloscHeader::zstd || header.compressor() == BloscHeader::zlib;
}

void decode_blosc_block(const BloscHeader& header, size_t block, Bytes stored,
                        std::span<const Request> requests) {
  const uint64_t start = block * header.block_bytes;
  const size_t size = header.bytes_in(block);
  const size_t width = header.planes();
  const auto clip = [&](uint64_t offset) {
    return std::clamp<uint64_t>(offset, start, start + size) - start;
  };
  const auto place_in = [&](const Request& request) {
    return request.into.data() + (start + clip(request.offset) - request.offset);
  };

  bool by_element =
      is_coded_directly(header) && width > 1 && width <= BloscHeader::max_streams && size % width == 0;
  size_t end = 0;
  for (const Request& request : requests) {
    by_element = by_element && clip(request.offset) % width == 0 && clip(request.end()) % width == 0;
    end = std::max<size_t>(end, clip(request.end()));
  }
  if (!by_element && requests.size() == 1 && clip(requests[0].offset) == 0 && end == size) {
    return decode_whole_block(header, block, stored, {place_in(requests[0]), size});
  }
  if (is_plain(header, block, stored)) {
    for (const Request& request : requests) serve_overlap(request, start, stored.subspan(4, size));
    return;
  }
  const Buffer scratch(size);
  if (!by_element) {
    decode_whole_block(header, block, stored, scratch.span());
    for (const Request& request : requests) serve_overlap(request, start, scratch.span());
    return;
  }
  // Only the wanted elements are unshuffled, straight to where they are wanted.
  const bool split = header.streams_in(block) > 1;
  Streams planes = decode_streams(header, block, stored, scratch.span(), split ? end / width : size);
  for (size_t i = 1; !split && i < width; ++i) planes[i] = planes[0] + i * (size / width);
  for (const Request& request : requests) {
    const size_t first = clip(request.offset) / width;
    const size_t count = clip(request.end()) / width - first;
    if (count > 0) join_planes(std::span(planes).first(width), first, count, place_in(request));
  }
}

// A compressor may overshoot by a 255th before a stream is found to be better raw.
size_t blosc_block_bound(const BloscHeader& header) {
  return header.block_bytes + header.block_bytes / 128 + 32 * BloscHeader::max_streams;
}

size_t encode_blosc_block(const BloscHeader& header, size_t block, int level, Bytes elements, Byte* to) {
  Bytes in = elements.subspan(block * header.block_bytes, header.bytes_in(block));
  const Buffer shuffled = header.planes() > 1 ? Buffer(in.size()) : Buffer();
  if (header.planes() > 1) {
    shuffle(in, header.planes(), shuffled.data());
    in = shuffled.span();
  }
  const size_t length = in.size() / header.streams_in(block);
  const size_t planes = header.streams_in(block) == 1 ? header.planes() : 1;  // in each stream
  size_t written = 0;
  for (; !in.empty(); in = in.subspan(length)) {
    Byte* const stream = to + written + 4;
    size_t size = encode_stream(header.compressor(), level, in.first(length), planes, stream);
    if (size == 0 || size >= length) {
      size = length;
      copy_bytes(in.first(length), stream);
    }
    store(to + written, static_cast<uint32_t>(size));
    written += 4 + size;
  }
  return written;
}

}  // namespace zarr::core
