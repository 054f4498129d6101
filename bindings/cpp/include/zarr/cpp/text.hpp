// Passing text to the C library, and taking over the text that it returns.
#ifndef ZARR_CPP_TEXT_HPP
#define ZARR_CPP_TEXT_HPP

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "zarr/cpp/handle.hpp"

namespace zarr::detail {

// C would silently end the text at a NUL.
inline std::string terminated(std::string_view text) {
  if (const auto end = text.find('\0'); end != std::string_view::npos) {
    refuse("a text holds a NUL character at position " + std::to_string(end));
  }
  return std::string(text);
}

// The pointers are valid while `texts` is.
inline std::vector<const char*> c_texts(const std::vector<std::string>& texts) {
  std::vector<const char*> pointers;
  pointers.reserve(texts.size());
  for (const auto& text : texts) {
    terminated(text);
    pointers.push_back(text.c_str());
  }
  return pointers;
}

template <class Function, class... Arguments>
std::string get_text(Function function, Arguments... arguments) {
  return make<char, zarr_free>(function, arguments...).get();
}

template <class Function, class... Arguments>
std::string get_bytes(Function function, Arguments... arguments) {
  void* data = nullptr;
  std::size_t bytes = 0;
  check(function(arguments..., &data, &bytes));
  const Owned<void, zarr_free> owned(data);
  return bytes == 0 ? std::string() : std::string(static_cast<const char*>(data), bytes);
}

template <class Function, class... Arguments>
std::vector<std::string> get_names(Function function, Arguments... arguments) {
  const auto names = make<zarr_names, zarr_names_free>(function, arguments...);
  std::vector<std::string> out(zarr_names_count(names.get()));
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = zarr_names_at(names.get(), i);
  return out;
}

template <class Function, class... Arguments>
std::vector<std::string> get_strings(Function function, Arguments... arguments) {
  const auto strings = make<zarr_strings, zarr_strings_free>(function, arguments...);
  const auto* offsets = zarr_strings_offsets(strings.get());
  const char* data = zarr_strings_data(strings.get());
  std::vector<std::string> out(zarr_strings_count(strings.get()));
  for (std::size_t i = 0; i < out.size(); ++i) out[i].assign(data + offsets[i], data + offsets[i + 1]);
  return out;
}

}  // namespace zarr::detail

#endif
