// Puts lists, sizes, columns and advice into words.
#include "cli/wording.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "cli/escape.h"
#include "cli/unicode.h"

namespace zarrctl {
namespace {

// Insertions, deletions, replacements and swaps of neighbours each count as one.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<size_t>> cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      size_t& best = cost[i][j];
      best = i + j;
      if (i == 0 || j == 0) continue;
      best = std::min(
          {cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        best = std::min(best, cost[i - 2][j - 2] + 1);
    }
  }
  return cost[a.size()][b.size()];
}

}  // namespace

std::string join(const Words& words, std::string_view separator) {
  std::string text;
  for (const std::string& word : words) {
    if (&word != words.data()) text += separator;
    text += word;
  }
  return text;
}

std::string join(const std::vector<int64_t>& numbers, std::string_view separator) {
  Words words;
  for (const int64_t number : numbers) words.push_back(std::to_string(number));
  return join(words, separator);
}

std::string fixed_text(double value, int decimals) {
  std::array<char, 400> text{};
  const auto end = std::to_chars(text.data(), &text.back(), value, std::chars_format::fixed, decimals);
  return {text.data(), end.ptr};
}

std::string size_text(double bytes) {
  constexpr std::array units = {" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"};
  size_t unit = 0;
  for (; bytes >= 1023.95 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fixed_text(bytes, unit == 0 ? 0 : 1) + units[unit];
}

std::string columns(const std::vector<Words>& rows, std::string_view indent) {
  std::vector<size_t> widths;
  for (const Words& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], count_code_points(row[i]));
  }
  std::string text;
  for (const Words& row : rows) {
    text += indent;
    for (size_t i = 0; i < row.size(); ++i) {
      text += row[i];
      if (i + 1 < row.size()) text.append(widths[i] - count_code_points(row[i]) + 2, ' ');
    }
    text += '\n';
  }
  return text;
}

std::string unknown_name(std::string_view noun, std::string_view name, const Words& choices) {
  std::string advice = "choose from " + join(choices);
  size_t nearest = name.size() < 5 ? 2 : 3;
  for (const std::string& choice : choices) {
    const size_t distance = name.size() > 3 && choice.starts_with(name) ? 1 : edit_distance(name, choice);
    if (distance >= nearest) continue;
    nearest = distance;
    advice = "did you mean " + quote(choice) + '?';
  }
  return "unknown " + std::string(noun) + ' ' + quote_argument(name) + "; " + advice;
}

}  // namespace zarrctl
