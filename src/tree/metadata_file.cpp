#include "tree/metadata_file.h"

namespace zarr::core {

Json parse_metadata_file(Store& store, const std::string& key, Source& value) {
  if (value.size() > Json::max_bytes)
    throw Error(Kind::limit, "a document of ", value.size(), " bytes is past the limit of 128 MiB");
  // Some writers say in these ways that there are no attributes.
  const std::string_view text = trim(as_text(value.whole()));
  if (name_of(key) == v2_attributes_file && (text.empty() || text == "[]" || text == "null"))
    return Json::Object();
  Json document = store.recent_metadata().parse(key, as_text(value.whole()));
  if (!document.is_object())
    throw Error(Kind::corrupt, "expected a JSON object but found ", document.brief());
  return document;
}

bool has_text(Source& file, std::string_view text) {
  return !text.empty() && file.size() == text.size() && as_text(file.whole()) == text;
}

std::optional<Json> read_metadata_file(Store& store, const std::string& key, size_t* digest) {
  std::optional<Json> document;
  store.retry_if_replaced(key, [&] {
    const auto value = store.open(key);
    if (!value) return;
    document = parse_metadata_file(store, key, *value);
    if (digest != nullptr) *digest = digest_of_metadata(as_text(value->whole()));
  });
  return document;
}

std::string print_metadata_file(const Json& document) {
  // Every commit writes the consolidated metadata, so there each node has only one line.
  const int levels = !document.get("consolidated_metadata").is_null()      ? 3
                     : !document.get("zarr_consolidated_format").is_null() ? 2
                                                                           : Json::max_depth;
  std::string text = document.print({.is_spaced = true, .levels_with_lines = levels}) + '\n';
  if (text.size() > Json::max_bytes)
    throw Error(Kind::limit, "the document would have ", text.size(), " bytes, past the limit of 128 MiB");
  return text;
}

void edit_metadata_file(Store& store, const std::string& key, Guard guard, FunctionRef<bool(Json&)> edit,
                        const Claim* claim) {
  std::string text;
  Bytes bytes;
  const auto apply = [&](Value* old) -> Change {
    Json document = old != nullptr ? parse_metadata_file(store, key, *old) : Json();
    if (!edit(document)) return {};
    text = print_metadata_file(document);
    store.recent_metadata().keep(key, text, std::move(document));
    bytes = as_bytes(text);
    return {Change::Action::put, Pieces(&bytes, 1)};
  };
  store.update(key, apply, guard, claim);
}

}  // namespace zarr::core
