#include "codec/bytes_stack.h"

#include <algorithm>

#include "base/pieces.h"

namespace zarr::core {
namespace {

Bytes decode_whole(const std::string& name, const BytesCodec& codec, Source& encoded, Output& out,
                   const Context& context) {
  const Bytes in = encoded.whole();
  return in_context(id_of_name(name), [&] {
    codec.decode(in, out, context);
    return out.finish();
  });
}

}  // namespace

// The result of a codec without parts, whose size is known before it is decoded.
class BytesStack::LazySource final : public Source {
 public:
  LazySource(const Layer& layer, Source& encoded, size_t size, const Context& context)
      : layer_(layer), encoded_(encoded), size_(size), context_(context) {}

  uint64_t size() const override { return size_; }
  bool has_parts() const override { return false; }

 private:
  void read_sorted(std::span<const Request> requests) override {
    if (requests.size() == 1 && requests[0].into.size() == size_) {
      Output out(requests[0].into);
      decode_whole(layer_.name, *layer_.codec, encoded_, out, context_);
      return;
    }
    for (const Request& request : requests) serve_overlap(request, 0, whole());
  }

  const Layer& layer_;
  Source& encoded_;
  size_t size_;
  const Context& context_;
};

bool BytesStack::has_parts() const {
  return std::all_of(layers_.begin(), layers_.end(),
                     [](const Layer& layer) { return layer.codec->has_parts(); });
}

bool BytesStack::runs_on_any_thread() const {
  return std::all_of(layers_.begin(), layers_.end(),
                     [](const Layer& layer) { return layer.codec->runs_on_any_thread(); });
}

SizeBound BytesStack::encoded_size(SizeBound decoded) const {
  for (const Layer& layer : layers_)
    decoded = in_context(id_of_name(layer.name), [&] { return layer.codec->encoded_size(decoded); });
  return decoded;
}

void BytesStack::encode(Encoded& chunk, Source* old, const Context& context) const {
  for (size_t i = 0; i < layers_.size(); ++i) {
    const Layer& layer = layers_[i];
    const Buffer joined = chunk.pieces.size() == 1 ? Buffer() : join_pieces(chunk.pieces);
    const Bytes in = chunk.pieces.size() == 1 ? chunk.pieces[0] : joined.span();
    Output out;
    in_context(id_of_name(layer.name), [&] {
      if (old == nullptr || !layer.codec->needs_old()) return layer.codec->encode(in, out, context);
      open_from(i + 1, *old, layer.codec->encoded_size(SizeBound::exactly(in.size())), context,
                [&](Source& before) { layer.codec->encode_over(in, before.whole(), out, context); });
    });
    chunk.pieces.assign(1, out.finish());
    chunk.buffers.clear();
    chunk.buffers.push_back(std::move(out).release());
  }
}

void BytesStack::open(Source& stored, SizeBound decoded, const Context& context,
                      FunctionRef<void(Source&)> use) const {
  open_from(0, stored, decoded, context, use);
}

void BytesStack::open_from(size_t layer, Source& stored, SizeBound decoded, const Context& context,
                           FunctionRef<void(Source&)> use) const {
  if (layer == layers_.size()) {
    if (decoded.exact && stored.size() != decoded.bytes) {
      throw Error(Kind::corrupt, "the chunk has ", stored.size(), " stored bytes, but its size should be ",
                  decoded.bytes);
    }
    // It would be read whole. Only a bare shard may have any amount of unused room.
    if (layer > 0 && stored.size() > 64 << 20 && stored.size() / 2 > decoded.bytes) {
      throw Error(Kind::corrupt, "the chunk has ", stored.size(),
                  " stored bytes, far more than its codecs can make");
    }
    return use(stored);
  }
  const Layer& here = layers_[layer];
  open_from(layer + 1, stored, here.codec->encoded_size(decoded), context, [&](Source& encoded) {
    if (!decoded.exact) {
      Output out(decoded.bytes);
      MemorySource source(decode_whole(here.name, *here.codec, encoded, out, context));
      use(source);
    } else if (here.codec->has_parts()) {
      use(*here.codec->open_parts(encoded, decoded.bytes, context));
    } else {
      LazySource source(here, encoded, decoded.bytes, context);
      use(source);
    }
  });
}

}  // namespace zarr::core
