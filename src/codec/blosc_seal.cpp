#include "codec/blosc_seal.h"

#include "base/crc32c.h"

namespace zarr::core {
namespace {

// As a number it is negative, so neither a block nor an entry of the table can pass for it.
constexpr std::string_view seal_mark = "zck\xd3";

// No one flipped bit may make a sealed buffer look like another writer's. It can spoil the mark, or move an
// end of the gap, but not both.
bool has_seal(const BloscHeader& header, Bytes start, size_t first_block) {
  const size_t gap = std::max(first_block - header.table_end(), blosc_mark_bytes);
  return first_block == blosc_seal_end(header) ||
         as_text(start).substr(header.table_end(), gap).find(seal_mark) != std::string_view::npos;
}

}  // namespace

size_t seal_blosc_buffer(BloscHeader header, Byte* buffer) {
  // With this size, one flipped flag would make a sound plain copy of it.
  if (header.encoded_bytes == BloscHeader::bytes + header.decoded_bytes) buffer[header.encoded_bytes++] = 0;
  if (header.encoded_bytes > INT32_MAX)
    throw Error(Kind::limit, "the chunk would be stored in over 2 GiB; use smaller chunks or zstd");
  header.print(buffer);
  copy_bytes(as_bytes(seal_mark), buffer + header.table_end());
  const auto offset_of = [&](size_t block) -> size_t {
    return block < header.blocks() ? load<uint32_t>(buffer + BloscHeader::bytes + 4 * block)
                                   : header.encoded_bytes;
  };
  Byte* sum = buffer + header.table_end() + blosc_mark_bytes;
  for (size_t block = 0; block < header.blocks(); ++block, sum += 4)
    store(sum, crc32c({buffer + offset_of(block), buffer + offset_of(block + 1)}));
  store(sum, crc32c({buffer, sum}));
  return header.encoded_bytes;
}

std::vector<uint32_t> read_blosc_seal(const BloscHeader& header, Bytes start, size_t first_block) {
  if (!has_seal(header, start, first_block)) return {};
  const size_t last_sum = blosc_seal_end(header) - 4;
  if (first_block != blosc_seal_end(header) ||
      crc32c(start.first(last_sum)) != load<uint32_t>(&start[last_sum]))
    throw Error(Kind::corrupt,
                "the chunk's header does not match its checksum; restore or rewrite the chunk");
  std::vector<uint32_t> sums(header.blocks());
  copy_bytes(start.subspan(header.table_end() + blosc_mark_bytes, 4 * sums.size()),
             reinterpret_cast<Byte*>(sums.data()));
  return sums;
}

void check_blosc_block(size_t block, Bytes stored, uint32_t checksum) {
  if (crc32c(stored) != checksum) {
    throw Error(Kind::corrupt, "block ", block,
                " of the blosc chunk does not match its checksum; restore or rewrite the chunk");
  }
}

}  // namespace zarr::core
