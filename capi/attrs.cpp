#include "handles.h"
#include "tree/attributes.h"

using namespace zarr::capi;

namespace {

AttributeHolder& holder_of(zarr_attrs* attrs) { return not_null(attrs, "attrs")->holder; }

template <class Body>
decltype(auto) about_attribute(AttributeHolder& holder, const char* key, const Body& body) {
  return holder.with_error_context([&] {
    require_utf8(not_null(key, "key"));
    return in_context(concat("attribute ", quote(key)), body);
  });
}

template <class Use>
auto with_value(zarr_attrs* attrs, const char* key, const Use& use) {
  return about_attribute(holder_of(attrs), key, [&] { return use(shown_attribute(attrs->holder, key)); });
}

zarr_status set_value(zarr_attrs* attrs, const char* key, FunctionRef<Json()> make) {
  return guard([&] {
    const Json value = about_attribute(holder_of(attrs), key, make);
    attrs->holder.edit_attributes([&](Json& attributes) { attributes.set(key, value); });
  });
}

Type to_number_type(zarr_dtype type) {
  if (type < ZARR_BOOL || type > ZARR_FLOAT64)
    throw Error(Kind::invalid_argument, "the type must be ZARR_BOOL, an integer or a real type");
  return static_cast<Type>(type);
}

}  // namespace

zarr_status zarr_attrs_keys(zarr_attrs* attrs, zarr_names** out) {
  return produce(out, [&] {
    const Json attributes = shown_attributes(holder_of(attrs));
    std::vector<std::string> keys;
    for (const auto& member : attributes.object()) keys.push_back(member.first);
    return attrs->holder.with_error_context([&] { return new zarr_names{std::move(keys)}; });
  });
}

zarr_status zarr_attrs_describe(zarr_attrs* attrs, const char* key, zarr_dtype* type, size_t* count) {
  return guard([&] {
    with_value(attrs, key, [&](const Json& value) {
      const auto common = common_type(value);
      *not_null(type, "type") = common ? static_cast<zarr_dtype>(*common) : +ZARR_STORED;
      *not_null(count, "count") = items_of(value).size();
    });
  });
}

zarr_status zarr_attrs_erase(zarr_attrs* attrs, const char* key) {
  return guard([&] {
    not_null(key, "key");
    holder_of(attrs).edit_attributes([&](Json& attributes) { attributes.erase(key); });
  });
}

zarr_status zarr_attrs_get_string(zarr_attrs* attrs, const char* key, char** out) {
  return produce(out, [&] {
    return with_value(attrs, key,
                      [](const Json& value) { return new_text(attribute_string(only_item(value))); });
  });
}

zarr_status zarr_attrs_set_string(zarr_attrs* attrs, const char* key, const char* value) {
  return set_value(attrs, key, [&] {
    require_utf8(not_null(value, "value"));
    return Json(value);
  });
}

zarr_status zarr_attrs_get_strings(zarr_attrs* attrs, const char* key, zarr_names** out) {
  return produce(out, [&] {
    return with_value(attrs, key, [](const Json& value) {
      std::vector<std::string> texts;
      for (const Json& item : items_of(value)) texts.push_back(attribute_string(item));
      return new zarr_names{std::move(texts)};
    });
  });
}

zarr_status zarr_attrs_set_strings(zarr_attrs* attrs, const char* key, size_t count,
                                   const char* const* values) {
  return set_value(attrs, key, [&] { return Json::list_of(to_whole_texts(count, values, "values")); });
}

zarr_status zarr_attrs_get_number(zarr_attrs* attrs, const char* key, zarr_dtype type, void* out) {
  return guard([&] {
    with_value(attrs, key, [&](const Json& value) {
      read_attribute_number(only_item(value), to_number_type(type), static_cast<Byte*>(not_null(out, "out")));
    });
  });
}

zarr_status zarr_attrs_set_number(zarr_attrs* attrs, const char* key, zarr_dtype type, const void* value) {
  return set_value(attrs, key, [&] {
    return attribute_number(to_number_type(type), static_cast<const Byte*>(not_null(value, "value")));
  });
}

zarr_status zarr_attrs_get_numbers(zarr_attrs* attrs, const char* key, size_t count, zarr_dtype type,
                                   void* out) {
  return guard([&] {
    with_value(attrs, key, [&](const Json& value) {
      const Type code = to_number_type(type);
      const auto items = items_of(value);
      if (items.size() != count)
        throw Error(Kind::invalid_argument, "it has ", items.size(), " values, not ", count);
      for (size_t i = 0; i < count; ++i)
        read_attribute_number(items[i], code,
                              static_cast<Byte*>(not_null(out, "out")) + i * implied_size(code));
    });
  });
}

zarr_status zarr_attrs_set_numbers(zarr_attrs* attrs, const char* key, size_t count, zarr_dtype type,
                                   const void* values) {
  return set_value(attrs, key, [&] {
    const Type code = to_number_type(type);
    const Bytes bytes = to_bytes(values, count, "values", implied_size(code));
    Json::List items;
    for (size_t at = 0; at < bytes.size(); at += implied_size(code))
      items.push_back(attribute_number(code, &bytes[at]));
    return Json(std::move(items));
  });
}

zarr_status zarr_attrs_get_json(zarr_attrs* attrs, const char* key, char** out) {
  return produce(out, [&] {
    if (key == nullptr) return new_text(shown_attributes(holder_of(attrs)).compact());
    return with_value(attrs, key, [](const Json& value) { return new_text(value.compact()); });
  });
}

zarr_status zarr_attrs_set_json(zarr_attrs* attrs, const char* key, const char* json) {
  if (key != nullptr) return set_value(attrs, key, [&] { return to_json(json, "json"); });
  return guard([&] {
    holder_of(attrs).with_error_context(
        [&] { replace_attributes(attrs->holder, to_json_object(json, "json")); });
  });
}

zarr_status zarr_attrs_merge_json(zarr_attrs* attrs, const char* json) {
  return guard([&] {
    const Json added = holder_of(attrs).with_error_context([&] { return to_json_object(json, "json"); });
    attrs->holder.edit_attributes([&](Json& attributes) { attributes.merge(added); });
  });
}
