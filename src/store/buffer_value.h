// An opened key whose bytes are all in memory.
#pragma once

#include "store/store.h"

namespace zarr::core {

class BufferValue final : public Value {
 public:
  // `owner` keeps `bytes` alive.
  BufferValue(std::shared_ptr<const void> owner, Bytes bytes, std::string version = {})
      : owner_(std::move(owner)), bytes_(bytes), version_(std::move(version)) {}

  uint64_t size() const override { return bytes_.size(); }
  bool has_parts() const override { return false; }
  Bytes whole() override { return bytes_; }
  std::string version() const override { return version_; }

 private:
  void read_sorted(std::span<const Request> requests) override {
    for (const Request& request : requests) serve_overlap(request, 0, bytes_);
  }

  std::shared_ptr<const void> owner_;
  Bytes bytes_;
  std::string version_;
};

}  // namespace zarr::core
