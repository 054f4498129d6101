// blosc: core specification, with the same name in both formats. Decoding goes by the chunk's own
// header, so the settings matter only for writing. Chunks of zstd, the default, get a seal of checksums.
#include <blosc.h>

#include "codec/blosc_library.h"
#include "codec/blosc_seal.h"
#include "codec/blosc_source.h"
#include "codec/codec_type.h"

namespace zarr::core {
namespace {

void check_blosc_limit(size_t bytes) {
  if (bytes > BloscHeader::max_decoded_bytes)
    throw Error(Kind::limit, "a chunk of ", bytes,
                " bytes is past its limit of 2 GiB; use smaller chunks or zstd");
}

// BLOSC_NOSHUFFLE, BLOSC_SHUFFLE or BLOSC_BITSHUFFLE. Format 2 has those numbers, and -1 for automatic.
int read_shuffle(CodecConfig& config, size_t element_bytes) {
  constexpr const char* names[] = {"noshuffle", "shuffle", "bitshuffle"};
  int64_t shuffle = 0;
  if (loose_number(config.raw("shuffle")).is_number()) {
    shuffle = config.encoding_integer("shuffle", {.absent = 1, .min = -1, .max = 2});
    if (shuffle < 0) shuffle = element_bytes == 1 ? BLOSC_BITSHUFFLE : BLOSC_SHUFFLE;
  } else {
    const std::string name =
        config.encoding_choice("shuffle", {"shuffle", "noshuffle", "bitshuffle", "byte", "none", "bit"});
    shuffle = name.starts_with("no")    ? BLOSC_NOSHUFFLE
              : name.starts_with("bit") ? BLOSC_BITSHUFFLE
                                        : BLOSC_SHUFFLE;
  }
  config.note("shuffle", names[shuffle]);
  return static_cast<int>(shuffle);
}

// A plain copy has no room for a seal, so what does not shrink is kept in raw blocks. They are as small as
// the first read of the table allows, since a partial read sums whole blocks.
BloscHeader plan_raw_blocks(size_t bytes, size_t element_bytes) {
  const size_t wanted = std::max<size_t>(4096, divide_up<size_t>(bytes, 448));
  return {.flags = BloscHeader::zstd << 5 | BloscHeader::one_stream,
          .element_bytes = element_bytes,
          .decoded_bytes = bytes,
          .block_bytes = std::min(bytes, divide_up(wanted, element_bytes) * element_bytes)};
}

void encode_raw_blocks(BloscHeader header, Bytes in, Output& out) {
  header.encoded_bytes = blosc_seal_end(header) + 4 * header.blocks() + in.size();
  Byte* const to = out.room(header.encoded_bytes).data();
  size_t end = blosc_seal_end(header);
  for (size_t block = 0; block < header.blocks(); end += 4 + header.bytes_in(block++)) {
    store(to + BloscHeader::bytes + 4 * block, static_cast<uint32_t>(end));
    store(to + end, static_cast<uint32_t>(header.bytes_in(block)));
    copy_bytes(in.subspan(block * header.block_bytes, header.bytes_in(block)), to + end + 4);
  }
  out.commit(seal_blosc_buffer(header, to));
}

// Copies a buffer of c-blosc, with a seal behind its table.
void add_seal(BloscHeader header, Bytes buffer, Output& out) {
  const size_t shift = blosc_seal_end(header) - header.table_end();
  header.encoded_bytes += shift;
  Byte* const to = out.room(header.encoded_bytes + 1).data();
  for (size_t at = BloscHeader::bytes; at < header.table_end(); at += 4)
    store(to + at, static_cast<uint32_t>(load<uint32_t>(&buffer[at]) + shift));
  copy_bytes(buffer.subspan(header.table_end()), to + blosc_seal_end(header));
  out.commit(seal_blosc_buffer(header, to));
}

class Blosc final : public BytesCodec {
 public:
  Blosc(CodecConfig& config, const ChunkInfo& chunk)
      : compressor_(config.encoding_choice("cname", {"zstd", "lz4", "lz4hc", "blosclz", "snappy", "zlib"})),
        level_(static_cast<int>(config.encoding_integer("clevel", {.absent = 1, .max = 9}))),
        shuffle_(read_shuffle(config, chunk.type.size)),
        element_bytes_(config.encoding_integer("typesize", {.absent = chunk.type.size})),
        block_bytes_(config.encoding_integer(
            "blocksize", {.absent = compressor_ == "zstd" ? 256 << 10 : 0, .max = INT32_MAX})) {
    if (element_bytes_ == 0 || element_bytes_ > BLOSC_MAX_TYPESIZE)
      config.note("typesize", element_bytes_ = 1);
  }

  SizeBound encoded_size(SizeBound decoded) const override {
    if (decoded.exact) check_blosc_limit(decoded.bytes);
    return BytesCodec::encoded_size(decoded);
  }

  bool has_parts() const override { return true; }

  std::unique_ptr<Source> open_parts(Source& encoded, size_t size, const Context& context) const override {
    return in_context("blosc", [&] {
      auto source = std::make_unique<BloscSource>(encoded, context);
      if (source->size() != size)
        throw Error(Kind::corrupt, "the chunk decodes to ", source->size(), " bytes, but its size should be ",
                    size);
      return source;
    });
  }

  void decode(Bytes in, Output& out, const Context& context) const override {
    MemorySource encoded(in);
    BloscSource source(encoded, context);
    source.read(0, out.take(source.size()));
  }

  void encode(Bytes in, Output& out, const Context& context) const override {
    check_blosc_limit(in.size());
    if (compressor_ == "zstd" && !in.empty()) return encode_sealed(in, out, context.team);
    BloscHeader header = plan(in.size());
    if (!may_shrink(in) || !is_coded_directly(header))
      return encode_with_blosc_library(settings(), in, out, context.team);
    const MutableBytes room = out.room(header.table_end() + header.blocks() * blosc_block_bound(header));
    header.encoded_bytes = encode_blocks(header, in, room.data(), header.table_end(), context.team);
    if (header.encoded_bytes >= BloscHeader::bytes + in.size()) {
      header.flags |= BloscHeader::plain_copy;
      header.encoded_bytes = BloscHeader::bytes + in.size();
      copy_bytes(in, &room[BloscHeader::bytes]);
    }
    header.print(room.data());
    out.commit(header.encoded_bytes);
  }

 private:
  BloscSettings settings() const { return {compressor_, level_, shuffle_, element_bytes_, block_bytes_}; }
  bool may_shrink(Bytes in) const { return level_ > 0 && in.size() >= std::max<size_t>(128, element_bytes_); }

  void encode_sealed(Bytes in, Output& out, Team& team) const {
    BloscHeader header = plan(in.size());
    if (may_shrink(in) && is_coded_directly(header)) {
      Byte* const to = out.room(blosc_seal_end(header) + header.blocks() * blosc_block_bound(header)).data();
      header.encoded_bytes = encode_blocks(header, in, to, blosc_seal_end(header), team);
      if (header.encoded_bytes <= BloscHeader::bytes + in.size())
        return out.commit(seal_blosc_buffer(header, to));
    } else if (may_shrink(in)) {
      Output unsealed;
      encode_with_blosc_library(settings(), in, unsealed, team);
      const Bytes buffer = unsealed.finish();
      header = BloscHeader::parse(buffer, buffer.size());
      if (!header.has(BloscHeader::plain_copy)) return add_seal(header, buffer, out);
    }
    encode_raw_blocks(plan_raw_blocks(in.size(), element_bytes_), in, out);
  }

  BloscHeader plan(size_t bytes) const {
    const int compressor = compressor_ == "zstd"   ? BloscHeader::zstd
                           : compressor_ == "lz4"  ? BloscHeader::lz4
                           : compressor_ == "zlib" ? BloscHeader::zlib
                                                   : BloscHeader::blosclz;
    BloscHeader header{.flags = static_cast<uint8_t>(compressor << 5),
                       .element_bytes = element_bytes_,
                       .decoded_bytes = bytes};
    if (shuffle_ != BLOSC_NOSHUFFLE)
      header.flags |= shuffle_ == BLOSC_SHUFFLE ? BloscHeader::byte_shuffle : BloscHeader::bit_shuffle;
    // Smaller blocks make partial reads cheaper, and larger ones compress better.
    const size_t automatic = compressor_ == "lz4" && level_ <= 3 ? 64 << 10
                             : level_ <= 5                       ? 256 << 10
                                                                 : 1 << 20;
    const size_t wanted = block_bytes_ == 0 ? automatic : std::clamp<size_t>(block_bytes_, 256, 256 << 20);
    header.block_bytes = std::max<size_t>(1, std::min(wanted, bytes) / element_bytes_ * element_bytes_);
    // Each byte plane gets a stream of its own: the noisy ones are then stored raw, and cost no decoding.
    if (bytes == 0 || header.planes() == 1 || header.streams_in(0) == 1)
      header.flags |= BloscHeader::one_stream;
    return header;
  }

  // Puts the blocks from `end` on, and returns where the last one ends.
  size_t encode_blocks(const BloscHeader& header, Bytes in, Byte* to, size_t end, Team& team) const {
    const size_t bound = blosc_block_bound(header);
    const auto slot = [&, first = to + end](size_t block) { return first + block * bound; };
    std::vector<size_t> sizes;
    if (in.size() >= size_t{1} << 20 && team.has_idle_threads()) {
      sizes.resize(header.blocks());
      team.for_each(sizes.size(), [&](size_t block) {
        sizes[block] = encode_blosc_block(header, block, level_, in, slot(block));
      });
    }
    for (size_t block = 0; block < header.blocks(); ++block) {
      store(to + BloscHeader::bytes + 4 * block, static_cast<uint32_t>(end));
      if (!sizes.empty()) std::memmove(to + end, slot(block), sizes[block]);
      end += sizes.empty() ? encode_blosc_block(header, block, level_, in, to + end) : sizes[block];
    }
    return end;
  }

  std::string compressor_;
  int level_;
  int shuffle_;
  size_t element_bytes_;
  size_t block_bytes_;
};

Codec make_blosc(CodecConfig& config, const ChunkInfo& chunk) {
  return std::make_unique<Blosc>(config, chunk);
}

size_t blosc_encoder_bytes(const Json& settings) { return settings.get("cname") == "zstd" ? 8 << 20 : 0; }

void respell_blosc(Json& settings) {
  settings.erase("typesize");
  if (const Json shuffle = settings.get("shuffle"); shuffle.is_string())
    settings.set("shuffle", shuffle == "noshuffle" ? 0 : shuffle == "shuffle" ? 1 : 2);
}

}  // namespace

extern constexpr CodecType blosc_codec{
    .name = "blosc",
    .make = make_blosc,
    .level_key = "clevel",
    .key_of_word = [](std::string_view word) -> std::string_view {
      return word.ends_with("shuffle") ? "shuffle" : "cname";
    },
    .encoder_bytes = blosc_encoder_bytes,
    .v2 = {.respell = respell_blosc},
};

}  // namespace zarr::core
