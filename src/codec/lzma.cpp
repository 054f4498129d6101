// lzma of numcodecs ("numcodecs.lzma" in format 3), with the settings of Python's lzma module.
#ifdef ZARR_HAVE_LZMA
#include <lzma.h>
#endif

#include <array>

#include "codec/codec_type.h"

namespace zarr::core {
namespace {

#ifdef ZARR_HAVE_LZMA

enum Framing : int64_t { automatic, xz, alone, raw };

constexpr uint64_t memory_limit = uint64_t{2} << 30;

// A filter chain, which points into itself.
class Filters {
 public:
  Filters(const Json& specs, uint32_t preset) {
    const Json::List list = specs.is_null()
                                ? Json::List{Json::Object{{"id", LZMA_FILTER_LZMA2}, {"preset", preset}}}
                                : specs.list();
    if (list.empty() || list.size() > LZMA_FILTERS_MAX)
      throw Error(Kind::corrupt, "there must be 1 to 4 filters");
    for (size_t i = 0; i < list.size(); ++i)
      chain_[i] = {static_cast<lzma_vli>(list[i].at("id").integer()), configure(list[i], options_[i])};
    chain_[list.size()].id = LZMA_VLI_UNKNOWN;
  }
  Filters(const Filters&) = delete;
  Filters& operator=(const Filters&) = delete;

  const lzma_filter* chain() const { return chain_.data(); }
  const lzma_options_lzma* first_options() const { return &options_[0].lzma; }

 private:
  struct Options {
    lzma_options_lzma lzma;
    lzma_options_delta delta;
    lzma_options_bcj branch;
  };

  static void* configure(const Json& spec, Options& options) {
    const auto number = [&](std::string_view key, uint32_t absent) {
      return spec.get(key).is_null() ? absent : static_cast<uint32_t>(spec.get(key).integer());
    };
    const auto id = static_cast<lzma_vli>(spec.at("id").integer());
    if (id == LZMA_FILTER_DELTA) {
      options.delta.dist = number("dist", 1);
      return &options.delta;
    }
    if (id != LZMA_FILTER_LZMA1 && id != LZMA_FILTER_LZMA2) {
      options.branch.start_offset = number("start_offset", 0);
      return &options.branch;
    }
    lzma_options_lzma& lzma = options.lzma;
    if (lzma_lzma_preset(&lzma, number("preset", LZMA_PRESET_DEFAULT)) != 0)
      throw Error(Kind::corrupt, "the preset must be 0 to 9");
    lzma.dict_size = number("dict_size", lzma.dict_size);
    lzma.lc = number("lc", lzma.lc);
    lzma.lp = number("lp", lzma.lp);
    lzma.pb = number("pb", lzma.pb);
    lzma.nice_len = number("nice_len", lzma.nice_len);
    lzma.depth = number("depth", lzma.depth);
    return &lzma;
  }

  std::array<Options, LZMA_FILTERS_MAX> options_{};
  std::array<lzma_filter, LZMA_FILTERS_MAX + 1> chain_{};
};

// liblzma reuses the memory of a stream that is started again.
struct Stream {
  Stream() = default;
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { lzma_end(&state); }

  lzma_stream state{};
};

void run_stream(lzma_stream& stream, lzma_ret started, Bytes in, size_t guess, Output& out) {
  if (started == LZMA_MEM_ERROR) throw std::bad_alloc();
  if (started != LZMA_OK) throw Error(Kind::unsupported, "liblzma refuses these settings");
  stream.next_in = in.data();
  stream.avail_in = in.size();
  out.pump(guess, [&](MutableBytes& room) {
    stream.next_out = room.data();
    stream.avail_out = room.size();
    const lzma_ret result = lzma_code(&stream, LZMA_FINISH);
    if (result == LZMA_MEM_ERROR) throw std::bad_alloc();
    if (result != LZMA_OK && result != LZMA_STREAM_END)
      throw Error(Kind::corrupt, "the chunk is truncated or damaged, or fails its checksum");
    room = room.last(stream.avail_out);
    return result == LZMA_STREAM_END;
  });
}

class Lzma final : public BytesCodec {
 public:
  Lzma(int64_t container, lzma_check check, const Json& filters, uint32_t preset)
      : container_(container), check_(check), filters_(filters, preset) {}

  void encode(Bytes in, Output& out, const Context&) const override {
    lzma_stream* stream = &per_thread<Stream>().state;
    const lzma_ret started = container_ == raw     ? lzma_raw_encoder(stream, filters_.chain())
                             : container_ == alone ? lzma_alone_encoder(stream, filters_.first_options())
                                                   : lzma_stream_encoder(stream, filters_.chain(), check_);
    run_stream(*stream, started, in, in.size(), out);
  }

  void decode(Bytes in, Output& out, const Context& context) const override {
    lzma_stream* stream = &per_thread<Stream>().state;
    const lzma_ret started = container_ == raw ? lzma_raw_decoder(stream, filters_.chain())
                                               : lzma_auto_decoder(stream, memory_limit, LZMA_CONCATENATED);
    run_stream(*stream, started, in, 8 * in.size(), out);
    if (container_ != raw && lzma_get_check(stream) != LZMA_CHECK_NONE) context.note_checksum();
  }

 private:
  int64_t container_;
  lzma_check check_;
  Filters filters_;
};

Codec make_lzma(CodecConfig& config, const ChunkInfo&) {
  const int64_t container = config.integer("format", {.absent = xz, .min = automatic, .max = raw});
  const int64_t check = config.integer("check", {.absent = -1, .min = -1, .max = LZMA_CHECK_ID_MAX});
  const int64_t preset = config.integer("preset", {.absent = LZMA_PRESET_DEFAULT, .max = UINT32_MAX});
  const Json& filters = config.raw("filters");
  if (container == raw && filters.is_null())
    throw Error(Kind::corrupt, "format 3, the raw one, needs filters");
  if (!filters.is_null()) config.note("preset", Json());  // Python refuses both
  config.note("filters", filters);
  return std::make_unique<Lzma>(container, check < 0 ? LZMA_CHECK_CRC64 : static_cast<lzma_check>(check),
                                filters, static_cast<uint32_t>(preset));
}

#else
constexpr MakeCodec* make_lzma = nullptr;
#endif

}  // namespace

extern constexpr CodecType lzma_codec{
    .name = "numcodecs.lzma",
    .make = make_lzma,
    .library = "liblzma",
    .level_key = "preset",
    .encoder_bytes = [](const Json&) { return size_t{100} << 20; },
};

}  // namespace zarr::core
