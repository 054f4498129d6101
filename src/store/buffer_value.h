// An opened key whose bytes are all in memory.
#pragma once

#include "store/store.h"

namespace zarr::core {

class BufferValue final : public Value {
 public:
  // `owner` keeps `bytes` alive.
  BufferValue(std::shared_ptr<const void> owner, Bytes bytes, std::string version = {})
      : owner_(std::move(owner)), bytes_(bytes), version_(std::move(version)) {}
  // In place of `opened`, whose bytes these are.
  BufferValue(std::shared_ptr<const void> owner, Bytes bytes, const Value& opened)
      : owner_(std::move(owner)),
        bytes_(bytes),
        version_(opened.version()),
        likely_version_(opened.likely_version()) {}

  uint64_t size() const override { return bytes_.size(); }
  bool has_parts() const override { return false; }
  Bytes whole() override { return bytes_; }
  std::string version() const override { return version_; }
  std::string likely_version() const override { return likely_version_; }

 private:
  void read_sorted(std::span<const Request> requests) override {
    for (const Request& request : requests) serve_overlap(request, 0, bytes_);
  }

  std::shared_ptr<const void> owner_;
  Bytes bytes_;
  std::string version_;
  std::string likely_version_ = version_;
};

}  // namespace zarr::core
