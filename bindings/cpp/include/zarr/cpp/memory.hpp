// The caller's memory, as reads and writes take it.
#ifndef ZARR_CPP_MEMORY_HPP
#define ZARR_CPP_MEMORY_HPP

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "zarr/cpp/dtype.hpp"
#include "zarr/cpp/duration.hpp"
#include "zarr/cpp/indices.hpp"
#include "zarr/cpp/text.hpp"

namespace zarr {
namespace detail {

// The type of the numbers in float[3][4], or in a std::array of them.
template <class T>
struct Innermost {
  using type = T;
};
template <class T, std::size_t N>
struct Innermost<T[N]> : Innermost<T> {};
template <class T, std::size_t N>
struct Innermost<std::array<T, N>> : Innermost<T> {};

template <class Container>
using ItemOf = std::remove_pointer_t<decltype(std::data(std::declval<Container&>()))>;

template <class Container>
using NumberOf = typename Innermost<std::remove_const_t<ItemOf<Container>>>::type;

// As for std::span: a container that outlives the expression, or a view, whose items stay writable when
// it is const.
template <class Container>
inline constexpr bool is_writable = !std::is_const_v<
    ItemOf<std::conditional_t<std::is_lvalue_reference_v<Container>, Container, const Container>>>;

template <class T>
inline constexpr bool is_text =
    std::is_convertible_v<const T&, std::string_view> && !std::is_null_pointer_v<T>;

// What the library takes as text.
template <class T>
inline constexpr bool is_textual = is_text<T> || is_duration<T>;

// Distances are in elements.
struct Layout {
  Shape shape;
  Shape strides;
  std::int64_t offset = 0;

  Layout(const Indices& lengths, const Indices& distances, Index first)
      : shape(lengths.values()), strides(distances.values()), offset(first) {
    if (shape.size() != strides.size()) {
      refuse("the shape " + describe(shape) + " and the strides " + describe(strides) + " differ in rank");
    }
  }

  // One stride for each axis of `wanted`, from which the shape may differ in axes of length 1.
  Shape stride_bytes(const Shape& wanted, std::size_t element_bytes) const {
    Shape out(wanted.size());
    std::size_t own = 0;
    const auto skip_ones = [&] {
      while (own < shape.size() && shape[own] == 1) ++own;
    };
    bool suits = true;
    for (std::size_t axis = 0; suits && axis < wanted.size(); ++axis) {
      if (wanted[axis] == 1) continue;
      skip_ones();
      suits = own < shape.size() && shape[own] == wanted[axis];
      if (suits) out[axis] = to_bytes(strides[own++], element_bytes);
    }
    skip_ones();
    if (!suits || own != shape.size()) {
      refuse("the memory has the shape " + describe(shape) + ", but the selection has " + describe(wanted));
    }
    return out;
  }
};

template <class Pointer>
struct Memory {
  zarr_dtype type = ZARR_STORED;
  Pointer data = nullptr;
  std::size_t bytes = 0;
  const Layout* layout = nullptr;

  // For where the C API has no strides.
  const Memory& contiguous() const {
    if (layout) refuse("this call does not take strided memory");
    return *this;
  }
};

inline std::size_t bytes_of(Index count, std::size_t element_bytes) {
  if (count < 0) refuse("memory cannot hold " + std::to_string(count) + " elements");
  return static_cast<std::size_t>(to_bytes(count, element_bytes));
}

struct Access;

}  // namespace detail

// Memory to read into. It is a view, like a span, and its type is what the elements are converted to.
class Buffer {
 public:
  // Anything contiguous with data() and size(), such as a vector or a span, or a C array of any rank.
  template <class Container, class T = detail::NumberOf<Container>,
            std::enable_if_t<detail::is_number<T> && detail::is_writable<Container>, int> = 0>
  Buffer(Container&& items)
      : Buffer(dtype_of<T>, std::data(items), detail::bytes_of(std::size(items), sizeof(*std::data(items)))) {
  }

  template <class T, std::enable_if_t<detail::is_number<T>, int> = 0>
  Buffer(T* data, Index count) : Buffer(dtype_of<T>, data, detail::bytes_of(count, sizeof(T))) {}

  // For elements without a C++ type: DType::float16, or DType::stored for a struct.
  Buffer(DType dtype, void* data, std::size_t bytes) : dtype_(dtype), data_(data), bytes_(bytes) {}

  // The same memory as an array of `shape`, whose first element is `offset` elements in and whose
  // neighbours along each axis are `strides` elements apart: a field with halo cells, or a transposed one.
  // `shape` must be that of the selection, apart from axes of length 1.
  [[nodiscard]] Buffer strided(const Indices& shape, const Indices& strides, Index offset = 0) const {
    Buffer view = *this;
    view.layout_.emplace(shape, strides, offset);
    return view;
  }

 private:
  friend class Values;
  friend struct detail::Access;

  DType dtype_;
  void* data_;
  std::size_t bytes_;
  std::optional<detail::Layout> layout_;
};

// Numbers, strings or durations to write: one value, a list in braces, a container, or all that a Buffer
// takes. Contiguous numbers are viewed, and must outlive this object, unless their container is a temporary,
// which is kept. The rest is copied.
class Values {
 public:
  template <class T, std::enable_if_t<detail::is_number<T> || detail::is_textual<T>, int> = 0>
  Values(const T& value) : dtype_(dtype_for<T>()), is_single_(true) {
    add(value);
  }

  template <class T, std::enable_if_t<detail::is_number<T> || detail::is_textual<T>, int> = 0>
  Values(std::initializer_list<T> values) : dtype_(dtype_for<T>()) {
    for (const auto& value : values) add(value);
  }

  template <class Container, class T = detail::NumberOf<const Container>,
            std::enable_if_t<detail::is_number<T>, int> = 0>
  Values(const Container& items)
      : Values(dtype_of<T>, std::data(items), detail::bytes_of(std::size(items), sizeof(*std::data(items)))) {
  }

  template <class Container, class T = detail::NumberOf<const Container>,
            std::enable_if_t<detail::is_number<T> && std::is_class_v<Container> &&
                                 std::is_move_constructible_v<Container>,
                             int> = 0>
  Values(Container&& items) : Values(std::make_shared<Container>(std::forward<Container>(items))) {}

  template <class Container, class T = std::decay_t<decltype(*std::begin(std::declval<const Container&>()))>,
            std::enable_if_t<detail::is_textual<T> && !detail::is_text<Container>, long> = 0>
  Values(const Container& strings) : dtype_(DType::string) {
    for (const auto& string : strings) add(string);
  }

  Values(const std::vector<bool>& bits) : dtype_(DType::boolean), copy_(bits.begin(), bits.end()) {}

  template <class T, std::enable_if_t<detail::is_number<T>, int> = 0>
  Values(const T* data, Index count) : Values(dtype_of<T>, data, detail::bytes_of(count, sizeof(T))) {}

  Values(DType dtype, const void* data, std::size_t bytes)
      : dtype_(dtype), is_view_(true), view_(data), view_bytes_(bytes) {}

  Values(const Buffer& buffer) : Values(buffer.dtype_, buffer.data_, buffer.bytes_) {
    layout_ = buffer.layout_;
  }

  // As Buffer::strided(). A stride of 0 repeats a value.
  [[nodiscard]] Values strided(const Indices& shape, const Indices& strides, Index offset = 0) const {
    if (is_strings()) detail::refuse("strings cannot be strided");
    Values view = *this;
    view.layout_.emplace(shape, strides, offset);
    return view;
  }

 private:
  friend struct detail::Access;

  template <class Container>
  explicit Values(std::shared_ptr<Container> items) : Values(std::as_const(*items)) {
    kept_ = std::move(items);
  }

  template <class T>
  static constexpr DType dtype_for() {
    return dtype_of<std::conditional_t<detail::is_textual<T>, std::string, T>>;
  }

  template <class T>
  void add(const T& value) {
    if constexpr (detail::is_number<T>) {
      const auto* first = reinterpret_cast<const char*>(&value);
      copy_.insert(copy_.end(), first, first + sizeof(T));
    } else if constexpr (detail::is_duration<T>) {
      add(detail::duration_text(value));
    } else {
      if constexpr (std::is_pointer_v<T>) {
        if (value == nullptr) detail::refuse("a string is a null pointer");
      }
      const std::string_view text = value;
      copy_.insert(copy_.end(), text.begin(), text.end());
      if (offsets_.empty()) offsets_.push_back(0);
      offsets_.push_back(static_cast<std::int64_t>(copy_.size()));
    }
  }

  bool is_strings() const noexcept { return dtype_ == DType::string && !is_view_; }

  DType dtype_;
  bool is_single_ = false;
  bool is_view_ = false;
  const void* view_ = nullptr;
  std::size_t view_bytes_ = 0;
  std::shared_ptr<const void> kept_;  // what view_ lies in, if that was a temporary
  std::vector<char> copy_;
  std::vector<std::int64_t> offsets_;  // of the strings in copy_
  std::optional<detail::Layout> layout_;
};

namespace detail {

struct PackedStrings {
  std::size_t count;
  const std::int64_t* offsets;
  const char* data;
};

// The forms in which the C API takes a Buffer or Values. They are valid while that is.
struct Access {
  static bool is_strings(const Values& values) { return values.is_strings(); }
  static bool is_single(const Values& values) { return values.is_single_; }

  static Memory<void*> memory(const Buffer& buffer) {
    return {code(buffer.dtype_), buffer.data_, buffer.bytes_, buffer.layout_ ? &*buffer.layout_ : nullptr};
  }

  static Memory<const void*> memory(const Values& values) {
    const Layout* layout = values.layout_ ? &*values.layout_ : nullptr;
    if (values.is_view_) return {code(values.dtype_), values.view_, values.view_bytes_, layout};
    return {code(values.dtype_), values.copy_.empty() ? "" : values.copy_.data(), values.copy_.size(),
            layout};
  }

  // How many numbers there are, for where the C API takes a count.
  static std::size_t count(const Values& values) {
    const auto given = memory(values).contiguous();
    const std::size_t width = zarr_dtype_bytes(given.type);
    if (width == 0 || given.bytes % width != 0)
      refuse("this call takes numbers of a stated type, and their exact size");
    return given.bytes / width;
  }

  static PackedStrings packed(const Values& values) {
    static constexpr std::int64_t zero = 0;
    if (values.offsets_.empty()) return {0, &zero, ""};
    return {values.offsets_.size() - 1, values.offsets_.data(),
            static_cast<const char*>(memory(values).data)};
  }

  static std::vector<std::string> strings(const Values& values) {
    const auto all = packed(values);
    std::vector<std::string> out(all.count);
    for (std::size_t i = 0; i < all.count; ++i) {
      out[i].assign(all.data + all.offsets[i], all.data + all.offsets[i + 1]);
    }
    return out;
  }
};

// Calls a function whose last arguments are a count and that many C strings.
template <class Function, class... Arguments>
void pass_strings(const Values& values, Function function, Arguments... arguments) {
  const auto strings = Access::strings(values);
  check(function(arguments..., strings.size(), c_texts(strings).data()));
}

// Calls a function whose last arguments are a count, offsets and the strings' bytes.
template <class Function, class... Arguments>
void pass_packed(const Values& values, Function function, Arguments... arguments) {
  const auto strings = Access::packed(values);
  check(function(arguments..., strings.count, strings.offsets, strings.data));
}

// Calls a function whose last arguments are a type, a buffer and its size.
template <class Pointer, class Function, class... Arguments>
void pass_memory(const Memory<Pointer>& memory, Function function, Arguments... arguments) {
  check(function(arguments..., memory.type, memory.data, memory.bytes));
}

// Calls a function whose last arguments are a rank, a shape, strides and an offset, and then as above.
template <class Pointer, class Function, class... Arguments>
void pass_strided(const Memory<Pointer>& memory, Function function, Arguments... arguments) {
  const Layout& layout = *memory.layout;
  const std::size_t width = zarr_dtype_bytes(memory.type);
  if (width == 0) refuse("strided memory must hold numbers of a stated type here");
  const std::int32_t rank = rank_of(layout.shape);
  if (rank > ZARR_MAX_RANK) refuse("the shape " + describe(layout.shape) + " has too many axes");
  std::array<std::int64_t, ZARR_MAX_RANK> stride_bytes{};  // not a vector, since a sample must not allocate
  for (std::size_t axis = 0; axis < layout.strides.size(); ++axis)
    stride_bytes[axis] = to_bytes(layout.strides[axis], width);
  pass_memory(memory, function, arguments..., rank, layout.shape.data(), stride_bytes.data(),
              to_bytes(layout.offset, width));
}

}  // namespace detail
}  // namespace zarr

#endif
