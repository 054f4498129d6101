// The bytes codecs of a chain, run forwards over a buffer or backwards as a stack of sources.
#pragma once

#include "codec/codec.h"

namespace zarr::core {

class BytesStack {
 public:
  void add(std::string name, std::unique_ptr<BytesCodec> codec) {
    layers_.push_back({std::move(name), std::move(codec)});
  }

  bool empty() const { return layers_.empty(); }
  bool has_parts() const;
  bool runs_on_any_thread() const;
  SizeBound encoded_size(SizeBound decoded) const;

  // `old` is the stored chunk that this one changes in part, if there is one.
  void encode(Encoded& chunk, Source* old, const Context& context) const;

  // Calls use(the decoded bytes). Nothing is decoded before it is asked for, and then if possible
  // straight into the memory that it is asked into.
  void open(Source& stored, SizeBound decoded, const Context& context, FunctionRef<void(Source&)> use) const;

 private:
  struct Layer {
    std::string name;
    std::unique_ptr<BytesCodec> codec;
  };
  class LazySource;

  void open_from(size_t layer, Source& stored, SizeBound decoded, const Context& context,
                 FunctionRef<void(Source&)> use) const;

  std::vector<Layer> layers_;
};

// Format 2 runs its filters on the serialized bytes, each seeing them as its own type.
std::unique_ptr<BytesCodec> filter_on_bytes(std::unique_ptr<Filter> filter);

}  // namespace zarr::core
