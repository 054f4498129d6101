// Puts numbers, columns and advice into words.
#include "cli/wording.h"

#include "base/secrets.h"
#include "cli/escape.h"

namespace zarrctl {

std::string fixed_text(double value, int decimals) {
  return chars_of(value, std::chars_format::fixed, decimals);
}

std::string significant_text(double value, int digits) {
  return chars_of(value, std::chars_format::general, digits);
}

std::string columns(const std::vector<Words>& rows, std::string_view indent) {
  std::vector<size_t> widths;
  for (const Words& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], count_characters(row[i]));
  }
  std::string text;
  for (const Words& row : rows) {
    text += indent;
    for (size_t i = 0; i < row.size(); ++i) {
      text += row[i];
      if (i + 1 < row.size()) text.append(widths[i] - count_characters(row[i]) + 2, ' ');
    }
    text += '\n';
  }
  return text;
}

std::string quote_argument(std::string_view word) {
  const size_t scheme = word.find("://");
  return scheme == std::string_view::npos ? quote(word) : quote(concat(word.substr(0, scheme), "://..."));
}

std::string unknown_word(std::string_view noun, std::string_view word, const Words& choices) {
  const std::string nearest = did_you_mean(word, choices);
  return concat("unknown ", noun, ' ', quote_if_harmless(word),
                nearest.empty() ? "; choose from " + join(choices, ", ") : nearest);
}

std::string unknown_name(std::string_view noun, std::string_view name, const Words& choices) {
  const std::string nearest = did_you_mean(name, choices);
  return concat("unknown ", noun, ' ', quote_argument(name),
                nearest.empty() ? "; choose from " + join(choices, ", ") : nearest);
}

}  // namespace zarrctl
