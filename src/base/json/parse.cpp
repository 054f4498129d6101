// Parses JSON as Python's json module does. The parser is jansson, which no other file sees.
//
// jansson refuses NaN, Infinity, integers past 64 bits, NUL in keys and lone surrogates. It also forgets how
// a number was spelled, and reads reals in the host's locale. So all of these reach it hidden in strings,
// behind a mark: a number as the mark, 'n' and its text, and a code point as the mark and four hex digits.
#include <jansson.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>

#include "base/error.h"
#include "base/json/json.h"
#include "base/threads/fork_safety.h"
#include "base/unicode.h"

namespace zarr::core {
namespace {

// DEL needs no escape in JSON, and is rare. Where the text has one of its own, that is hidden too.
constexpr char hiding_mark = '\x7f';

bool is_json_space(char letter) {
  return letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t';
}

bool is_json_punctuation(char letter) {
  return letter == ',' || letter == ':' || letter == '[' || letter == ']' || letter == '{' || letter == '}';
}

std::string_view after_space(std::string_view text) {
  return text.substr(std::find_if_not(text.begin(), text.end(), is_json_space) - text.begin());
}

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
  return parse_number<uint32_t>(text.substr(2, 4), 16);
}

// Rewrites JSON for jansson, one token at a time. It leaves out white space, which jansson is slow to skip.
// Invariant: `hidden` stands for all of the text before `rest`, and jansson refuses it if Python would.
class TokenHider {
 public:
  explicit TokenHider(std::string_view text) : rest(after_space(text)) { hidden.reserve(text.size()); }

  // `rest` is not empty.
  void hide_token() {
    const char first = rest[0];
    if (first == '"') {
      hide_string();
    } else if (is_json_punctuation(first)) {
      if (first == '[' || first == '{') ++depth_;
      if (first == ']' || first == '}') --depth_;
      if (depth_ > Json::max_depth)
        throw Error(Kind::limit, "JSON is nested deeper than the limit of ", Json::max_depth);
      hidden += first;
      rest.remove_prefix(1);
    } else if (rest.starts_with("true") || rest.starts_with("false") || rest.starts_with("null")) {
      pass(first == 'f' ? 5 : 4);
      hidden += ' ';
    } else {
      hide_number();
    }
    rest = after_space(rest);
  }

  // Whether the next token begins the value of a member of the outermost object.
  bool is_at_member() const { return depth_ == 1 && hidden.ends_with(':'); }

  // Hides all of the list or object that begins here, and returns its text.
  std::string_view hide_nested() {
    const std::string_view before = rest;
    const int outer = depth_;
    std::string_view last = rest;
    do {
      last = rest;
      hide_token();
    } while (depth_ > outer && !rest.empty());
    return before.substr(0, before.size() - last.size() + 1);
  }

  void hide_as_null(size_t length) {
    hidden += "null ";
    rest = after_space(rest.substr(length));
  }

  std::string hidden;
  std::string_view rest;

 private:
  void pass(size_t length) {
    const std::string_view part = rest.substr(0, length);
    hidden += part;
    rest.remove_prefix(part.size());
  }

  void hide_number() {
    const size_t length = number_length(rest);
    // A number before a colon must not pass for a key.
    if (length == 0 || after_space(rest.substr(length)).starts_with(':')) {
      hidden += '?';  // jansson stops here, if not before
      rest = {};
      return;
    }
    hidden += {'"', hiding_mark, 'n'};
    pass(length);
    hidden += '"';
  }

  void hide_string() {
    const auto is_special = [](char letter) {
      return letter == '"' || letter == '\\' || letter == hiding_mark;
    };
    pass(std::find_if(rest.begin() + 1, rest.end(), is_special) - rest.begin());
    while (!rest.empty() && rest[0] != '"') {
      hide_escape();
      pass(std::find_if(rest.begin(), rest.end(), is_special) - rest.begin());
    }
    pass(1);
  }

  void hide_escape() {
    const auto unit = escaped_unit(rest);
    if (rest[0] == hiding_mark) {
      pass(1);
      hidden += "007f";
    } else if (!unit) {
      pass(2);
    } else if ((*unit & 0xfc00) == 0xd800 && (escaped_unit(rest.substr(6)).value_or(0) & 0xfc00) == 0xdc00) {
      pass(12);  // a pair of surrogates
    } else if (*unit == 0 || *unit == hiding_mark || is_surrogate(*unit)) {
      hidden += hiding_mark;
      rest.remove_prefix(2);
      pass(4);
    } else {
      pass(6);
    }
  }

  int depth_ = 0;
};

std::string reveal_string(std::string_view hidden) {
  std::string text;
  for (size_t at = 0; (at = hidden.find(hiding_mark)) != std::string_view::npos;) {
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
      for (void* at = json_object_iter(json); at != nullptr; at = json_object_iter_next(json, at))
        members.emplace_back(reveal_string(json_object_iter_key(at)), reveal(json_object_iter_value(at)));
      return members;
    }
    case JSON_ARRAY: {
      Json::List items(json_array_size(json));
      for (size_t i = 0; i < items.size(); ++i) items[i] = reveal(json_array_get(json, i));
      return items;
    }
    case JSON_STRING: {
      const std::string_view hidden(json_string_value(json), json_string_length(json));
      if (hidden.size() > 2 && hidden[0] == hiding_mark && hidden[1] == 'n')
        return Json::Number{std::string(hidden.substr(2))};
      return reveal_string(hidden);
    }
    case JSON_TRUE:
    case JSON_FALSE:
      return json_is_true(json);
    default:
      return {};
  }
}

// The text from the token at which jansson stopped, after it had read `position` hidden bytes.
std::string_view from_faulty_token(std::string_view text, size_t position) {
  for (TokenHider hider(text); !hider.rest.empty() && hider.hidden.size() < position; hider.hide_token())
    text = hider.rest;
  return text;
}

// jansson's own message would quote the hidden text.
std::string cause_of_fault(const json_error_t& error, std::string_view token) {
  constexpr std::pair<std::string_view, std::string_view> causes[] = {
      {"string or '}' expected", "expected a key in double quotes"},
      {"':' expected", "expected ':'"},
      {"'}' expected", "expected ',' or '}'"},
      {"']' expected", "expected ',' or ']'"},
      {"end of file expected", "expected the end"},
      {"invalid escape", "expected a valid escape in the string"},
      {"control character", "there is a control character in the string"},
      {"unexpected newline", "there is a control character in the string"}};
  if (json_error_code(&error) == json_error_premature_end_of_input) return "the text ends too early";
  const char* const ends = token.starts_with('"') ? ",:[]{}\r\n" : ",:[]{}\r\n\t ";
  const std::string_view word = token.substr(0, token.find_first_of(ends, 1));
  if (json_error_code(&error) == json_error_invalid_utf8 || !is_utf8(word))
    return "the text is not UTF-8; save it in that encoding";
  for (const auto& [theirs, ours] : causes) {
    if (std::string_view(error.text).starts_with(theirs)) return concat(ours, " near ", quote(word));
  }
  if (word.find_first_of("-0123456789") == 0 && number_length(word) == 0) return "a number is malformed";
  return concat("expected a value near ", quote(word));
}

[[noreturn]] void fail_to_parse(std::string_view text, const json_error_t& error) {
  const bool is_at_end = json_error_code(&error) == json_error_premature_end_of_input;
  const std::string_view token = is_at_end ? "" : from_faulty_token(text, error.position);
  const auto line = 1 + std::count(text.begin(), text.end() - token.size(), '\n');
  throw Error(Kind::corrupt, "not valid JSON: line ", line, ": ", cause_of_fault(error, token));
}

// Empty if jansson refuses it, and then `error` tells why.
std::optional<Json> load_hidden(const std::string& hidden, json_error_t& error) {
  const auto load = [&] {
    const auto release = [](json_t* json) { json_decref(json); };
    return std::unique_ptr<json_t, decltype(release)>(
        json_loadb(hidden.data(), hidden.size(), JSON_DECODE_ANY, &error), release);
  };
  errno = 0;
  const auto parsed = load();
  // Without memory, jansson drops letters or blames the text. But malloc may also set errno and then
  // succeed, so a result counts if a second try gives the same.
  if (errno == ENOMEM && (!parsed || json_equal(parsed.get(), load().get()) == 0)) throw std::bad_alloc();
  return parsed ? std::optional(reveal(parsed.get())) : std::nullopt;
}

// The arrays of a store mostly have the same codecs and chunk grid, whatever their attributes. So each thread
// remembers the last few lists and objects that it met as members, and its documents share their values.
class RecentMembers {
 public:
  // Empty for a fault, and for an object that repeats a key.
  std::optional<Json> parse_object(std::string_view text) {
    TokenHider hider(text);
    std::vector<std::pair<size_t, Json>> known;  // with their places among the members
    std::vector<std::pair<size_t, std::string_view>> fresh;
    size_t count = 0;
    while (!hider.rest.empty()) {
      count += hider.is_at_member() ? 1 : 0;
      if (!hider.is_at_member() || (hider.rest[0] != '{' && hider.rest[0] != '[')) {
        hider.hide_token();
      } else if (const Member* const member = find(hider.rest)) {
        known.emplace_back(count - 1, member->value);
        hider.hide_as_null(member->text.size());
      } else {
        fresh.emplace_back(count - 1, hider.hide_nested());
      }
    }
    json_error_t error;
    auto document = load_hidden(hider.hidden, error);
    if (!document || document->object().size() != count) return std::nullopt;
    for (auto& [place, value] : known) document->set(document->object()[place].first, std::move(value));
    for (const auto& [place, own_text] : fresh) {
      if (own_text.size() <= most_member_bytes)
        keep({std::string(own_text), document->object()[place].second});
    }
    return document;
  }

  static constexpr size_t most_document_bytes = 64 << 10;

 private:
  static constexpr size_t most_member_bytes = 2 << 10;

  struct Member {
    std::string text;
    Json value;
  };

  // A text that begins with a whole list or object can mean no other.
  const Member* find(std::string_view rest) {
    const auto found = std::find_if(members_.begin(), members_.end(), [&](const Member& member) {
      return !member.text.empty() && rest.starts_with(member.text);
    });
    if (found == members_.end()) return nullptr;
    std::rotate(members_.begin(), found, found + 1);
    return &members_.front();
  }

  void keep(Member member) {
    std::rotate(members_.begin(), members_.end() - 1, members_.end());
    members_.front() = std::move(member);
  }

  std::array<Member, 12> members_;  // the most recent first
};

}  // namespace

Json Json::parse(std::string_view text) {
  if (text.size() > max_bytes)
    throw Error(Kind::limit, "JSON of ", text.size(), " bytes is past the limit of 128 MiB");
  std::string plain = to_plain_utf8(text);
  while (plain.ends_with('\0') || plain.ends_with('\x1a')) plain.pop_back();  // C's and DOS's end marks
  if (plain.starts_with('{') && plain.size() <= RecentMembers::most_document_bytes) {
    if (auto document = per_thread<RecentMembers>().parse_object(plain)) return std::move(*document);
  }
  TokenHider hider(plain);
  if (hider.rest.empty()) throw Error(Kind::corrupt, "not valid JSON: it is empty");
  while (!hider.rest.empty()) hider.hide_token();
  json_error_t error;
  auto document = load_hidden(hider.hidden, error);
  if (!document) fail_to_parse(plain, error);
  return std::move(*document);
}

}  // namespace zarr::core
