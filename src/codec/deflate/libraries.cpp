// The coders that call a library.
#include <zlib.h>
#ifdef ZARR_HAVE_ISAL
#include <isa-l/igzip_lib.h>
#endif

#include "base/deflate_context.h"
#include "base/error.h"
#include "base/memory/buffer.h"
#include "codec/deflate/coders.h"

namespace zarr::core::deflating {
namespace {

using StreamCleanup = std::unique_ptr<z_stream, int (*)(z_stream*)>;

void point_at(z_stream& stream, Bytes in, MutableBytes out) {
  stream.next_in = in.data();
  stream.avail_in = static_cast<uInt>(in.size());
  stream.next_out = out.data();
  stream.avail_out = static_cast<uInt>(out.size());
}

// What does not fit in this is better stored.
size_t worthwhile_bytes(Stripe stripe) { return stripe.bytes.size() + 5; }

#ifdef ZARR_HAVE_ISAL
size_t code_with_isal(Stripe stripe, Byte* to) {
  struct State {
    isal_zstream stream;
    uint8_t tables[ISAL_DEF_LVL2_DEFAULT];
  };
  auto& [stream, tables] = per_thread<State>();
  isal_deflate_stateless_init(&stream);
  stream.level = 2;  // It is as fast as level 1, and level 3 is slower but often no smaller.
  stream.level_buf = tables;
  stream.level_buf_size = sizeof tables;
  stream.flush = stripe.is_last ? NO_FLUSH : FULL_FLUSH;
  stream.end_of_stream = stripe.is_last ? 1 : 0;
  stream.next_in = const_cast<Byte*>(stripe.bytes.data());
  stream.avail_in = static_cast<uint32_t>(stripe.bytes.size());
  stream.next_out = to;
  stream.avail_out = static_cast<uint32_t>(worthwhile_bytes(stripe));
  return isal_deflate_stateless(&stream) == COMP_OK ? stream.total_out : code_stored(stripe, to);
}
#endif

#ifdef ZARR_HAVE_LIBDEFLATE
// libdeflate always ends the stream. This takes that mark off the last block, which only decoding can find.
size_t leave_stream_open(MutableBytes blocks, size_t decoded_bytes) {
  constexpr int unused_bits = 63, in_last_block = 64, at_end_of_block = 128;
  z_stream stream{};
  if (inflateInit2(&stream, -15) != Z_OK) throw std::bad_alloc();
  const StreamCleanup cleanup(&stream, inflateEnd);
  const Buffer decoded(decoded_bytes + longest_match);
  point_at(stream, blocks, decoded.span());
  for (size_t start = 0;;) {
    const int result = inflate(&stream, Z_BLOCK);
    if (result == Z_MEM_ERROR) throw std::bad_alloc();
    if (result != Z_OK || (stream.data_type & at_end_of_block) == 0)
      throw Error(Kind::internal, "zlib cannot read what libdeflate wrote");
    const size_t end = 8 * stream.total_in - (stream.data_type & unused_bits);
    if ((stream.data_type & in_last_block) != 0) {
      blocks[start / 8] &= ~(1 << start % 8);
      return BlockWriter(blocks.data(), end).finish(false) - blocks.data();
    }
    start = end;
  }
}
#endif

}  // namespace

#ifdef ZARR_HAVE_ISAL
constinit const Coder isal_coder = code_with_isal;
#else
constinit const Coder isal_coder = nullptr;
#endif

size_t code_at_level(Stripe stripe, int level, Byte* to) {
#ifdef ZARR_HAVE_LIBDEFLATE
  // It wants some spare room, which it does not use.
  const size_t size = libdeflate_deflate_compress(deflate_compressor(level), stripe.bytes.data(),
                                                  stripe.bytes.size(), to, worthwhile_bytes(stripe) + 16);
  if (size == 0) return code_stored(stripe, to);
  return stripe.is_last ? size : leave_stream_open({to, size}, stripe.bytes.size());
#else
  return code_with_zlib(stripe, level, to);
#endif
}

size_t code_with_zlib(Stripe stripe, int level, Byte* to, Bytes window) {
  z_stream stream{};
  if (deflateInit2(&stream, level, Z_DEFLATED, -15, 8, Z_DEFAULT_STRATEGY) != Z_OK) throw std::bad_alloc();
  const StreamCleanup cleanup(&stream, deflateEnd);
  if (!window.empty()) deflateSetDictionary(&stream, window.data(), static_cast<uInt>(window.size()));
  point_at(stream, stripe.bytes, {to, worthwhile_bytes(stripe)});
  const int result = deflate(&stream, stripe.is_last ? Z_FINISH : Z_SYNC_FLUSH);
  const bool fits = stripe.is_last ? result == Z_STREAM_END : result == Z_OK && stream.avail_out > 0;
  return fits ? stream.total_out : code_stored(stripe, to);
}

}  // namespace zarr::core::deflating
