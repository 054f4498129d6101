// A short stand-in for values that ranks compare with each other.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

namespace zarr::mpi {

// FNV-1a.
class Digest {
 public:
  template <class... Values>
  explicit Digest(const Values&... values) {
    (add(values), ...);
  }

  void add(const char* text) { add(std::string_view(text != nullptr ? text : "")); }

  // A number, or a contiguous list of them.
  template <class Value>
  void add(const Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
      add_bytes(std::as_bytes(std::span(&value, 1)));
    } else {
      add(value.size());
      add_bytes(std::as_bytes(std::span(value.data(), value.size())));
    }
  }

  // Never negative.
  int64_t value() const { return static_cast<int64_t>(state_ >> 1); }

 private:
  void add_bytes(std::span<const std::byte> bytes) {
    for (const std::byte byte : bytes) state_ = (state_ ^ static_cast<uint64_t>(byte)) * 0x100000001b3;
  }

  uint64_t state_ = 0xcbf29ce484222325;
};

}  // namespace zarr::mpi
