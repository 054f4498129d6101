// The elements that a format prints: part of an array, or one chunk.
#pragma once

#include <functional>

#include "cli/formats/element_type.h"

namespace zarrctl {

// Elements in C order, held in memory.
struct Slab {
  size_t count = 0;
  std::string data;
  std::vector<int64_t> offsets;  // count + 1 of them for strings of any length, and otherwise none

  std::string_view at(size_t index) const {
    const std::string_view all = data;
    if (offsets.empty()) return all.substr(index * (all.size() / count), all.size() / count);
    return all.substr(static_cast<size_t>(offsets[index]),
                      static_cast<size_t>(offsets[index + 1] - offsets[index]));
  }

  // Takes over what the library returned.
  static Slab of(zarr_strings* strings) {
    const Strings owner(strings);
    const size_t count = zarr_strings_count(strings);
    const int64_t* offsets = zarr_strings_offsets(strings);
    const char* data = zarr_strings_data(strings);
    return {count, {data, data + offsets[count]}, {offsets, offsets + count + 1}};
  }
};

class Values {
 public:
  Values(ElementType type, Shape shape) : type_(std::move(type)), shape_(std::move(shape)) {}
  virtual ~Values() = default;

  const ElementType& type() const { return type_; }
  const Shape& shape() const { return shape_; }

  // Visits all elements in C order, in slabs that are not empty.
  virtual void stream(const std::function<void(const Slab&)>& visit) const = 0;

  // Reads every combination of some positions along each axis. No list is empty.
  virtual Slab pick(const std::vector<Shape>& positions) const = 0;

  template <class Visit>
  void for_each(const Visit& visit) const {
    stream([&](const Slab& slab) {
      for (size_t i = 0; i < slab.count; ++i) visit(slab.at(i));
    });
  }

 private:
  ElementType type_;
  Shape shape_;
};

// Steps `position` through `shape` in C order, and returns how many axes went back to 0.
inline size_t advance(Shape& position, const Shape& shape) {
  size_t wrapped = 0;
  for (size_t axis = shape.size(); axis-- > 0 && ++position[axis] == shape[axis]; ++wrapped)
    position[axis] = 0;
  return wrapped;
}

}  // namespace zarrctl
