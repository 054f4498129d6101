#include "cf/cell_methods.h"

#include <algorithm>

#include "base/error.h"

namespace zarr::core {
namespace {

// CF's own names come first, in the order of the enumeration.
constexpr std::pair<std::string_view, CellMethod> cell_method_names[] = {
    {"point", CellMethod::point},
    {"mean", CellMethod::mean},
    {"minimum", CellMethod::minimum},
    {"maximum", CellMethod::maximum},
    {"sum", CellMethod::sum},
    {"standard_deviation", CellMethod::standard_deviation},
    {"instantaneous", CellMethod::point},
    {"instant", CellMethod::point},
    {"min", CellMethod::minimum},
    {"max", CellMethod::maximum},
    {"std", CellMethod::standard_deviation}};

// CF lets the standard name stand for the dimension.
bool names_time(std::string_view name, std::string_view dimension) {
  return name == concat(dimension, ':') || name == "time:";
}

// As in "area: time: mean where sea (interval: 1 hour)".
struct MethodEntry {
  bool is_over(std::string_view time) const {
    return !words.empty() && std::any_of(names.begin(), names.end(),
                                         [&](const std::string& name) { return names_time(name, time); });
  }

  std::vector<std::string> names;  // with their colons
  std::vector<std::string> words;  // the method, and what qualifies it
  std::string comment;
};

std::vector<MethodEntry> parse_method_entries(const Json& attributes) {
  const Json& attribute = attributes.get("cell_methods");
  const std::string whole = attribute.is_string() ? attribute.string() : "";
  std::string_view text = whole;
  std::vector<MethodEntry> entries;
  while (!(text = trim(text)).empty()) {
    const bool is_comment = text[0] == '(';
    const size_t end = is_comment ? std::min(text.find(')'), text.size() - 1) + 1
                                  : std::min({text.find_first_of(" ("), text.find(':'), text.size()});
    const bool is_name = !is_comment && text.substr(end).starts_with(':');
    const std::string word(text.substr(0, is_name ? end + 1 : end));
    text.remove_prefix(word.size());
    if (entries.empty() || (is_name && !entries.back().words.empty())) entries.emplace_back();
    MethodEntry& entry = entries.back();
    if (is_comment || (!is_name && !entry.comment.empty())) {
      entry.comment += concat(' ', word);
    } else {
      (is_name ? entry.names : entry.words).push_back(word);
    }
  }
  return entries;
}

std::string print_method_entries(const std::vector<MethodEntry>& entries) {
  std::vector<std::string> texts;
  texts.reserve(entries.size());
  for (const MethodEntry& entry : entries)
    texts.emplace_back(trim(concat(join(entry.names, " "), ' ', join(entry.words, " "), entry.comment)));
  return join(texts, " ");
}

}  // namespace

CellMethod parse_cell_method(std::string_view name) {
  const std::string wanted = lower_case(trim(name));
  std::vector<std::string> names;
  for (const auto& [known, method] : cell_method_names) {
    if (wanted == known) return method;
    if (known == cell_method_name(method)) names.emplace_back(known);
  }
  throw Error(Kind::invalid_argument, "unknown method ", quote(name), suggest(wanted, names));
}

std::string_view cell_method_name(CellMethod method) {
  return cell_method_names[static_cast<size_t>(method)].first;
}

bool holds_points(const Json& attributes, std::string_view dimension) {
  const std::vector<MethodEntry> entries = parse_method_entries(attributes);
  const auto last = std::find_if(entries.rbegin(), entries.rend(),
                                 [&](const MethodEntry& entry) { return entry.is_over(dimension); });
  return last != entries.rend() && last->words[0] == "point";
}

void add_cell_method(Json& attributes, std::string_view dimension, CellMethod method, bool is_over_days) {
  std::vector<MethodEntry> entries = parse_method_entries(attributes);
  MethodEntry added{{concat(dimension, ':')}, {std::string(cell_method_name(method))}, {}};
  const auto is_over_time = [&](const MethodEntry& entry) { return entry.is_over(dimension); };
  // That the values were instantaneous is no longer true of the result.
  for (MethodEntry& entry : entries) {
    if (!is_over_time(entry) || entry.words[0] != "point") continue;
    std::erase_if(entry.names, [&](const std::string& name) { return names_time(name, dimension); });
    if (entry.names.empty()) entry.words.clear();
  }
  std::erase_if(entries, [](const MethodEntry& entry) { return entry.names.empty() && entry.words.empty(); });

  MethodEntry* const last = !entries.empty() && is_over_time(entries.back()) ? &entries.back() : nullptr;
  // A mean of means is a mean, and so is one that is picked from them.
  const bool is_told =
      last != nullptr && (method == CellMethod::point ||
                          (last->words[0] == added.words[0] && method != CellMethod::standard_deviation));
  if (last != nullptr && !is_told && is_over_days && last->words.size() == 1 && last->names.size() == 1) {
    last->words.emplace_back("within days");
    added.words.emplace_back("over days");
  }
  if (!is_told) entries.push_back(std::move(added));
  attributes.set("cell_methods", print_method_entries(entries));
}

}  // namespace zarr::core
