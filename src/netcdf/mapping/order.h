// Brings things back into a recorded order, even if the record is stale or has only some of them.
#pragma once

#include <algorithm>

#include "base/json/json.h"

namespace zarr::core::netcdf {

// place_of(item) is what a record has for it. The items without a number there fill the gaps, in their order.
template <class Item, class PlaceOf>
void arrange(std::vector<Item>& items, const PlaceOf& place_of) {
  std::vector<std::pair<size_t, size_t>> placed;  // the recorded place, and the present one
  std::vector<size_t> others;
  for (size_t i = 0; i < items.size(); ++i) {
    const Json& recorded = place_of(items[i]);
    const auto place = recorded.is_number() ? parse_number<size_t>(recorded.number_text()) : std::nullopt;
    if (place) {
      placed.emplace_back(*place, i);
    } else {
      others.push_back(i);
    }
  }
  std::sort(placed.begin(), placed.end());
  std::vector<Item> arranged;
  arranged.reserve(items.size());
  auto other = others.begin();
  for (const auto& [place, index] : placed) {
    while (arranged.size() < place && other != others.end()) arranged.push_back(std::move(items[*other++]));
    arranged.push_back(std::move(items[index]));
  }
  while (other != others.end()) arranged.push_back(std::move(items[*other++]));
  items = std::move(arranged);
}

}  // namespace zarr::core::netcdf
