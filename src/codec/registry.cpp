#include "codec/registry.h"

#include <algorithm>
#include <map>

namespace zarr::core {
namespace {

struct BuiltIn {
  std::string_view name;
  Stage stage;
  MakeCodec* make;  // null if `library` was absent from the build
  std::string_view library = {};
};

#ifdef ZARR_HAVE_LZ4
constexpr MakeCodec* lz4 = make_lz4;
#else
constexpr MakeCodec* lz4 = nullptr;
#endif
#ifdef ZARR_HAVE_BZ2
constexpr MakeCodec* bz2 = make_bz2;
#else
constexpr MakeCodec* bz2 = nullptr;
#endif
#ifdef ZARR_HAVE_LZMA
constexpr MakeCodec* lzma = make_lzma;
#else
constexpr MakeCodec* lzma = nullptr;
#endif

constexpr BuiltIn built_in[] = {
    {"transpose", Stage::array, make_transpose},
    {"scale_offset", Stage::array, make_scale_offset},
    {"cast_value", Stage::array, make_cast_value},
    {"numcodecs.astype", Stage::array, make_astype},
    {"numcodecs.bitround", Stage::array, make_bitround},
    {"numcodecs.delta", Stage::array, make_delta},
    {"numcodecs.fixedscaleoffset", Stage::array, make_fixed_scale_offset},
    {"numcodecs.packbits", Stage::array, make_packbits},
    {"numcodecs.quantize", Stage::array, make_quantize},
    {"bytes", Stage::serializer, make_bytes},
    {"vlen-utf8", Stage::serializer, make_vlen},
    {"vlen-bytes", Stage::serializer, make_vlen},
    {sharding_name, Stage::serializer, make_sharding},
    {"blosc", Stage::bytes, make_blosc},
    {"zstd", Stage::bytes, make_zstd},
    {"gzip", Stage::bytes, make_gzip},
    {"crc32c", Stage::bytes, make_crc32c},
    {"numcodecs.zlib", Stage::bytes, make_zlib},
    {"numcodecs.lz4", Stage::bytes, lz4, "liblz4"},
    {"numcodecs.bz2", Stage::bytes, bz2, "libbz2"},
    {"numcodecs.lzma", Stage::bytes, lzma, "liblzma"},
    {"numcodecs.shuffle", Stage::bytes, make_shuffle},
    {"numcodecs.crc32", Stage::bytes, make_crc32},
    {"numcodecs.adler32", Stage::bytes, make_adler32},
    {"numcodecs.fletcher32", Stage::bytes, make_fletcher32},
};

const BuiltIn* find_built_in(std::string_view name) {
  if (name == "packbits") return nullptr;  // the registry's codec of this name is not numcodecs'
  if (name == "endian") name = "bytes";    // its name in drafts of format 3
  for (const BuiltIn& codec : built_in) {
    if (id_of_name(codec.name) == id_of_name(name)) return &codec;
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
  const BuiltIn* codec = find_built_in(name);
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

std::vector<std::string> codec_names() {
  std::vector<std::string> names;
  for (const BuiltIn& codec : built_in) {
    if (codec.make != nullptr) names.emplace_back(codec.name);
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
  const BuiltIn* codec = find_built_in(name);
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
