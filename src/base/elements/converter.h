// Changes elements on their way between a chunk and memory, so that no pass of its own is needed.
#pragma once

#include <memory>

#include "base/elements/data_type.h"
#include "base/memory/buffer.h"

namespace zarr::core {

class Converter {
 public:
  Converter(size_t from, size_t to) : from_bytes(from), to_bytes(to) {}
  virtual ~Converter() = default;

  // Both runs are contiguous, need not be aligned, and do not overlap.
  virtual void convert(const Byte* from, Byte* to, size_t count) const = 0;

  const size_t from_bytes;
  const size_t to_bytes;
};

// One converter and then another. Either may be null, which changes nothing.
class ChainedConverter final : public Converter {
 public:
  ChainedConverter(const Converter* first, const Converter* second);

  // Null if both are.
  const Converter* get() const { return first_ == nullptr ? second_ : second_ == nullptr ? first_ : this; }

 private:
  void convert(const Byte* from, Byte* to, size_t count) const override;

  const Converter* first_;
  const Converter* second_;
};

// Copies the text of string cells into `arena`, so that they outlive their chunk.
class StringKeeper final : public Converter {
 public:
  explicit StringKeeper(Arena& arena) : Converter(sizeof(StringCell), sizeof(StringCell)), arena_(arena) {}

  void convert(const Byte* from, Byte* to, size_t count) const override;

 private:
  Arena& arena_;
};

// Reverses the bytes of whatever `type` marks as big-endian. Null if nothing is.
std::unique_ptr<Converter> make_byte_swapper(const DataType& type);

// Converts between numeric types, and throws Kind::out_of_range for a value that does not fit.
// Null if the bytes stay the same.
std::unique_ptr<Converter> make_numeric_converter(const DataType& from, const DataType& to);

// False if every value of `from` fits `to`.
bool may_not_fit(const DataType& from, const DataType& to);

}  // namespace zarr::core
