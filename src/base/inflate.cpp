#include "base/inflate.h"

#include "base/deflate_context.h"

#ifndef ZARR_HAVE_LIBDEFLATE
#include <zlib.h>
#endif

namespace zarr::core {

#ifdef ZARR_HAVE_LIBDEFLATE

Inflated inflate_front(Bytes in, Framing framing, MutableBytes out) {
  const auto decompress = framing == Framing::gzip   ? libdeflate_gzip_decompress_ex
                          : framing == Framing::zlib ? libdeflate_zlib_decompress_ex
                                                     : libdeflate_deflate_decompress_ex;
  size_t used = 0;
  size_t written = 0;
  const libdeflate_result result =
      decompress(deflate_decompressor(), in.data(), in.size(), out.data(), out.size(), &used, &written);
  if (result == LIBDEFLATE_SUCCESS) return {Inflated::done, used, written};
  return {result == LIBDEFLATE_INSUFFICIENT_SPACE ? Inflated::lacks_room : Inflated::damaged};
}

// Both libraries take a null pointer as a request for the initial value.
uint32_t extend_crc32(uint32_t before, Bytes bytes) {
  return bytes.empty() ? before : libdeflate_crc32(before, bytes.data(), bytes.size());
}

uint32_t sum_adler32(Bytes bytes) { return libdeflate_adler32(1, bytes.data(), bytes.size()); }

#else

Inflated inflate_front(Bytes in, Framing framing, MutableBytes out) {
  z_stream stream{};
  if (inflateInit2(&stream, framing == Framing::gzip ? 31 : framing == Framing::zlib ? 15 : -15) != Z_OK)
    throw std::bad_alloc();
  Byte nowhere = 0;  // zlib refuses a null pointer.
  stream.next_in = in.data();
  stream.next_out = out.empty() ? &nowhere : out.data();
  int result = Z_OK;
  while (result == Z_OK) {
    stream.avail_in = static_cast<uInt>(std::min<size_t>(in.size() - stream.total_in, 1 << 30));
    stream.avail_out = static_cast<uInt>(std::min<size_t>(out.size() - stream.total_out, 1 << 30));
    result = inflate(&stream, Z_NO_FLUSH);
  }
  const size_t used = stream.total_in;
  const size_t written = stream.total_out;
  inflateEnd(&stream);
  if (result == Z_MEM_ERROR) throw std::bad_alloc();
  if (result == Z_STREAM_END) return {Inflated::done, used, written};
  return {result == Z_BUF_ERROR && used < in.size() ? Inflated::lacks_room : Inflated::damaged};
}

uint32_t extend_crc32(uint32_t before, Bytes bytes) {
  return bytes.empty() ? before : static_cast<uint32_t>(crc32_z(before, bytes.data(), bytes.size()));
}

uint32_t sum_adler32(Bytes bytes) { return static_cast<uint32_t>(adler32_z(1, bytes.data(), bytes.size())); }

#endif

}  // namespace zarr::core
