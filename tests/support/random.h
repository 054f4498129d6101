// Seeded random choices that are the same on every platform.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <vector>

namespace test {

class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  int64_t between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(engine_() % static_cast<uint64_t>(high - low + 1));
  }
  bool one_in(int64_t count) { return between(1, count) == 1; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, static_cast<int64_t>(choices.size()) - 1)];
  }

  // Like a measured field: of each four bytes, one is noise and the others change slowly.
  std::vector<uint8_t> field(size_t bytes) {
    std::vector<uint8_t> result(bytes);
    for (size_t i = 0; i < bytes; ++i)
      result[i] = static_cast<uint8_t>(i % 4 == 0 ? engine_() : i >> (4 * (i % 4)));
    return result;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace test
