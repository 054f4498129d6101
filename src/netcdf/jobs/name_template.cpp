#include "netcdf/jobs/name_template.h"

#include <filesystem>
#include <set>

namespace zarr::core::netcdf {
namespace {

// Replaces each word in braces by what `value` gives for it, in lower case.
std::string fill_fields(std::string_view text, FunctionRef<std::string(const std::string&)> value) {
  std::string filled;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t end = text[at] == '{' ? text.find('}', at) : std::string_view::npos;
    const std::string word =
        end == std::string_view::npos ? "" : lower_case(text.substr(at + 1, end - at - 1));
    if (word.empty() || word.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") != std::string::npos) {
      filled += text[at];
    } else {
      filled += value(word);
      at = end;
    }
  }
  return filled;
}

std::string safe_word(std::string word) {
  size_t length = std::min<size_t>(word.size(), 100);
  while (length > 0 && length < word.size() && (word[length] & 0xc0) == 0x80) --length;
  word.resize(length);
  for (size_t at = 0; at < word.size(); ++at) {
    const char c = word[at];
    const bool is_letter = (c & 0x80) != 0 || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    if (!is_letter && (c < '0' || c > '9') && (at == 0 || (c != '-' && c != '.'))) word[at] = '_';
  }
  return word.empty() ? "array" : word;
}

}  // namespace

NameTemplate::NameTemplate(const std::string& path, FileSplit asked) {
  size_t begin = 0;
  std::error_code ignored;
  for (size_t slash = path.find('/'); slash != std::string::npos; slash = path.find('/', begin)) {
    if (!std::filesystem::is_directory(path.substr(0, slash + 1), ignored)) break;
    begin = slash + 1;
  }
  folder_ = path.substr(0, begin);
  rest_ = path.substr(begin);
  fill_fields(rest_, [&](const std::string& word) {
    if (word != "variable" && word != "year")
      throw Error(Kind::invalid_argument, path, ": there is no field {", word, "}; use {variable} or {year}");
    (word == "year" ? split_.by_year : split_.by_variable) = true;
    return word;
  });
  if (asked.by_variable && !std::exchange(split_.by_variable, true))
    rest_.insert(rest_.rfind('.'), "_{variable}");
  if (asked.by_year && !std::exchange(split_.by_year, true)) rest_.insert(rest_.rfind('.'), "_{year}");
}

std::string NameTemplate::path_for(std::string_view variable, std::optional<int32_t> year) const {
  std::string year_text = "fx";
  if (year) {
    const std::string digits = concat(std::abs(*year));
    year_text =
        concat(*year < 0 ? "-" : "", std::string(4 - std::min<size_t>(digits.size(), 4), '0'), digits);
  }
  return folder_ + fill_fields(rest_, [&](const std::string& word) {
           return word == "year" ? year_text : std::string(variable);
         });
}

std::map<std::string, std::string> file_words(std::span<const std::string> variables) {
  std::map<std::string, std::string> words;
  std::set<std::string> taken;
  // Those that are safe as they are have the first claim.
  for (const std::string& variable : variables) {
    if (safe_word(variable) == variable && taken.insert(lower_case(variable)).second)
      words[variable] = variable;
  }
  for (const std::string& variable : variables) {
    if (words.contains(variable)) continue;
    std::string word = safe_word(variable);
    for (int number = 2; !taken.insert(lower_case(word)).second; ++number)
      word = concat(safe_word(variable), '-', number);
    words[variable] = word;
  }
  return words;
}

}  // namespace zarr::core::netcdf
