// Parses JSON with jansson, which nothing else sees.
//
// jansson rejects NaN, integers past int64, NUL in keys and lone surrogates, and parses numbers in the
// host's locale. So those tokens, and all numbers, reach it hidden in strings, behind U+0001:
// a number as U+0001 'n' and its text, a code point as U+0001 and its four hex digits.
#include <jansson.h>

#include <algorithm>
#include <cerrno>
#include <memory>

#include "base/error.h"
#include "base/json.h"
#include "base/unicode.h"

namespace zarr::core {
namespace {

constexpr std::string_view mark = "\\u0001";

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

std::optional<uint32_t> escaped_unit(std::string_view text) {
  if (text.size() < 6 || !text.starts_with("\\u")) return std::nullopt;
  return parse_number<uint32_t>(text.substr(2, 4), 16);
}

// Moves the string at the front of `text` to `hidden`.
void hide_in_string(std::string_view& text, std::string& hidden) {
  size_t length = 1;
  while (length > 0) {
    hidden += text.substr(0, length);
    text.remove_prefix(length);
    if (const auto unit = escaped_unit(text)) {
      const bool paired =
          (*unit & 0xfc00) == 0xd800 && (escaped_unit(text.substr(6)).value_or(0) & 0xfc00) == 0xdc00;
      length = paired ? 12 : 6;
      if (!paired && (*unit <= 1 || is_surrogate(*unit))) {
        hidden += mark;
        text.remove_prefix(2);
        length = 4;
      }
    } else {
      const auto is_special = [](char letter) { return letter == '"' || letter == '\\'; };
      length = text.starts_with('\\') ? std::min<size_t>(2, text.size())
                                      : std::find_if(text.begin(), text.end(), is_special) - text.begin();
    }
  }
  hidden += text.substr(0, 1);
  text.remove_prefix(text.empty() ? 0 : 1);
}

std::string hide_tokens(std::string_view text) {
  std::string hidden;
  hidden.reserve(text.size() + text.size() / 4);
  int depth = 0;
  while (!text.empty()) {
    const char first = text[0];
    const bool may_be_number = first == '-' || first == 'N' || first == 'I' || (first >= '0' && first <= '9');
    if (first == '"') {
      hide_in_string(text, hidden);
    } else if (const size_t length = may_be_number ? number_length(text) : 0; length > 0) {
      hidden.append(1, '"').append(mark).append(1, 'n').append(text.substr(0, length)) += '"';
      text.remove_prefix(length);
    } else if (first == ' ') {  // jansson is slow to skip indentation
      hidden += first;
      text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    } else {
      depth += first == '[' || first == '{' ? 1 : first == ']' || first == '}' ? -1 : 0;
      if (depth > Json::max_depth)
        throw Error(Kind::limit, "JSON is nested deeper than the limit of ", Json::max_depth);
      // A malformed number goes on as a word, so that jansson never parses one.
      if (may_be_number && first != 'N' && first != 'I') hidden += "number";
      hidden += first;
      text.remove_prefix(1);
    }
  }
  return hidden;
}

Json reveal_string(std::string_view hidden) {
  if (hidden.starts_with("\1n")) return Json::Number{std::string(hidden.substr(2))};
  std::string text;
  for (size_t at = hidden.find('\1'); at != std::string_view::npos; at = hidden.find('\1')) {
    text += hidden.substr(0, at);
    append_utf8(text, parse_number<uint32_t>(hidden.substr(at + 1, 4), 16).value_or(0));
    hidden.remove_prefix(std::min(at + 5, hidden.size()));
  }
  text += hidden;
  return text;
}

Json reveal(json_t* json) {
  switch (json_typeof(json)) {
    case JSON_OBJECT: {
      Json::Object members;
      members.reserve(json_object_size(json));
      for (void* at = json_object_iter(json); at != nullptr; at = json_object_iter_next(json, at)) {
        const Json key = reveal_string(json_object_iter_key(at));
        if (!key.is_string())
          throw Error(Kind::corrupt, "not valid JSON: the key ", key.brief(), " has no quotes");
        members.emplace_back(key.string(), reveal(json_object_iter_value(at)));
      }
      return members;
    }
    case JSON_ARRAY: {
      Json::List items;
      items.reserve(json_array_size(json));
      for (size_t i = 0; i < json_array_size(json); ++i) items.push_back(reveal(json_array_get(json, i)));
      return items;
    }
    case JSON_STRING:
      return reveal_string({json_string_value(json), json_string_length(json)});
    case JSON_TRUE:
    case JSON_FALSE:
      return json_is_true(json);
    default:
      return {};
  }
}

std::string explain(const json_error_t& error) {
  if (json_error_code(&error) == json_error_invalid_utf8)
    return "the text is not UTF-8; save it in that encoding";
  if (json_error_code(&error) == json_error_premature_end_of_input) return "the text ends too early";
  std::string cause = error.text;
  if (cause.find("near 'number") != std::string::npos) return "a number is malformed";
  if (const size_t at = cause.find(concat('"', mark, 'n')); at != std::string::npos) {
    cause = concat(cause.substr(0, at), split(std::string_view(cause).substr(at + mark.size() + 2), '"')[0],
                   '\'');
  }
  return escape_controls(cause);
}

}  // namespace

Json Json::parse(std::string_view text) {
  if (text.size() > max_bytes)
    throw Error(Kind::limit, "JSON of ", text.size(), " bytes is past the limit of 128 MiB");
  std::string plain = to_plain_utf8(text);
  while (plain.ends_with('\0') || plain.ends_with('\x1a')) plain.pop_back();  // C's and DOS's end marks
  if (trim(plain).empty()) throw Error(Kind::corrupt, "not valid JSON: it is empty");
  const std::string hidden = hide_tokens(plain);
  json_error_t error{};
  const auto release = [](json_t* json) { json_decref(json); };
  const auto load = [&] {
    errno = 0;
    return std::unique_ptr<json_t, decltype(release)>(
        json_loadb(hidden.data(), hidden.size(), JSON_DECODE_ANY, &error), release);
  };
  const auto parsed = load();
  // Out of memory, jansson drops letters or blames the text. But malloc may also set errno and succeed.
  if (errno == ENOMEM && (!parsed || json_equal(parsed.get(), load().get()) == 0)) throw std::bad_alloc();
  if (parsed) return reveal(parsed.get());
  if (json_error_code(&error) == json_error_out_of_memory || error.text[0] == '\0') throw std::bad_alloc();
  throw Error(Kind::corrupt, "not valid JSON: line ", error.line, ": ", explain(error));
}

}  // namespace zarr::core
