#include "arguments.h"
#include "call.h"
#include "codec/registry.h"

using namespace zarr::capi;

namespace {

struct CodecCallbacks {
  zarr_codec_fn encode;
  zarr_codec_fn decode;
  bool any_thread;
  std::shared_ptr<void> user;
};

class CallbackCodec final : public BytesCodec {
 public:
  CallbackCodec(CodecCallbacks callbacks, std::string configuration, size_t element_bytes)
      : callbacks_(std::move(callbacks)),
        configuration_(std::move(configuration)),
        element_bytes_(element_bytes) {}

  // It may be no compressor, so allow for more than one would need.
  SizeBound encoded_size(SizeBound decoded) const override {
    return SizeBound::at_most(std::min<size_t>(decoded.bytes, size_t{1} << 40) * 8 + (1 << 20));
  }

  void encode(Bytes in, Output& out, const Context&) const override {
    if (callbacks_.encode == nullptr) throw Error(Kind::unsupported, "it was registered only for reading");
    run(callbacks_.encode, in, out, "encode");
  }

  void decode(Bytes in, Output& out, const Context&) const override {
    run(callbacks_.decode, in, out, "decode");
  }

  bool runs_on_any_thread() const override { return callbacks_.any_thread; }

 private:
  void run(zarr_codec_fn code, Bytes in, Output& out, const char* what) const {
    zarr_call call{.output = &out};
    call.check(
        code(callbacks_.user.get(), configuration_.c_str(), element_bytes_, in.data(), in.size(), &call),
        what);
  }

  CodecCallbacks callbacks_;
  std::string configuration_;
  size_t element_bytes_;
};

}  // namespace

zarr_status zarr_codec_register(const char* name, zarr_codec_fn encode, zarr_codec_fn decode,
                                int32_t any_thread, void* user, zarr_destroy_fn destroy) {
  return guard([&] {
    const CodecCallbacks callbacks{encode, decode, any_thread != 0, own_user_data(user, destroy)};
    not_null(decode, "decode");
    register_codec(not_null(name, "name"), [callbacks](CodecConfig& config, const ChunkInfo& chunk) -> Codec {
      return std::make_unique<CallbackCodec>(callbacks, config.note_all().compact(), chunk.type.size);
    });
  });
}

zarr_status zarr_codec_unregister(const char* name) {
  return guard([&] { unregister_codec(not_null(name, "name")); });
}
