#include "base/inflate.h"

#include "base/deflate_context.h"

#ifndef ZARR_HAVE_LIBDEFLATE
#include <zlib.h>
#endif

namespace zarr::core {

#ifdef ZARR_HAVE_LIBDEFLATE

bool inflate_exactly(Bytes in, MutableBytes out) {
  return libdeflate_deflate_decompress(deflate_decompressor(), in.data(), in.size(), out.data(), out.size(),
                                       nullptr) == LIBDEFLATE_SUCCESS;
}

// Both libraries take a null pointer as a request for the initial value.
uint32_t extend_crc32(uint32_t before, Bytes bytes) {
  return bytes.empty() ? before : libdeflate_crc32(before, bytes.data(), bytes.size());
}

uint32_t sum_adler32(Bytes bytes) { return libdeflate_adler32(1, bytes.data(), bytes.size()); }

#else

bool inflate_exactly(Bytes in, MutableBytes out) {
  z_stream stream{};
  if (inflateInit2(&stream, -15) != Z_OK) throw std::bad_alloc();
  stream.next_in = in.data();
  stream.next_out = out.data();
  int result = Z_OK;
  while (result == Z_OK) {
    stream.avail_in = static_cast<uInt>(std::min<size_t>(in.size() - stream.total_in, 1 << 30));
    stream.avail_out = static_cast<uInt>(std::min<size_t>(out.size() - stream.total_out, 1 << 30));
    result = inflate(&stream, Z_NO_FLUSH);
  }
  const bool is_full = stream.total_out == out.size();
  inflateEnd(&stream);
  if (result == Z_MEM_ERROR) throw std::bad_alloc();
  return result == Z_STREAM_END && is_full;
}

uint32_t extend_crc32(uint32_t before, Bytes bytes) {
  return bytes.empty() ? before : static_cast<uint32_t>(crc32_z(before, bytes.data(), bytes.size()));
}

uint32_t sum_adler32(Bytes bytes) { return static_cast<uint32_t>(adler32_z(1, bytes.data(), bytes.size())); }

#endif

}  // namespace zarr::core
