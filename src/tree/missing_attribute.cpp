#include "tree/missing_attribute.h"

#include "chunks/stored_set.h"
#include "metadata/element_json.h"
#include "metadata/missing_value.h"
#include "tree/attributes.h"
#include "tree/read.h"
#include "tree/stored_chunks.h"

namespace zarr::core {
namespace {

bool can_have_missing_value(const DataType& type) { return type.is_integer() || type.component().is_real(); }

// With _Unsigned, xarray takes only the signed number from an attribute of format 3.
DataType attribute_type(const DataType& type, const Json& attributes, int format) {
  return format == 3 && type.name().starts_with('u') ? with_meant_sign(type, attributes) : type;
}

Json as_number(std::string_view element, const DataType& type) {
  const DataType part = type.component();
  const auto at = [&](size_t offset) { return attribute_number(part.code, &as_bytes(element)[offset]); };
  return type.is_complex() ? Json(Json::List{at(0), at(part.size)}) : at(0);
}

bool is_nan_element(std::string_view element, const DataType& type) {
  return as_number(element, type.component()).number_text() == "NaN";
}

// Empty if it is no value of the type.
std::optional<std::string> element_named(const Json& attributes, std::string_view key, const DataType& type) {
  if (attributes.get(key).is_null() || !can_have_missing_value(type)) return std::nullopt;
  return unless_refused([&] { return parse_missing_value(attributes.get(key), type, attributes); });
}

std::optional<std::string> current_missing_value(const ArrayMetadata& metadata, const Json& attributes) {
  const bool is_fill = metadata.format == 2 && metadata.fill && can_have_missing_value(metadata.type);
  return is_fill ? metadata.fill : element_named(attributes, missing_attribute, metadata.type);
}

Json stored_spelling(std::string_view element, const DataType& type, const Json& attributes, int format) {
  return format == 2 ? print_element(element, type, 2)
                     : print_missing_value(element, attribute_type(type, attributes, format));
}

bool is_in_stored_chunks(Array& array, std::string_view element) {
  const ArraySnapshot snapshot = array.snapshot();
  const Shape& shape = snapshot.layout->metadata.shape;
  std::atomic<bool> is_found{false};
  const auto search = [&](const Box& unit) {
    if (is_found) return;
    const Buffer elements(byte_count(unit.count, element.size()));
    const Query query = Query::box(unit.start, unit.count);
    BufferDestination destination(std::nullopt, elements.span());
    read_array(array, &query, destination);
    for (size_t at = 0; at < elements.size(); at += element.size()) {
      if (as_text(elements.span().subspan(at, element.size())) != element) continue;
      is_found = true;
      return;
    }
  };
  visit_stored_units(snapshot, find_stored_chunks(snapshot, {Shape(shape.size()), shape}).chunks, search);
  return is_found;
}

}  // namespace

Json shown_missing_value(const ArrayMetadata& metadata, const Json& attributes) {
  const auto element = current_missing_value(metadata, attributes);
  if (!element) return attributes.get(missing_attribute);
  return as_number(*element, attribute_type(metadata.type, attributes, metadata.format));
}

std::optional<std::string> spell_missing_value(Json& attributes, const DataType& type, int format) {
  const Json* const given = attributes.find(missing_attribute);
  if (given == nullptr) return std::nullopt;
  if (given->is_null()) {
    attributes.erase(missing_attribute);
    return std::nullopt;
  }
  return in_context(concat("attribute ", quote(missing_attribute)), [&]() -> std::optional<std::string> {
    if (!can_have_missing_value(type)) {
      if (format == 2 || type.code == Type::boolean) return std::nullopt;
      throw Error(Kind::invalid_argument, "in format 3 xarray cannot open ", type.name(),
                  " that has one; set missing_value instead");
    }
    const std::string element = from_caller([&] { return parse_missing_value(*given, type, attributes); });
    attributes.set(missing_attribute, stored_spelling(element, type, attributes, format));
    const bool adds_older = format == 2 && attributes.find(older_missing_attribute) == nullptr &&
                            !type.is_complex() && !is_nan_element(element, type);
    if (adds_older || element_named(attributes, older_missing_attribute, type) == element)
      attributes.set(older_missing_attribute, as_number(element, attribute_type(type, attributes, format)));
    return element;
  });
}

std::optional<MissingChange> edit_as_shown(Json& attributes, const ArrayMetadata& metadata,
                                           FunctionRef<void(Json&)> edit) {
  const DataType& type = metadata.type;
  const Json before = attributes;
  const Json* const stored = before.find(missing_attribute);
  const Json shown = shown_missing_value(metadata, before);
  const auto from = current_missing_value(metadata, before);
  // Setting the value that it has mends another writer's spelling.
  const bool is_misspelled =
      from && before.get(missing_attribute) != stored_spelling(*from, type, before, metadata.format);
  const bool is_mended = is_misspelled && sets_attribute(edit, before, missing_attribute);
  if (from) attributes.set(missing_attribute, shown);
  edit(attributes);
  const bool has_other_sign = with_meant_sign(type, attributes) != with_meant_sign(type, before);
  if (attributes.get(missing_attribute) == shown && !is_mended && !(has_other_sign && stored != nullptr)) {
    if (from && stored != nullptr) attributes.set(missing_attribute, *stored);
    if (from && stored == nullptr) attributes.erase(missing_attribute);
    return std::nullopt;
  }
  if (has_other_sign && from && attributes.get(missing_attribute) == shown)
    attributes.set(missing_attribute, as_number(*from, type));
  // xarray cannot save a variable whose two attributes differ.
  const bool was_older = from && element_named(before, older_missing_attribute, type) == from;
  if (was_older && attributes.get(older_missing_attribute) == before.get(older_missing_attribute)) {
    if (const Json value = attributes.get(missing_attribute); !value.is_null()) {
      attributes.set(older_missing_attribute, value);
    } else if (metadata.format == 2) {
      attributes.erase(older_missing_attribute);
    }
  }
  const auto to = spell_missing_value(attributes, type, metadata.format);
  if (to == from) return std::nullopt;
  return MissingChange{from, to, stored != nullptr || was_older};
}

std::optional<std::string> fill_after(Array& array, const MissingChange& change) {
  const auto layout = array.layout();
  const ArrayMetadata& metadata = layout->metadata;
  const DataType& type = metadata.type;
  // Format 2 arrays often have the fill value 0 unasked.
  const bool was_mark = change.from && !is_nan_element(*change.from, type) &&
                        (change.was_declared || change.from != zero_element(type));
  if (metadata.format == 3 && !(was_mark && change.to)) return metadata.fill;

  const int64_t stored = count_stored_elements(array);
  const bool is_all_missing = stored == 0 && change.was_declared;
  const bool has_absent = stored < size_of_shape(metadata.shape);
  const bool is_fill_in_use =
      has_absent && !is_all_missing && metadata.fill && !is_nan_element(*metadata.fill, type);
  const auto refuse = [&](const auto&... cause) {
    array.store().fail(Kind::invalid_argument, array.path(), "its _FillValue cannot change, since ",
                       cause...);
  };
  if (is_fill_in_use && metadata.fill == change.from)
    refuse("the chunks that are not stored hold ", as_number(*change.from, type).compact(),
           "; write other values there first, or name the new one in the attribute missing_value");
  if (was_mark && change.to && is_in_stored_chunks(array, *change.from))
    refuse("its elements of ", as_number(*change.from, type).compact(),
           " would turn into data; if that is meant, erase the attribute first");

  if (metadata.format == 3) return metadata.fill == change.from ? change.to : metadata.fill;
  // Absent chunks may stand for zeros. Without a fill value xarray goes by the attribute.
  if (!metadata.fill && has_absent) return std::nullopt;
  return change.to ? change.to : missing_element(type);
}

}  // namespace zarr::core
