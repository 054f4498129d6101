#include "base/json/numbered_text.h"

#include <algorithm>
#include <map>

namespace zarr::core {

// Printed JSON holds no NUL otherwise.
Json NumberedText::blank(size_t i) { return Json::Number{concat('\0', i, '\0')}; }

NumberedText::NumberedText(std::string_view printed, std::span<const std::string> numbers)
    : places_(numbers.size()) {
  const auto pieces = split(printed, '\0');
  for (size_t piece = 0; piece < pieces.size(); ++piece) {
    if (piece % 2 == 0) {
      text_ += pieces[piece];
      continue;
    }
    const size_t i = parse_number<size_t>(pieces[piece]).value();
    places_[i] = {text_.size(), numbers[i].size()};
    text_ += numbers[i];
  }
}

NumberedText NumberedText::with(std::vector<NewNumber> changes) const {
  std::sort(changes.begin(), changes.end(), [&](const NewNumber& a, const NewNumber& b) {
    return places_[a.i].offset < places_[b.i].offset;
  });
  NumberedText result;
  result.places_ = places_;
  result.text_.reserve(text_.size() + 20 * changes.size());
  std::map<size_t, size_t> moved;  // where the text after each change of length began, and where it does now
  size_t copied = 0;
  for (const NewNumber& change : changes) {
    const Place old = places_[change.i];
    const std::string digits = std::to_string(change.value);
    result.text_.append(text_, copied, old.offset - copied).append(digits);
    result.places_[change.i].bytes = digits.size();
    copied = old.offset + old.bytes;
    if (digits.size() != old.bytes) moved.emplace(copied, result.text_.size());
  }
  result.text_.append(text_, copied);
  for (size_t i = 0; i < places_.size() && !moved.empty(); ++i) {
    auto last = moved.upper_bound(places_[i].offset);
    if (last == moved.begin()) continue;
    --last;
    result.places_[i].offset = last->second + (places_[i].offset - last->first);
  }
  return result;
}

}  // namespace zarr::core
