// Building and parsing text, whatever the host's locale.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace zarr::core {

inline void append_to(std::string& text, std::string_view more) { text += more; }
inline void append_to(std::string& text, char more) { text += more; }

template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
void append_to(std::string& text, Number number) {
  char digits[32];
  text.append(digits, std::to_chars(digits, digits + sizeof digits, number).ptr);
}

// As "(3, 4)".
void append_to(std::string& text, std::span<const int64_t> numbers);

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  (append_to(text, parts), ...);
  return text;
}

// What std::to_chars() writes, given a format and perhaps a precision.
template <class Real, class... Format>
std::string chars_of(Real value, Format... format) {
  char text[400];  // The largest double has 309 digits.
  return {text, std::to_chars(text, text + sizeof text, value, format...).ptr};
}

// Empty unless all of `text` is a number that fits.
template <class Number>
std::optional<Number> parse_number(std::string_view text, int base = 10) {
  Number number{};
  const char* end = text.data() + text.size();
  std::from_chars_result result{};
  if constexpr (std::is_integral_v<Number>) {
    result = std::from_chars(text.data(), end, number, base);
  } else {
    result = std::from_chars(text.data(), end, number);
  }
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return number;
}

// Keeps empty parts, so "" gives one.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(std::span<const std::string> parts, std::string_view separator);
std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

// In double quotes, cut short if long, and with control characters escaped.
std::string quote(std::string_view text);
std::string escape_controls(std::string_view text);

// A hint looks at no more names than this, so that a miss costs no more in a large group than in a small one.
constexpr size_t most_names_for_hint = 500;

// Null if none is near.
const std::string* nearest_name(std::string_view given, std::span<const std::string> known);

// The end of a message about the unknown name `given`: the nearest known name, if one is near.
std::string did_you_mean(std::string_view given, std::span<const std::string> known);
// As did_you_mean(), but lists all known names if none is near.
std::string suggest(std::string_view given, std::span<const std::string> known);

}  // namespace zarr::core
