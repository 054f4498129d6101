// The elements that a format prints: part of an array, or one chunk.
#pragma once

#include "base/function_ref.h"
#include "chunks/values.h"
#include "cli/wording.h"

namespace zarrctl {

// Elements in C order, held in memory. Strings of any length are in `strings_`, and all others in `buffer_`.
class Slab {
 public:
  // read(a destination) must deliver `count` elements. They replace the old ones, if possible in the same
  // memory.
  void load(const DataType& type, int64_t count, FunctionRef<void(Destination&)> read);
  // Room for elements of a fixed size, which the caller fills.
  MutableBytes resize(const DataType& type, size_t count);

  size_t count() const { return count_; }
  std::string_view bytes() const;
  std::string_view at(size_t index) const;

 private:
  size_t count_ = 0;
  Buffer buffer_;
  std::optional<Strings> strings_;
};

enum class Notation : uint8_t { text, json, csv };

class Values {
 public:
  virtual ~Values() = default;

  virtual const DataType& type() const = 0;
  virtual Shape shape() const = 0;

  // Visits all elements in C order, in slabs that are not empty.
  virtual void stream(FunctionRef<void(const Slab&)> visit) const = 0;

  // The elements at every combination of some positions along each axis. No list is empty.
  virtual std::vector<std::string> pick(const std::vector<Shape>& positions) const = 0;

  // How an element is written, if that is not as its type says.
  virtual std::optional<std::string> spell(std::string_view /*element*/, Notation /*notation*/) const {
    return std::nullopt;
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    stream([&](const Slab& slab) {
      for (size_t i = 0; i < slab.count(); ++i) visit(slab.at(i));
    });
  }
};

// Steps `position` through `shape` in C order, and returns how many axes went back to 0.
size_t advance(Shape& position, const Shape& shape);

}  // namespace zarrctl
