#include "store/zip/index.h"

#include <algorithm>

#include "store/flat_listing.h"

namespace zarr::core {
namespace {

class ZipValue final : public Value {
 public:
  // An entry that is wanted whole is read in one piece, so that its CRC is checked.
  ZipValue(ZipPlace place, bool wanted_whole)
      : place_(std::move(place)), has_parts_(!place_.compressed && !(wanted_whole && place_.reader)) {}

  uint64_t size() const override { return place_.bytes; }
  bool has_parts() const override { return has_parts_; }
  std::string version() const override { return concat(place_.version); }
  std::string lasting_version() const override {
    constexpr uint32_t crc_of_all_that_end_in_their_own = 0x2144df1c;
    return place_.reader && place_.crc != crc_of_all_that_end_in_their_own ? concat(place_.crc) : "";
  }
  // libzip opens the entry anew for each request.
  size_t request_cost() const override {
    return std::max<size_t>(32 << 10, place_.reader ? place_.reader->request_cost() : 0);
  }

 private:
  void read_sorted(std::span<const Request> requests) override {
    if (!has_parts_ && requests[0].into.size() < size()) {
      for (const Request& request : requests) serve_overlap(request, 0, whole());
      return;
    }
    read_merged(requests, request_cost(),
                [&](uint64_t offset, MutableBytes into) { place_.open(offset)(into); });
  }

  ZipPlace place_;
  bool has_parts_;
};

// Empty for folders, and for names that would leave the store.
std::string key_of_entry(std::string name) {
  if (name.find('/') == std::string::npos)
    std::replace(name.begin(), name.end(), '\\', '/');  // as Windows tools write
  while (name.starts_with("./") || name.starts_with('/')) name.erase(0, name.find('/') + 1);
  return is_valid_key(name) ? name : "";
}

std::string find_top_folder(const std::map<std::string, ZipPlace>& index) {
  for (std::string folder;;) {
    auto entries = list_flat(index, folder, [](const ZipPlace&) { return 0; });
    std::erase_if(entries, [](const Entry& entry) { return is_litter_name(entry.name); });
    if (std::any_of(entries.begin(), entries.end(),
                    [](const Entry& entry) { return is_metadata_file_name(entry.name); }))
      return folder;
    if (entries.size() != 1 || !entries[0].is_folder) return "";
    folder = join_key(folder, entries[0].name);
  }
}

}  // namespace

ZipIndex::ZipIndex(const std::shared_ptr<ZipReader>& reader, uint64_t version) {
  uint64_t number = 0;
  std::string folder;
  // Of duplicate names the last counts, as in Python.
  for (const ZipEntry& entry : reader->entries()) {
    if (const std::string key = key_of_entry(entry.name); !key.empty()) {
      places[key] = {reader, nullptr, number, entry.bytes, entry.compressed, version, entry.crc};
    } else if (!is_litter_name(name_of(entry.name))) {
      const bool is_folder = entry.bytes == 0 && (entry.name.ends_with('/') || entry.name.ends_with('\\'));
      (is_folder ? folder : foreign_entry) = entry.name;
    }
    ++number;
  }
  const auto is_litter = [](const auto& place) { return is_litter_name(name_of(place.first)); };
  if (foreign_entry.empty() && std::all_of(places.begin(), places.end(), is_litter)) foreign_entry = folder;
  top = find_top_folder(places);
}

std::unique_ptr<Value> ZipIndex::open(const std::string& key, FirstRead first) const {
  const auto found = places.find(join_key(top, key));
  if (found == places.end()) return nullptr;
  return std::make_unique<ZipValue>(found->second, first.part == FirstRead::Part::whole);
}

std::vector<Entry> ZipIndex::list(const std::string& folder, size_t most) const {
  return list_flat(
      places, join_key(top, folder), [](const ZipPlace& place) { return place.bytes; }, most);
}

}  // namespace zarr::core
