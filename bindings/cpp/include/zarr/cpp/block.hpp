// Fresh memory for what is read.
#ifndef ZARR_CPP_BLOCK_HPP
#define ZARR_CPP_BLOCK_HPP

#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>
#include <vector>

#include "zarr/cpp/indices.hpp"
#include "zarr/cpp/memory.hpp"

namespace zarr {

// Numbers in C order, with their shape. Unlike a vector it does not zero its memory, which one thread
// would have to do before the library's threads could begin. It can be moved but not copied.
template <class T>
class Block {
  static_assert(detail::is_number<T>, "a Block holds numbers or bools");

 public:
  using value_type = T;

  Block() = default;

  // The elements have no values yet.
  explicit Block(const Indices& shape)
      : shape_(shape.values()),
        size_(detail::element_count(shape_, sizeof(T))),
        data_(static_cast<T*>(::operator new(size_ * sizeof(T)))) {
    zarr_memory_prepare(data_.get(), size_ * sizeof(T));
  }

  const Shape& shape() const& noexcept { return shape_; }
  Shape shape() const&& { return shape_; }  // a reference would dangle
  std::size_t size() const noexcept { return data_ ? size_ : 0; }
  bool empty() const noexcept { return size() == 0; }

  T* data() noexcept { return data_.get(); }
  const T* data() const noexcept { return data_.get(); }
  T* begin() noexcept { return data(); }
  const T* begin() const noexcept { return data(); }
  T* end() noexcept { return data() + size(); }
  const T* end() const noexcept { return data() + size(); }
  T& operator[](std::size_t index) noexcept { return data()[index]; }
  const T& operator[](std::size_t index) const noexcept { return data()[index]; }

 private:
  struct Delete {
    void operator()(T* memory) const noexcept { ::operator delete(memory); }
  };

  Shape shape_;
  std::size_t size_ = 0;
  std::unique_ptr<T, Delete> data_;
};

namespace detail {

// A vector for `shape`, filled by `read(Buffer)`.
template <class T, class Read>
std::vector<T> read_vector(const Shape& shape, const Read& read) {
  constexpr DType dtype = dtype_of<T>;      // first, for its message about a wrong type
  if constexpr (dtype == DType::boolean) {  // a vector holds those as bits
    Block<bool> bytes(shape);
    read(bytes);
    return std::vector<bool>(bytes.begin(), bytes.end());
  } else {
    const std::size_t count = element_count(shape, sizeof(T));
    std::vector<T> out;
    out.reserve(count);
    zarr_memory_prepare(out.data(), count * sizeof(T));  // or one thread would fault in every small page
    out.resize(count);
    read(out);
    return out;
  }
}

}  // namespace detail
}  // namespace zarr

#endif
