// The decoded bytes of a blosc buffer. It fetches and decodes only the blocks that are asked for.
#pragma once

#include <vector>

#include "codec/blosc_frame.h"
#include "codec/context.h"

namespace zarr::core {

class BloscSource final : public Source {
 public:
  BloscSource(Source& encoded, const Context& context);

  uint64_t size() const override { return header_.decoded_bytes; }
  size_t request_cost() const override { return encoded_.request_cost(); }
  size_t block_bytes() const override {
    return header_.has(BloscHeader::plain_copy) ? 1 : header_.block_bytes;
  }

 private:
  // A block, and a range of requests that includes all that want some of it.
  struct Need {
    size_t block;
    size_t first_request;
    size_t end_request;
  };

  void read_table(Bytes start);
  void read_sorted(std::span<const Request> requests) override;
  std::vector<Need> find_needs(std::span<const Request> requests) const;
  void decode(std::span<const Need> needs, std::span<const Request> requests);
  std::pair<size_t, size_t> locate(size_t block) const;

  Source& encoded_;
  Team& team_;
  Bytes in_memory_;  // all encoded bytes, unless they are fetched in parts
  BloscHeader header_;
  std::vector<uint32_t> offsets_;
  std::vector<uint32_t> sorted_offsets_;  // only if the blocks lie out of order, as threads leave them
  std::vector<uint32_t> checksums_;       // of the blocks, if the buffer has a seal
};

}  // namespace zarr::core
