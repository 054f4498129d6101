// One stored chunk at a time. In a sharded array, a stored chunk is a shard.
#ifndef ZARR_CPP_CHUNK_HPP
#define ZARR_CPP_CHUNK_HPP

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "zarr/cpp/block.hpp"
#include "zarr/cpp/indices.hpp"
#include "zarr/cpp/memory.hpp"
#include "zarr/cpp/text.hpp"

namespace zarr {

// A view from Array::chunk(), which keeps the array open unless that is closed explicitly. Decoded, a
// chunk has its full shape, even where it passes the array's edge.
class Chunk {
 public:
  Shape index() const { return index_; }

  // As this array spells it, such as "c/1/0".
  std::string key() const {
    return detail::get_text(zarr_array_chunk_key, array_.get(), rank(), index_.data());
  }

  // Where it begins in the array.
  Shape start() const { return box().first; }
  Shape shape() const { return box().second; }

  template <class T>
  std::vector<T> read() const {
    if constexpr (detail::is_string<T>) {
      return detail::get_strings(zarr_array_read_chunk_strings, array_.get(), rank(), index_.data());
    } else {
      return detail::read_vector<T>(shape(), [&](const Buffer& out) { read_into(out); });
    }
  }

  void read_into(const Buffer& out) const {
    detail::pass_memory(detail::Access::memory(out).contiguous(), zarr_array_read_chunk, array_.get(), rank(),
                        index_.data());
  }

  void write(const Values& values) {
    if (detail::Access::is_strings(values)) {
      return detail::pass_packed(values, zarr_array_write_chunk_strings, array_.get(), rank(), index_.data());
    }
    detail::pass_memory(detail::Access::memory(values).contiguous(), zarr_array_write_chunk, array_.get(),
                        rank(), index_.data());
  }

  // The stored bytes, whatever the codec. Reading an absent chunk is an error, and writing checks nothing.
  std::string read_encoded() const {
    return detail::get_bytes(zarr_array_read_encoded, array_.get(), rank(), index_.data());
  }
  void write_encoded(std::string_view bytes) {
    check(zarr_array_write_encoded(array_.get(), rank(), index_.data(), bytes.data(), bytes.size()));
  }

 private:
  friend class Array;
  using Handle = detail::Shared<zarr_array, zarr_array_close>;

  Chunk(Handle array, Shape index) : array_(std::move(array)), index_(std::move(index)) {}

  std::int32_t rank() const { return detail::rank_of(index_); }

  std::pair<Shape, Shape> box() const {
    std::pair<Shape, Shape> out{index_, index_};
    check(zarr_array_chunk_box(array_.get(), rank(), index_.data(), out.first.data(), out.second.data()));
    return out;
  }

  Handle array_;
  Shape index_;
};

// Codes chunks without a store, as an array with this zarr.json or .zarray document would.
class ChunkCodec {
 public:
  // `index` matters only where chunks differ in shape. The default is the first chunk.
  explicit ChunkCodec(std::string_view metadata_json, const Indices& index = {})
      : metadata_(detail::terminated(metadata_json)), index_(index.values()) {}

  std::string encode(const Values& values) const {
    if (detail::Access::is_strings(values)) {
      const auto strings = detail::Access::packed(values);
      return detail::get_bytes(zarr_chunk_encode_strings, metadata_.c_str(), rank(), index(), strings.count,
                               strings.offsets, strings.data);
    }
    const auto memory = detail::Access::memory(values).contiguous();
    return detail::get_bytes(zarr_chunk_encode, metadata_.c_str(), rank(), index(), memory.type, memory.data,
                             memory.bytes);
  }

  void decode_into(std::string_view encoded, const Buffer& out) const {
    detail::pass_memory(detail::Access::memory(out).contiguous(), zarr_chunk_decode, metadata_.c_str(),
                        rank(), index(), encoded.data(), encoded.size());
  }

  std::vector<std::string> decode_strings(std::string_view encoded) const {
    return detail::get_strings(zarr_chunk_decode_strings, metadata_.c_str(), rank(), index(), encoded.data(),
                               encoded.size());
  }

 private:
  std::int32_t rank() const { return detail::rank_of(index_); }
  const std::int64_t* index() const { return index_.empty() ? nullptr : index_.data(); }

  std::string metadata_;
  Shape index_;
};

}  // namespace zarr

#endif
