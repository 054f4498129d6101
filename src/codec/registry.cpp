#include "codec/registry.h"

#include <algorithm>
#include <map>

namespace zarr::core {

// A row for each CodecType that a file in this folder defines.
// clang-format off
#define ZARR_FOR_EACH_CODEC(ROW) \
  ROW(adler32_codec) \
  ROW(astype_codec) \
  ROW(bitround_codec) \
  ROW(blosc_codec) \
  ROW(bytes_codec) \
  ROW(bz2_codec) \
  ROW(cast_value_codec) \
  ROW(crc32_codec) \
  ROW(crc32c_codec) \
  ROW(delta_codec) \
  ROW(fixed_scale_offset_codec) \
  ROW(fletcher32_codec) \
  ROW(gzip_codec) \
  ROW(json2_codec) \
  ROW(lz4_codec) \
  ROW(lzma_codec) \
  ROW(packbits_codec) \
  ROW(packbits_extension_codec) \
  ROW(quantize_codec) \
  ROW(reshape_codec) \
  ROW(scale_offset_codec) \
  ROW(sharding_codec) \
  ROW(shuffle_codec) \
  ROW(transpose_codec) \
  ROW(vlen_bytes_codec) \
  ROW(vlen_utf8_codec) \
  ROW(zfp_codec) \
  ROW(zfpy_codec) \
  ROW(zlib_codec) \
  ROW(zstd_codec)
// clang-format on

#define ZARR_DECLARE_CODEC(type) extern const CodecType type;
ZARR_FOR_EACH_CODEC(ZARR_DECLARE_CODEC)

namespace {

#define ZARR_POINT_TO_CODEC(type) &(type),
constexpr const CodecType* built_in[] = {ZARR_FOR_EACH_CODEC(ZARR_POINT_TO_CODEC)};

const CodecType* find_built_in(std::string_view name) {
  if (name == packbits_extension_codec.name) return &packbits_extension_codec;  // and not numcodecs'
  for (const CodecType* codec : built_in) {
    if (id_of_name(codec->name) == id_of_name(name) || (!name.empty() && codec->alias == name)) return codec;
  }
  return nullptr;
}

constinit Immortal<Mutex> registry_mutex;

// Only under that mutex.
auto& registered() {
  static auto& by_name = *new std::map<std::string, std::function<MakeCodec>, std::less<>>();
  return by_name;
}

}  // namespace

CodecEntry find_codec(std::string_view name) {
  const CodecType* codec = find_built_in(name);
  if (codec != nullptr && codec->make != nullptr)
    return {std::string(codec->name), codec->stage, codec->make};
  {
    const std::lock_guard lock(registry_mutex.value);
    for (const std::string_view spelling : {name, id_of_name(name)}) {
      const auto found = registered().find(spelling);
      if (found != registered().end()) return {std::string(name), Stage::bytes, found->second};
    }
  }
  if (codec != nullptr)
    throw Error(Kind::unsupported, "codec ", quote(name), " is not in this build; install ", codec->library,
                " and rebuild libzarr");
  if (name == "pickle")
    throw Error(
        Kind::unsupported,
        R"(codec "pickle" is refused, since decoding runs Python code; rewrite the array with "vlen-utf8")");
  throw Error(Kind::unsupported, "codec ", quote(name),
              " is not known; an application can supply it with zarr_codec_register");
}

const CodecType& codec_type(std::string_view name) {
  static constexpr CodecType unknown;
  const CodecType* codec = find_built_in(name);
  return codec != nullptr ? *codec : unknown;
}

V2Form v2_form_of(std::string_view name) { return codec_type(name).v2; }

bool may_lose_digits(const CodecSpec& codec) {
  const CodecType& type = codec_type(codec.name);
  if (type.is_lossless != nullptr) return !type.is_lossless(codec.configuration);
  return type.rounds_reals ||
         (type.stage == Stage::array && &type != &transpose_codec && &type != &reshape_codec);
}

std::vector<CodecSpec> lossy_codecs(const std::vector<CodecSpec>& codecs) {
  std::vector<CodecSpec> lossy = working_codecs(codecs);
  std::erase_if(lossy, [](const CodecSpec& codec) { return !may_lose_digits(codec); });
  return lossy;
}

void drop_codecs(std::vector<CodecSpec>& codecs, FunctionRef<bool(const CodecSpec&)> is_dropped) {
  const bool has_compressor = std::any_of(codecs.begin(), codecs.end(), [](const CodecSpec& codec) {
    return codec_type(codec.name).stage == Stage::bytes && codec.name != crc32c_codec.name;
  });
  std::vector<CodecSpec> kept;
  for (CodecSpec& codec : codecs) {
    if (!is_dropped(codec)) {
      kept.push_back(std::move(codec));
    } else if (!has_compressor && rounds_reals(codec) && codec_type(codec.name).stage == Stage::serializer) {
      kept.push_back({std::string(blosc_codec.name)});
    }
  }
  codecs = std::move(kept);
}

std::vector<std::string> codec_names() {
  std::vector<std::string> names;
  for (const CodecType* codec : built_in) {
    if (codec->make != nullptr) names.emplace_back(codec->name);
  }
  const std::lock_guard lock(registry_mutex.value);
  for (const auto& entry : registered()) names.push_back(entry.first);
  std::sort(names.begin(), names.end());
  return names;
}

bool has_custom_codecs() {
  const std::lock_guard lock(registry_mutex.value);
  return !registered().empty();
}

void register_codec(const std::string& name, std::function<MakeCodec> make) {
  const CodecType* codec = find_built_in(name);
  const std::lock_guard lock(registry_mutex.value);
  if ((codec != nullptr && codec->make != nullptr) || registered().contains(name))
    throw Error(Kind::exists, "there already is a codec named ", quote(name));
  registered()[name] = std::move(make);
}

void unregister_codec(const std::string& name) {
  std::function<MakeCodec> removed;  // its destructor calls the application, so not under the lock
  const std::lock_guard lock(registry_mutex.value);
  const auto found = registered().find(name);
  if (found == registered().end())
    throw Error(Kind::not_found, "no codec named ", quote(name), " is registered");
  removed = std::move(found->second);
  registered().erase(found);
}

}  // namespace zarr::core
