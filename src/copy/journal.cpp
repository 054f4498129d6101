#include "copy/journal.h"

#include <random>

#include "base/crc32c.h"
#include "metadata/array_metadata.h"
#include "tree/catalog.h"

namespace zarr::core {

Journal new_journal() {
  std::random_device random;
  return {concat(uint64_t{random()} << 32 | random())};
}

std::optional<Journal> read_journal(Store& store, const std::string& path) {
  const std::string key = join_key(path, copy_journal);
  const auto json = read_metadata_file(store, key);
  if (!json) return std::nullopt;
  return store.with_error_context(key, [&] {
    const int64_t stage = json->at("stage").integer();
    Journal journal{
        json->at("id").string(),
        json->at("fingerprint").string(),
        json->at("staged").boolean(),
        json->at("merged").boolean(),
        static_cast<Journal::Stage>(stage),
        json->at("temporary").string(),
        {static_cast<size_t>(json->at("node").integer()), parse_field(*json, "block", parse_shape),
         parse_field(*json, "last", parse_shape), json->at("blank").integer()}};
    if (json->find("skipped") != nullptr) {
      journal.skipped.emplace();
      for (const Json& number : json->at("skipped").list()) journal.skipped->push_back(number.integer());
    }
    journal.is_part = json->get("part") == true;
    if (json->find("versions") != nullptr) {
      for (const Json& version : json->at("versions").list()) journal.versions.push_back(version.string());
    }
    // The id names folders that get removed.
    const bool is_sound = parse_number<uint64_t>(journal.id) && stage >= 0 && stage <= 2 &&
                          journal.reached.block.size() == journal.reached.last.size() &&
                          element_count(journal.reached.block) > 0;
    if (!is_sound) throw Error(Kind::corrupt, "this is not the journal of a copy");
    return journal;
  });
}

void write_journal(Store& store, const std::string& path, const Journal& journal) {
  Json json = Json::Object{{"id", journal.id},
                           {"fingerprint", journal.fingerprint},
                           {"versions", Json::list_of(journal.versions)},
                           {"staged", journal.is_staged},
                           {"merged", journal.is_merged},
                           {"part", journal.is_part},
                           {"stage", static_cast<int>(journal.stage)},
                           {"temporary", journal.temporary},
                           {"node", journal.reached.node},
                           {"block", Json::list_of(journal.reached.block)},
                           {"last", Json::list_of(journal.reached.last)},
                           {"blank", journal.reached.blank_chunks}};
  if (journal.skipped) json.set("skipped", Json::list_of(*journal.skipped));
  store.put(join_key(path, copy_journal), as_bytes(print_metadata_file(json)));
}

std::string digest_of(std::string_view text) { return concat(text.size(), '-', crc32c(as_bytes(text))); }

}  // namespace zarr::core
