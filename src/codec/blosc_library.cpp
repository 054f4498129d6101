// c-blosc's own threads would take the host's signals, and leave the blocks in any order. So stripes of whole
// blocks are encoded as buffers of their own, and their blocks are put behind one table.
#include "codec/blosc_library.h"

#include <blosc.h>

#include "codec/blosc_frame.h"

namespace zarr::core {
namespace {

constexpr size_t stripe_bytes = 2 << 20;  // a multiple of the automatic block sizes

// `to` has room for the overhead.
Bytes compress_buffer(const BloscSettings& settings, Bytes in, Byte* to) {
  const int size = blosc_compress_ctx(settings.level, settings.shuffle, settings.element_bytes, in.size(),
                                      in.data(), to, in.size() + BLOSC_MAX_OVERHEAD,
                                      settings.compressor.c_str(), settings.block_bytes, 1);
  if (size <= 0) throw Error(Kind::internal, "c-blosc failed with code ", size);
  return {to, static_cast<size_t>(size)};
}

// Returns the size, or 0 if the stripes do not make one buffer, as when one of them did not shrink.
size_t join_stripes(std::span<const Bytes> stripes, size_t decoded_bytes, Byte* to) {
  BloscHeader whole = BloscHeader::parse(stripes[0], stripes[0].size());
  if (whole.has(BloscHeader::plain_copy) || stripe_bytes % whole.block_bytes != 0) return 0;
  whole.decoded_bytes = decoded_bytes;
  whole.encoded_bytes = whole.table_end();
  Byte* entry = to + BloscHeader::bytes;
  for (const Bytes stripe : stripes) {
    const BloscHeader part = BloscHeader::parse(stripe, stripe.size());
    if (part.flags != whole.flags || part.block_bytes != whole.block_bytes) return 0;
    for (size_t at = BloscHeader::bytes; at < part.table_end(); at += 4, entry += 4)
      store(entry,
            static_cast<uint32_t>(load<uint32_t>(&stripe[at]) - part.table_end() + whole.encoded_bytes));
    copy_bytes(stripe.subspan(part.table_end()), to + whole.encoded_bytes);
    whole.encoded_bytes += stripe.size() - part.table_end();
  }
  whole.print(to);
  return whole.encoded_bytes;
}

size_t compress_in_stripes(const BloscSettings& settings, Bytes in, Byte* to, Team& team) {
  std::vector<Bytes> stripes(in.size() / stripe_bytes);
  const Buffer scratch(in.size() + stripes.size() * BLOSC_MAX_OVERHEAD);
  team.for_each(stripes.size(), [&](size_t i) {
    const Bytes rest = in.subspan(i * stripe_bytes);
    stripes[i] = compress_buffer(settings, i + 1 < stripes.size() ? rest.first(stripe_bytes) : rest,
                                 scratch.data() + i * (stripe_bytes + BLOSC_MAX_OVERHEAD));
  });
  return join_stripes(stripes, in.size(), to);
}

}  // namespace

void encode_with_blosc_library(const BloscSettings& settings, Bytes in, Output& out, Team& team) {
  if (blosc_compname_to_compcode(settings.compressor.c_str()) < 0)
    throw Error(Kind::unsupported, "this c-blosc was built without ", settings.compressor);
  Byte* const to = out.room(in.size() + BLOSC_MAX_OVERHEAD).data();
  const bool blocks_fit = stripe_bytes % settings.element_bytes == 0 &&
                          (settings.block_bytes == 0 || stripe_bytes % settings.block_bytes == 0);
  const bool is_shared = settings.level > 0 && blocks_fit && in.size() >= 2 * stripe_bytes &&
                         team.has_idle_threads() && !team.is_frugal();  // stripes take a third buffer
  const size_t size = is_shared ? compress_in_stripes(settings, in, to, team) : 0;
  out.commit(size > 0 ? size : compress_buffer(settings, in, to).size());
}

}  // namespace zarr::core
