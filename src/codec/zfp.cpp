// zfp: a registered extension of format 3. And zfpy of numcodecs ("numcodecs.zfpy" in format 3), which has
// fewer types and other settings, and begins each chunk with zfp's header.
#include "codec/arithmetic.h"
#include "codec/codec_type.h"
#include "codec/precision.h"
#include "codec/zfp_stream.h"
#include "metadata/element_json.h"
#include "metadata/missing_value.h"

namespace zarr::core {
namespace {

// zfpy gives those that it does not use as -1.
bool is_zfp_amount(const Json& setting) {
  const Json amount = loose_number(setting);
  return !amount.is_null() && !(amount.is_number() && amount.real() < 0);
}

bool is_reversible_zfp(const Json& settings) {
  return !is_zfp_amount(settings.get("tolerance")) && !is_zfp_amount(settings.get("rate")) &&
         !is_zfp_amount(settings.get("precision")) && !is_zfp_amount(settings.get("maxprec"));
}

#ifdef ZARR_HAVE_ZFP

using ZfpModeName = ZfpMode::Name;

Type zfp_working_type(const DataType& type) {
  if (type.is_real()) return type.size == 8 ? Type::float64 : Type::float32;
  return type.size == 8 ? Type::int64 : Type::int32;
}

// An integer of one or two bytes goes into the high bits of an int32, around zero.
template <class T>
struct ZfpPromotion {
  static constexpr int bits = 8 * sizeof(T);
  static constexpr int shift = 31 - bits;
  static constexpr int32_t middle = std::is_signed_v<T> ? 0 : 1 << (bits - 1);
};

void to_zfp_values(const DataType& type, Bytes elements, Byte* values) {
  const size_t count = elements.size() / type.size;
  if (type.is_real() || type.size >= 4)
    return Cast(type, zfp_working_type(type))(elements.data(), values, count);
  visit_number(type.code, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T> && sizeof(T) < 4) {
      for (size_t i = 0; i < count; ++i)
        store<int32_t>(values + 4 * i, (load<T>(&elements[i * sizeof(T)]) - ZfpPromotion<T>::middle) *
                                           (1 << ZfpPromotion<T>::shift));
    }
  });
}

// The error of a lossy mode may carry a value out of its type's range, so integers are clamped.
void from_zfp_values(const DataType& type, const Byte* values, MutableBytes elements) {
  visit_number(type.code, [&]<class T>(T element) {
    for (size_t i = 0; i < elements.size() / sizeof(T); ++i) {
      if constexpr (is_narrow<T>) {
        cast_number(load<float>(values + 4 * i), element);
      } else if constexpr (sizeof(T) < 4) {
        element = static_cast<T>(std::clamp<int32_t>(
            (load<int32_t>(values + 4 * i) >> ZfpPromotion<T>::shift) + ZfpPromotion<T>::middle,
            std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
      } else if constexpr (std::is_unsigned_v<T>) {
        element = std::max<std::make_signed_t<T>>(load<std::make_signed_t<T>>(values + i * sizeof(T)), 0);
      } else {
        element = load<T>(values + i * sizeof(T));
      }
      store(&elements[i * sizeof(T)], element);
    }
  });
}

// A lossy mode would turn these values into data, and spoil their neighbours.
class ZfpGuard final : public Filter {
 public:
  explicit ZfpGuard(const ChunkInfo& chunk)
      : Filter(chunk.type, chunk.type, Reach::that_element), missing_(chunk.missing) {
    if (chunk.type.is_time()) missing_.push_back(missing_element(chunk.type).value_or(""));
    // These stand where nothing was written.
    if (chunk.type.is_real()) missing_.push_back(netcdf_default_fill(chunk.type).value_or(""));
    if (const std::string_view fill = as_text(chunk.fill.bytes()); fill != zero_element(chunk.type))
      missing_.emplace_back(fill);
  }

  bool minds_missing_values() const override { return true; }
  Loss loss() const override { return Loss::none; }

  // The first element that is not finite, or is a missing value.
  std::optional<std::string_view> find_special(Bytes elements) const {
    return visit_number(decoded_type.code, [&]<class T>(T) -> std::optional<std::string_view> {
      for (size_t at = 0; at < elements.size(); at += sizeof(T)) {
        const std::string_view element = as_text(elements.subspan(at, sizeof(T)));
        if (!std::isfinite(static_cast<double>(widen(load<T>(element.data())))) ||
            std::find(missing_.begin(), missing_.end(), element) != missing_.end())
          return element;
      }
      return std::nullopt;
    });
  }

  std::string shown(std::string_view element) const {
    return print_element(element, decoded_type, 2).brief();
  }

  void encode(const Byte* from, Byte* to, size_t count) const override {
    if (const auto special = find_special({from, count * decoded_type.size}))
      throw Error(Kind::out_of_range, "only its reversible mode keeps ", shown(*special),
                  "; for data with gaps, use an absolute or relative error in its place");
    decode(from, to, count);
  }

  void decode(const Byte* from, Byte* to, size_t count) const override {
    copy_bytes({from, count * decoded_type.size}, to);
  }

 private:
  std::vector<std::string> missing_;
};

class Zfp final : public Serializer {
 public:
  Zfp(const ChunkInfo& chunk, ZfpMode mode, bool has_header)
      : type_(chunk.type),
        working_(zfp_working_type(type_)),
        mode_(mode),
        has_header_(has_header),
        valid_(chunk.valid),
        guard_(chunk) {}

  bool repeats_values() const override { return mode_.name == ZfpModeName::reversible; }

  // Each encoding adds its error, so values that are written one by one drift past the tolerance.
  void check_partial_write() const override {
    if (!repeats_values())
      throw Error(Kind::unsupported,
                  "zfp would change the rest of this chunk, so write all of it; or choose ",
                  "chunks that each write covers, or an absolute or relative error in place of zfp");
  }

  std::unique_ptr<Filter> make_guard() const override {
    return repeats_values() ? nullptr : std::make_unique<ZfpGuard>(guard_);
  }

  SizeBound encoded_size(ShapeView shape, size_t max_chunk_bytes) const override {
    decoded_chunk_bytes(shape, implied_size(working_), max_chunk_bytes);
    return SizeBound::at_most(most_zfp_bytes(shape));
  }

  void read(Source& bytes, ShapeView shape, const Selection& selection, const Target& target,
            const Context&) const override {
    const Bytes stream = bytes.whole();
    const Buffer elements = in_context("zfp", [&] { return decode(stream, shape); });
    copy_out(elements.data(), shape, type_.size, selection, target);
  }

  void encode(Bytes elements, ShapeView shape, Encoded& out, const Context&) const override {
    in_context("zfp", [&] {
      const Buffer values(byte_count(shape, implied_size(working_)));
      to_zfp_values(type_, elements, values.data());
      size_t bytes = 0;
      Buffer stream = zfp_encode({working_, shape, values.data()}, mode_, has_header_, bytes);
      if (!repeats_values()) check_result(elements, decode(stream.span().first(bytes), shape).span());
      out.pieces.push_back(out.buffers.emplace_back(std::move(stream)).span().first(bytes));
    });
  }

 private:
  Buffer decode(Bytes stream, ShapeView shape) const {
    Buffer values(byte_count(shape, implied_size(working_)));
    zfp_decode(stream, has_header_ ? std::nullopt : std::optional(mode_), {working_, shape, values.data()});
    if (type_.code == working_) return values;
    Buffer elements(byte_count(shape, type_.size));
    from_zfp_values(type_, values.data(), elements.span());
    return elements;
  }

  // The values of a block share one exponent, so zfp misses its tolerance beside a huge one.
  void check_result(Bytes elements, Bytes result) const {
    if (const auto special = guard_.find_special(result))
      throw Error(Kind::out_of_range, "a value would be read back as ", guard_.shown(*special));
    if (valid_ != ValidRange()) require_same_validity(elements, result);
    // For reals, a tolerance of 0 asks for as little loss as zfp can manage.
    if (mode_.name != ZfpModeName::fixed_accuracy || (mode_.amount == 0 && type_.is_real())) return;
    if (const double error = largest_errors(type_, elements, result).absolute; error > mode_.amount)
      throw Error(Kind::out_of_range, "a value would be off by ", error, ", past the tolerance of ",
                  mode_.amount,
                  type_.is_real() ? ", since it or a neighbour is too large for that"
                                  : ", which zfp does not keep for integers");
  }

  void require_same_validity(Bytes elements, Bytes result) const {
    visit_number(type_.code, [&]<class T>(T) {
      for (size_t at = 0; at < elements.size(); at += sizeof(T)) {
        const auto before = static_cast<double>(widen(load<T>(&elements[at])));
        if (valid_.excludes(before) != valid_.excludes(static_cast<double>(widen(load<T>(&result[at])))))
          throw Error(
              Kind::out_of_range, "the value ", before,
              " would cross a limit of the valid range; use an absolute or relative error in place of zfp");
      }
    });
  }

  DataType type_;
  Type working_;
  ZfpMode mode_;
  bool has_header_;
  ValidRange valid_;
  ZfpGuard guard_;
};

struct ZfpModeSpelling {
  ZfpModeName name;
  std::string_view word;
  int64_t number;        // zfpy's
  std::string_view key;  // of its amount
  double least;
  double most;
};

// A block of four values must get a bit, and one of 256 no more than a header can tell.
constexpr ZfpModeSpelling zfp_modes_with_amount[] = {
    {ZfpModeName::fixed_accuracy, "fixed_accuracy", 4, "tolerance", 0, std::numeric_limits<double>::max()},
    {ZfpModeName::fixed_rate, "fixed_rate", 2, "rate", 0.125, 128},
    {ZfpModeName::fixed_precision, "fixed_precision", 3, "precision", 0, UINT32_MAX},
};

ZfpMode read_zfp_amount(CodecConfig& config, const ZfpModeSpelling& mode) {
  const Json given = loose_number(config.raw(mode.key));
  const double amount = in_context(mode.key, [&] {
    return mode.name == ZfpModeName::fixed_precision ? static_cast<double>(given.integer()) : given.real();
  });
  if (!(amount >= mode.least && amount <= mode.most))
    throw Error(Kind::corrupt, "it cannot have the ", mode.key, ' ', given.brief());
  config.note(mode.key, given);
  return {mode.name, amount};
}

ZfpMode read_expert_mode(CodecConfig& config) {
  // With fewer bits than a block's exponent and flags take, libzfp loses count.
  const int64_t most = config.integer("maxbits", {.absent = {}, .min = 20, .max = UINT32_MAX});
  const int64_t least = config.integer("minbits", {.absent = {}, .max = std::min<int64_t>(most, 32768)});
  return {ZfpModeName::expert,
          0,
          static_cast<unsigned>(least),
          static_cast<unsigned>(most),
          static_cast<unsigned>(config.integer("maxprec", {.absent = {}, .min = 1, .max = 64})),
          static_cast<int>(config.integer("minexp", {.absent = {}, .min = -16495, .max = 16272}))};
}

void require_zfp_chunk(const ChunkInfo& chunk, bool is_suitable_type) {
  if (!is_suitable_type || chunk.codes_of != nullptr || chunk.type.big_endian)
    throw Error(Kind::unsupported, "it cannot store ",
                chunk.type.big_endian ? "big-endian values" : "this type");
  if (chunk.rank > 4) throw Error(Kind::corrupt, "it takes chunks of up to 4 axes, not ", chunk.rank);
}

// Where the mode is left out, the setting that is given tells it.
Codec make_zfp(CodecConfig& config, const ChunkInfo& chunk) {
  require_zfp_chunk(chunk, chunk.type.is_integer() || chunk.type.is_real() || chunk.type.is_time());
  const bool has_mode = !config.raw("mode").is_null();
  const std::string word =
      config.choice("mode", {"reversible", "fixed_accuracy", "fixed_rate", "fixed_precision", "expert"});
  ZfpMode mode = word == "expert" ? read_expert_mode(config) : ZfpMode();
  for (const ZfpModeSpelling& spelling : zfp_modes_with_amount) {
    if (has_mode ? word != spelling.word : mode.name != ZfpModeName::reversible || !config.has(spelling.key))
      continue;
    config.note("mode", spelling.word);
    mode = read_zfp_amount(config, spelling);
  }
  // An early version of zarrs had this setting.
  const bool has_header = config.has("write_header") && config.flag("write_header", false);
  return std::make_unique<Zfp>(chunk, mode, has_header);
}

// A mode whose amount is negative, as it is by default, is reversible.
Codec make_zfpy(CodecConfig& config, const ChunkInfo& chunk) {
  require_zfp_chunk(chunk, chunk.type.code == zfp_working_type(chunk.type));
  const auto has_amount = [&](const ZfpModeSpelling& spelling) {
    return is_zfp_amount(config.raw(spelling.key));
  };
  const auto* const given =
      std::find_if(std::begin(zfp_modes_with_amount), std::end(zfp_modes_with_amount), has_amount);
  const bool is_typed = chunk.strictness == Strictness::builder;
  const int64_t number = config.integer(
      "mode", {.absent = is_typed && given != std::end(zfp_modes_with_amount) ? given->number : 4, .max = 5});
  ZfpMode mode;
  for (const ZfpModeSpelling& spelling : zfp_modes_with_amount) {
    if (!has_amount(spelling)) continue;
    if (number == spelling.number) {
      mode = read_zfp_amount(config, spelling);
    } else if (is_typed) {
      throw Error(Kind::corrupt, "its mode ", number, " takes no ", spelling.key);
    }
  }
  return std::make_unique<Zfp>(chunk, mode, true);
}

#else
constexpr MakeCodec* make_zfp = nullptr;
constexpr MakeCodec* make_zfpy = nullptr;
#endif

}  // namespace

extern constexpr CodecType zfp_codec{
    .name = "zfp",
    .stage = Stage::serializer,
    .make = make_zfp,
    .library = "libzfp",
    .v2 = {V2Place::nowhere},
    .rounds_reals = true,
    .is_lossless = is_reversible_zfp,
};

extern constexpr CodecType zfpy_codec{
    .name = "numcodecs.zfpy",
    .stage = Stage::serializer,
    .make = make_zfpy,
    .library = "libzfp",
    .rounds_reals = true,
    .is_lossless = is_reversible_zfp,
};

}  // namespace zarr::core
