// An array's attributes, some of which are tied to others or to its fill value.
#include "base/key.h"
#include "metadata/element_json.h"
#include "metadata/missing_value.h"
#include "tree/attributes.h"
#include "tree/group_records.h"
#include "tree/missing_attribute.h"

namespace zarr::core {
namespace {

void set_fill(Json& document, const ArrayMetadata& metadata, const std::optional<std::string>& fill) {
  document.set("fill_value", fill ? print_element(*fill, metadata.type, metadata.format) : Json());
}

}  // namespace

void Array::edit_attributes(FunctionRef<void(Json&)> edit) {
  const auto known = layout();
  const ArrayMetadata& metadata = known->metadata;
  Json named;  // the coordinates, if the edit sets them
  const auto apply = [&](Json& attributes) {
    const bool leaves_coordinates =
        attributes.find("coordinates") != nullptr && !sets_attribute(edit, attributes, "coordinates");
    auto change = with_error_context([&] { return edit_as_shown(attributes, metadata, edit); });
    named = leaves_coordinates ? Json() : attributes.get("coordinates");
    return change;
  };
  // Chunks must not be read under the store's guard, so a new missing value takes a second edit.
  std::optional<MissingChange> change;
  Node::edit_attributes([&](Json& attributes) {
    const Json before = attributes;
    change = apply(attributes);
    if (change) attributes = before;
  });
  if (change) {
    hierarchy().chunks().settle(path());
    store_fill(fill_after(*this, *change),
               [&] { Node::edit_attributes([&](Json& attributes) { apply(attributes); }); });
  }
  if (named.is_null() || follows() == Follow::only_its_own) return;
  // They are final, even if they are the ones that a dataset chose.
  edit_record_above(*this, default_coordinates_attribute, [&](Json& record) {
    DefaultCoordinates defaults(record);
    defaults.note_named(name_of(path()), named);
    if (record.is_object()) record = defaults.record();
  });
}

void Array::store_fill(const std::optional<std::string>& fill, FunctionRef<void()> store_attributes) {
  const ArraySnapshot before = snapshot();
  if (fill == before.layout->metadata.fill) return store_attributes();
  hierarchy().consolidated().withhold({path()}, Extent::node, [&] {
    edit_metadata_file(store(), before.metadata_key(), metadata_guard(), [&](Json& document) {
      if (document.is_null()) throw Error(Kind::not_found, "the array no longer exists");
      set_fill(document, before.layout->metadata, fill);
      return true;
    });
    store().expire_stamps(join_key(path(), v2_attributes_file));
    store_attributes();
  });
  rebuild();
}

void Array::edit_own_attributes(FunctionRef<void(Json&)> edit) {
  const auto known = layout();
  NodeRecord edited = *record();
  if (const auto change =
          with_error_context([&] { return edit_as_shown(edited.attributes, known->metadata, edit); }))
    set_fill(edited.document, known->metadata, fill_after(*this, *change));
  if (edited.format == 3) edited.document.set("attributes", edited.attributes);
  adopt(std::move(edited));
}

AttributeHolder::MissingValue Array::missing_value() {
  const auto built = current();
  const ArrayMetadata& metadata = built->layout.metadata;
  const Json& stored = built->record->attributes;
  const Json value = shown_missing_value(metadata, stored);
  // Most plain arrays of format 2 have a fill value, which nobody takes for an attribute. NaN goes without
  // saying.
  const bool is_implied = is_variable_ && !value.is_null() && metadata.fill != missing_element(metadata.type);
  return {value, stored.find(missing_attribute) != nullptr || is_implied,
          is_variable_ || metadata.format == 2};
}

}  // namespace zarr::core
