// The attributes of an array, a group, or what a schema declares.
#ifndef ZARR_CPP_ATTRIBUTES_HPP
#define ZARR_CPP_ATTRIBUTES_HPP

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "zarr/cpp/block.hpp"
#include "zarr/cpp/memory.hpp"
#include "zarr/cpp/text.hpp"

namespace zarr {

class Attributes;

namespace detail {

template <class T>
inline constexpr bool is_vector = false;
template <class T>
inline constexpr bool is_vector<std::vector<T>> = true;

inline Attributes attributes(std::function<zarr_attrs*()> borrow);

}  // namespace detail

// A view, which keeps its owner open unless that is closed explicitly. Each change is stored at once.
class Attributes {
 public:
  struct Description {
    DType dtype;        // string, boolean, int64, uint64 or float64; `stored` if only JSON can hold the value
    std::size_t count;  // the length of a list, and otherwise 1
  };

  // In their stored order.
  std::vector<std::string> keys() const { return detail::get_names(zarr_attrs_keys, c_handle()); }

  bool contains(std::string_view key) const {
    const auto all = keys();
    return std::find(all.begin(), all.end(), key) != all.end();
  }

  Description describe(std::string_view key) const {
    zarr_dtype type = ZARR_STORED;
    std::size_t count = 0;
    check(zarr_attrs_describe(c_handle(), detail::terminated(key).c_str(), &type, &count));
    return {static_cast<DType>(type), count};
  }

  // T is a bool, an integer, a real, a std::string, or a std::vector of one of those.
  template <class T>
  T get(std::string_view key) const {
    const std::string name = detail::terminated(key);
    if constexpr (detail::is_string<T>) {
      return detail::get_text(zarr_attrs_get_string, c_handle(), name.c_str());
    } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
      return detail::get_names(zarr_attrs_get_strings, c_handle(), name.c_str());
    } else if constexpr (detail::is_vector<T>) {
      const std::size_t count = describe(key).count;
      return detail::read_vector<typename T::value_type>(
          {static_cast<std::int64_t>(count)}, [&](const Buffer& out) {
            const auto memory = detail::Access::memory(out);
            check(zarr_attrs_get_numbers(c_handle(), name.c_str(), count, memory.type, memory.data));
          });
    } else {
      return detail::get<T>(zarr_attrs_get_number, c_handle(), name.c_str(), detail::code(dtype_of<T>));
    }
  }

  // Sets a bool, a number, a string, or a list of one of those.
  Attributes& set(std::string_view key, const Values& value) {
    using detail::Access;
    const std::string name = detail::terminated(key);
    const auto memory = Access::memory(value);
    if (Access::is_strings(value) && Access::is_single(value)) {
      check(zarr_attrs_set_string(c_handle(), name.c_str(),
                                  detail::terminated(Access::strings(value).at(0)).c_str()));
    } else if (Access::is_strings(value)) {
      detail::pass_strings(value, zarr_attrs_set_strings, c_handle(), name.c_str());
    } else if (const std::size_t count = Access::count(value); Access::is_single(value) && count == 1) {
      check(zarr_attrs_set_number(c_handle(), name.c_str(), memory.type, memory.data));
    } else {
      check(zarr_attrs_set_numbers(c_handle(), name.c_str(), count, memory.type, memory.data));
    }
    return *this;
  }

  // An absent key is no error.
  void erase(std::string_view key) { check(zarr_attrs_erase(c_handle(), detail::terminated(key).c_str())); }

  // One value of any kind, as JSON.
  std::string get_json(std::string_view key) const {
    return detail::get_text(zarr_attrs_get_json, c_handle(), detail::terminated(key).c_str());
  }
  Attributes& set_json(std::string_view key, std::string_view json) {
    check(zarr_attrs_set_json(c_handle(), detail::terminated(key).c_str(), detail::terminated(json).c_str()));
    return *this;
  }

  // All attributes as one JSON object. Replacing and merging each take one write.
  std::string to_json() const { return detail::get_text(zarr_attrs_get_json, c_handle(), nullptr); }
  void replace_json(std::string_view json) {
    check(zarr_attrs_set_json(c_handle(), nullptr, detail::terminated(json).c_str()));
  }
  void merge_json(std::string_view json) {
    check(zarr_attrs_merge_json(c_handle(), detail::terminated(json).c_str()));
  }

  // For calling the C API. It is valid until the owner is closed.
  zarr_attrs* c_handle() const {
    if (!borrow_) detail::refuse("these attributes were moved from");
    return borrow_();
  }

 private:
  friend Attributes detail::attributes(std::function<zarr_attrs*()> borrow);
  explicit Attributes(std::function<zarr_attrs*()> borrow) : borrow_(std::move(borrow)) {}

  std::function<zarr_attrs*()> borrow_;
};

namespace detail {

inline Attributes attributes(std::function<zarr_attrs*()> borrow) { return Attributes(std::move(borrow)); }

template <class T, auto Close>
Attributes attributes(const Shared<T, Close>& owner, zarr_attrs* (*borrow)(T*)) {
  owner.get();  // a closed owner fails here, where the mistake is
  return attributes([owner, borrow] { return borrow(owner.get()); });
}

}  // namespace detail
}  // namespace zarr

#endif
