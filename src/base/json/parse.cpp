// Parses JSON as Python's json module does, and keeps the spelling of numbers.
#include <algorithm>
#include <unordered_map>

#include "base/error.h"
#include "base/json/json.h"
#include "base/unicode.h"

namespace zarr::core {
namespace {

// The length of the JSON or Python number at the front of `text`; 0 if there is none.
size_t number_length(std::string_view text) {
  for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
    if (text.starts_with(word)) return word.size();
  }
  size_t end = 0;
  const auto skip = [&](std::string_view letters) {
    const bool found = end < text.size() && letters.find(text[end]) != std::string_view::npos;
    end += found ? 1 : 0;
    return found;
  };
  const auto skip_digits = [&] {
    const size_t begin = end;
    while (end < text.size() && text[end] >= '0' && text[end] <= '9') ++end;
    return end > begin;
  };
  skip("-");
  if (!skip("0") && !skip_digits()) return 0;
  if (skip(".") && !skip_digits()) return 0;
  if (skip("eE")) {
    skip("+-");
    if (!skip_digits()) return 0;
  }
  return end;
}

// The UTF-16 unit of a \u escape at the front of `text`.
std::optional<uint32_t> escaped_unit(std::string_view text) {
  if (text.size() < 6 || !text.starts_with("\\u")) return std::nullopt;
  const std::string_view digits = text.substr(2, 4);
  if (digits.find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos) return std::nullopt;
  return parse_number<uint32_t>(digits, 16);
}

// A key that is repeated keeps its first place, and takes its last value.
void merge_repeated_keys(Json::Object& members) {
  constexpr size_t few = 16;
  std::unordered_map<std::string_view, size_t> places;  // views of the members before `kept`
  size_t kept = 0;
  for (auto& member : members) {
    size_t place = 0;
    if (members.size() <= few) {
      while (place < kept && members[place].first != member.first) ++place;
    } else {
      const auto found = places.find(member.first);
      place = found != places.end() ? found->second : kept;
    }
    if (place < kept) {
      members[place].second = std::move(member.second);
      continue;
    }
    if (&member != &members[kept]) members[kept] = std::move(member);
    if (members.size() > few) places.emplace(members[kept].first, kept);
    ++kept;
  }
  members.resize(kept);
}

class JsonParser {
 public:
  explicit JsonParser(std::string_view text) : all_(text), rest_(text) {}

  Json document() {
    Json result = value(0);
    skip_space();
    if (!rest_.empty()) expected("the end");
    return result;
  }

 private:
  Json value(int depth) {
    if (take('"')) return string();
    if (take('[')) return list(deeper(depth));
    if (take('{')) return object(deeper(depth));
    if (take_word("true")) return true;
    if (take_word("false")) return false;
    if (take_word("null")) return {};
    const std::string_view number = rest_.substr(0, number_length(rest_));
    if (!number.empty() && take_word(number)) return Json::Number{std::string(number)};
    if (rest_.substr(0, 1).find_first_of("-0123456789") == 0) fail("a number is malformed");
    expected("a value");
  }

  static int deeper(int depth) {
    if (depth == Json::max_depth)
      throw Error(Kind::limit, "JSON is nested deeper than the limit of ", Json::max_depth);
    return depth + 1;
  }

  Json::List list(int depth) {
    Json::List items;
    if (take(']')) return items;
    do {
      items.push_back(value(depth));
    } while (take(','));
    if (!take(']')) expected("',' or ']'");
    return items;
  }

  Json::Object object(int depth) {
    Json::Object members;
    if (take('}')) return members;
    do {
      if (!take('"')) expected("a key in double quotes");
      std::string key = string();
      if (!take(':')) expected("':'");
      members.emplace_back(std::move(key), value(depth));
    } while (take(','));
    if (!take('}')) expected("',' or '}'");
    merge_repeated_keys(members);
    return members;
  }

  // After the opening quote.
  std::string string() {
    const auto is_special = [](char letter) {
      return letter == '"' || letter == '\\' || static_cast<uint8_t>(letter) < ' ';
    };
    std::string text;
    for (;;) {
      const std::string_view run =
          rest_.substr(0, std::find_if(rest_.begin(), rest_.end(), is_special) - rest_.begin());
      if (!is_utf8(run)) fail_encoding();
      text += run;
      rest_.remove_prefix(run.size());
      if (take_word("\"")) return text;
      if (rest_.size() < 2) fail_end();
      if (rest_[0] != '\\') fail("a string holds the control character ", quote(rest_.substr(0, 1)));
      append_utf8(text, escaped());
    }
  }

  char32_t escaped() {
    constexpr std::string_view letters = "\"\\/bfnrt", meanings = "\"\\/\b\f\n\r\t";
    if (const size_t at = letters.find(rest_[1]); at != std::string_view::npos) {
      rest_.remove_prefix(2);
      return static_cast<char32_t>(meanings[at]);
    }
    const auto unit = escaped_unit(rest_);
    if (!unit) expected("a valid escape");
    rest_.remove_prefix(6);
    const uint32_t next = escaped_unit(rest_).value_or(0);
    if ((*unit & 0xfc00) != 0xd800 || (next & 0xfc00) != 0xdc00) return *unit;
    rest_.remove_prefix(6);
    return 0x10000 + ((*unit & 0x3ff) << 10 | (next & 0x3ff));
  }

  static bool is_space(char letter) {
    return letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t';
  }

  void skip_space() {
    rest_.remove_prefix(std::find_if_not(rest_.begin(), rest_.end(), is_space) - rest_.begin());
  }

  bool take(char sign) {
    skip_space();
    return take_word({&sign, 1});
  }

  bool take_word(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  [[noreturn]] void expected(std::string_view what) const {
    if (rest_.empty()) fail_end();
    constexpr size_t most_letters = 20;
    std::string_view after = rest_;
    for (size_t letters = 0; letters < most_letters && !after.empty(); ++letters) {
      if (letters > 0 && (is_space(after[0]) || after.substr(0, 1).find_first_of(",:[]{}") == 0)) break;
      if (!take_code_point(after)) fail_encoding();
    }
    fail("expected ", what, " near ", quote(rest_.substr(0, rest_.size() - after.size())));
  }

  [[noreturn]] void fail_end() const { fail("the text ends too early"); }
  [[noreturn]] void fail_encoding() const { fail("the text is not UTF-8; save it in that encoding"); }

  template <class... Parts>
  [[noreturn]] void fail(const Parts&... cause) const {
    const auto line = 1 + std::count(all_.begin(), all_.end() - rest_.size(), '\n');
    throw Error(Kind::corrupt, "not valid JSON: line ", line, ": ", cause...);
  }

  const std::string_view all_;
  std::string_view rest_;
};

}  // namespace

Json Json::parse(std::string_view text) {
  if (text.size() > max_bytes)
    throw Error(Kind::limit, "JSON of ", text.size(), " bytes is past the limit of 128 MiB");
  std::string plain = to_plain_utf8(text);
  while (plain.ends_with('\0') || plain.ends_with('\x1a')) plain.pop_back();  // C's and DOS's end marks
  if (trim(plain).empty()) throw Error(Kind::corrupt, "not valid JSON: it is empty");
  return JsonParser(plain).document();
}

}  // namespace zarr::core
