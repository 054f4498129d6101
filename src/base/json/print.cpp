// Prints JSON. Unless a style has its own strings, the text is ASCII, so it reads the same in any encoding
// that a tool assumes.
#include <algorithm>

#include "base/error.h"
#include "base/hex.h"
#include "base/json/json.h"
#include "base/unicode.h"

namespace zarr::core {
namespace {

class Printer {
 public:
  explicit Printer(const Json::Style& style) : style_(style) {}

  std::string print(const Json& json) && {
    value(json, 0);
    return std::move(text_);
  }

 private:
  void value(const Json& json, int depth) {
    if (json.is_null()) {
      text_ += "null";
    } else if (json.is_bool()) {
      text_ += json.boolean() ? "true" : "false";
    } else if (json.is_number()) {
      text_ += json.number_text();
    } else if (json.is_string()) {
      string(json.string());
    } else if (json.is_list()) {
      sequence(json.list(), "[]", depth, [&](const Json& item) { value(item, depth + 1); });
    } else {
      sequence(json.object(), "{}", depth, [&](const auto& member) {
        string(member.first);
        text_ += style_.is_spaced ? ": " : ":";
        value(member.second, depth + 1);
      });
    }
  }

  template <class Items, class PrintItem>
  void sequence(const Items& items, const char* brackets, int depth, const PrintItem& print_item) {
    // What we could not read back must not be written.
    if (depth >= style_.most_levels)
      throw Error(Kind::limit, "JSON would be nested deeper than the limit of ", style_.most_levels);
    const bool has_lines = depth < style_.levels_with_lines;
    text_ += brackets[0];
    for (const auto& item : items) {
      if (&item != items.data()) text_ += style_.is_spaced && !has_lines ? ", " : ",";
      if (has_lines) new_line(depth + 1);
      print_item(item);
    }
    if (has_lines && !items.empty()) new_line(depth);
    text_ += brackets[1];
  }

  void new_line(int depth) {
    text_ += '\n';
    text_.append(2 * static_cast<size_t>(depth), ' ');
  }

  void string(std::string_view rest) {
    if (style_.print_string != nullptr) return append_to(text_, style_.print_string(rest));
    text_ += '"';
    const auto is_plain = [](char letter) {
      return letter >= ' ' && letter < 0x7f && letter != '"' && letter != '\\';
    };
    while (!rest.empty()) {
      const size_t plain = std::find_if_not(rest.begin(), rest.end(), is_plain) - rest.begin();
      text_ += rest.substr(0, plain);
      rest.remove_prefix(plain);
      if (rest.empty()) break;
      const auto code = take_code_point(rest);
      if (!code)
        throw Error(Kind::invalid_argument, "text must be UTF-8, but the byte ",
                    +static_cast<uint8_t>(rest[0]), " is not");
      code_point(*code);
    }
    text_ += '"';
  }

  void code_point(char32_t code) {
    constexpr std::string_view special = "\"\\\n\r\t";
    if (code >= 0x10000) {
      code_point(0xd800 + ((code - 0x10000) >> 10));
      code_point(0xdc00 + (code & 0x3ff));
    } else if (const size_t at = special.find(static_cast<char>(code));
               code < 0x80 && at != std::string_view::npos) {
      text_ += '\\';
      text_ += "\"\\nrt"[at];
    } else {
      text_ += concat("\\u", to_hex(code, 4));
    }
  }

  Json::Style style_;
  std::string text_;
};

}  // namespace

std::string Json::print(const Style& style) const { return Printer(style).print(*this); }

std::string Json::brief() const {
  const std::string text = compact();
  return text.size() <= 80 ? text : text.substr(0, 77) + "...";
}

}  // namespace zarr::core
