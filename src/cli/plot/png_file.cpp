// Encodes with libpng, or without it in the format's plainest form, which needs only zlib.
#include "cli/plot/png_file.h"

#ifdef ZARRCTL_HAVE_PNG
#include <png.h>
#else
#include <zlib.h>
#endif

#include "cli/failure.h"

namespace zarrctl::plot {

static_assert(sizeof(Colour) == 3);

#ifdef ZARRCTL_HAVE_PNG

std::string encode_png(const Canvas& canvas) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<png_uint_32>(canvas.width);
  image.height = static_cast<png_uint_32>(canvas.height);
  image.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string file(size, '\0');
  if (png_image_write_to_memory(&image, file.data(), &size, 0, canvas.pixels.data(), 0, nullptr) == 0)
    throw Failure(std::string("cannot encode the picture: ") + image.message);
  file.resize(size);
  return file;
}

#else

namespace {

std::string big_endian(size_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
          static_cast<char>(value)};
}

std::string png_chunk(const char* type, const std::string& data) {
  const std::string body = type + data;
  return big_endian(data.size()) + body +
         big_endian(crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

}  // namespace

std::string encode_png(const Canvas& canvas) {
  std::vector<Bytef> rows;
  for (size_t i = 0; i < canvas.pixels.size(); ++i) {
    if (i % canvas.width == 0) rows.push_back(0);  // no filter
    rows.insert(rows.end(), canvas.pixels[i].begin(), canvas.pixels[i].end());
  }
  uLongf size = compressBound(rows.size());
  std::string packed(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(packed.data()), &size, rows.data(), rows.size()) != Z_OK)
    throw Failure("cannot encode the picture: out of memory");
  packed.resize(size);
  const std::string eight_bit_rgb = {8, 2, 0, 0, 0};
  return "\x89PNG\r\n\x1a\n" +
         png_chunk("IHDR", big_endian(canvas.width) + big_endian(canvas.height) + eight_bit_rgb) +
         png_chunk("IDAT", packed) + png_chunk("IEND", "");
}

#endif

}  // namespace zarrctl::plot
