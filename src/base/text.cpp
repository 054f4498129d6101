#include "base/text.h"

#include <algorithm>
#include <numeric>

#include "base/hex.h"

namespace zarr::core {
namespace {

// Insertions, deletions, replacements and swaps of neighbours each count as one.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1), last(row), before_last(row);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 0; i < a.size(); ++i) {
    before_last.swap(last);
    last.swap(row);
    row[0] = i + 1;
    for (size_t j = 0; j < b.size(); ++j) {
      row[j + 1] = std::min({last[j] + (a[i] == b[j] ? 0 : 1), last[j + 1] + 1, row[j] + 1});
      if (i > 0 && j > 0 && a[i] == b[j - 1] && a[i - 1] == b[j])
        row[j + 1] = std::min(row[j + 1], before_last[j - 1] + 1);
    }
  }
  return row.back();
}

}  // namespace

void append_to(std::string& text, std::span<const int64_t> numbers) {
  text += '(';
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (i > 0) text += ", ";
    append_to(text, numbers[i]);
  }
  text += ')';
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string text;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) text += separator;
    text += parts[i];
  }
  return text;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::string escape_controls(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (code < 0x20 || code == 0x7f) {
      escaped += concat("\\x", to_hex({&letter, 1}));
    } else {
      escaped += letter;
    }
  }
  return escaped;
}

std::string quote(std::string_view text) {
  size_t end = std::min<size_t>(text.size(), 200);
  while (end > 0 && end < text.size() && (text[end] & 0xc0) == 0x80) --end;  // not inside a letter
  return concat('"', escape_controls(text.substr(0, end)), end < text.size() ? "..." : "", '"');
}

const std::string* nearest_name(std::string_view given, std::span<const std::string> known) {
  const std::string lower = lower_case(given.substr(0, 100));
  const auto distance = [&](const std::string& name) {
    const bool abbreviates = lower.size() >= 3 && name.find(lower) != std::string::npos;
    return abbreviates ? 1 : edit_distance(lower, lower_case(name.substr(0, 200)));
  };
  const std::string* nearest = nullptr;
  size_t least = std::max<size_t>(1, lower.size() / 2) + 1;
  for (const std::string& name : known) {
    if (const size_t found = distance(name); found < least) {
      least = found;
      nearest = &name;
    }
  }
  return nearest;
}

std::string did_you_mean(std::string_view given, std::span<const std::string> known) {
  const std::string* const nearest = nearest_name(given, known);
  return nearest != nullptr ? concat("; did you mean ", quote(*nearest), "?") : "";
}

std::string suggest(std::string_view given, std::span<const std::string> known) {
  if (known.empty()) return "; it takes none";
  const std::string nearest = did_you_mean(given, known);
  return nearest.empty() ? concat("; the choices are ", join(known, ", ")) : nearest;
}

}  // namespace zarr::core
