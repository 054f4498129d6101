

#include "codec/codec_text.h"
#include "dataset_handles.h"
#include "tree/attributes.h"

using namespace zarr::capi;

namespace {

zarr_status change_variable(zarr_schema* schema, const char* name,
                            FunctionRef<void(DeclaredVariable&)> apply) {
  return change_schema(schema, [&](Schema& declared) {
    DeclaredVariable& variable = declared.variable(not_null(name, "name"));
    in_context(concat("variable ", quote(name)), [&] { apply(variable); });
  });
}

zarr_status add_variable(zarr_schema* schema, const char* name, zarr_dtype type, int32_t rank,
                         const char* const* dimensions, bool is_coordinate) {
  return change_schema(schema, [&](Schema& declared) {
    declared.add_variable(
        not_null(name, "name"),
        {to_plain_type(type), to_whole_texts(to_rank(rank), dimensions, "dimensions"), is_coordinate});
  });
}

size_t to_label_count(int64_t length) {
  if (length < 0)
    throw Error(Kind::invalid_argument, "the length of an axis cannot be ", length,
                "; declare a dimension that grows with zarr_schema_add_dimension()");
  return static_cast<size_t>(length);
}

Json to_number(zarr_dtype memory_type, const void* value, const DeclaredVariable& variable) {
  const auto code = to_type(memory_type);
  const DataType type = code ? *code : variable.type.value_or(DataType());
  if (!type.is_numeric()) throw Error(Kind::invalid_argument, "the value must be a number");
  const auto* bytes = static_cast<const Byte*>(not_null(value, "value"));
  const DataType part = type.component();
  if (!type.is_complex()) return attribute_number(type.code, bytes);
  return Json::List{attribute_number(part.code, bytes), attribute_number(part.code, bytes + part.size)};
}

class DeclaredAttributes final : public AttributeHolder {
 public:
  DeclaredAttributes(zarr_schema& schema, std::string name) : schema_(schema), name_(std::move(name)) {}

  std::shared_ptr<const Json> attributes() override {
    const std::lock_guard lock(schema_.mutex);
    return std::make_shared<const Json>(schema_.declared.attributes(name_));
  }

  void edit_attributes(FunctionRef<void(Json&)> edit) override {
    const std::lock_guard lock(schema_.mutex);
    Json edited = schema_.declared.attributes(name_);
    edit(edited);
    schema_.declared.attributes(name_) = std::move(edited);
  }

  void locate(Error& error) const override { error.locate("the schema", name_); }

 private:
  zarr_schema& schema_;
  std::string name_;
};

}  // namespace

zarr_status zarr_schema_new(zarr_schema** out) {
  return produce(out, [] { return new zarr_schema(); });
}

zarr_status zarr_schema_from_json(const char* json, zarr_schema** out) {
  return produce(out, [&] { return new zarr_schema{Schema::parse(to_json_object(json, "json"))}; });
}

zarr_status zarr_schema_from_file(const char* path, zarr_schema** out) {
  return produce(out, [&] { return new zarr_schema{Schema::read(not_null(path, "path"))}; });
}

zarr_status zarr_schema_set_format(zarr_schema* schema, int32_t format) {
  return change_schema(schema, [&](Schema& declared) { declared.format = to_format(format); });
}

zarr_status zarr_schema_add_group(zarr_schema* schema, const char* name) {
  return change_schema(schema, [&](Schema& declared) { declared.add_group(not_null(name, "name")); });
}

zarr_status zarr_schema_add_dimension(zarr_schema* schema, const char* name, int64_t length, int64_t chunk) {
  return change_schema(schema, [&](Schema& declared) {
    declared.add_dimension(not_null(name, "name"),
                           {length == ZARR_GROWING ? 0 : length, length == ZARR_GROWING, chunk});
  });
}

zarr_status zarr_schema_set_shard_length(zarr_schema* schema, const char* dimension, int64_t length) {
  return change_schema(schema, [&](Schema& declared) {
    check_dimension({.shard = length});
    declared.dimension(not_null(dimension, "dimension")).shard = length;
  });
}

zarr_status zarr_schema_add_variable(zarr_schema* schema, const char* name, zarr_dtype type, int32_t rank,
                                     const char* const* dimensions) {
  return add_variable(schema, name, type, rank, dimensions, false);
}

zarr_status zarr_schema_add_coordinate(zarr_schema* schema, const char* name, zarr_dtype type, int32_t rank,
                                       const char* const* dimensions) {
  return add_variable(schema, name, type, rank, dimensions, true);
}

zarr_status zarr_schema_add_axis(zarr_schema* schema, const char* name, int64_t length, int64_t chunk,
                                 zarr_dtype type, const void* labels) {
  return change_schema(schema, [&](Schema& declared) {
    const auto stored = to_plain_type(type);
    if (!stored || !stored->is_numeric())
      throw Error(Kind::invalid_argument,
                  "the labels must be numbers; for strings call zarr_schema_add_axis_strings()");
    const Bytes bytes = to_bytes(labels, to_label_count(length), "labels", stored->size);
    declared.add_axis(not_null(name, "name"), {length, false, chunk}, *stored,
                      {.bytes = std::string(as_text(bytes))});
  });
}

zarr_status zarr_schema_add_axis_strings(zarr_schema* schema, const char* name, int64_t length, int64_t chunk,
                                         const char* const* labels) {
  return change_schema(schema, [&](Schema& declared) {
    declared.add_axis(not_null(name, "name"), {length, false, chunk}, Type::string,
                      {.texts = to_whole_texts(to_label_count(length), labels, "labels")});
  });
}

zarr_status zarr_schema_add_time(zarr_schema* schema, const char* dimension, const char* units,
                                 const char* calendar) {
  return change_schema(schema, [&](Schema& declared) {
    declared.add_time(not_null(dimension, "dimension"), not_null(units, "units"),
                      calendar != nullptr ? calendar : "");
  });
}

zarr_status zarr_schema_set_data_type(zarr_schema* schema, const char* name, const char* type) {
  return change_variable(schema, name,
                         [&](DeclaredVariable& variable) { variable.type = to_named_type(type, "type"); });
}

zarr_status zarr_schema_set_values(zarr_schema* schema, const char* name, zarr_dtype memory_type,
                                   const void* buffer, size_t bytes) {
  return change_variable(schema, name, [&](DeclaredVariable& variable) {
    variable.values = std::make_shared<DeclaredValues>(
        DeclaredValues{to_type(memory_type), std::string(as_text(to_bytes(buffer, bytes, "buffer")))});
  });
}

zarr_status zarr_schema_set_strings(zarr_schema* schema, const char* name, size_t count,
                                    const char* const* values) {
  return change_variable(schema, name, [&](DeclaredVariable& variable) {
    variable.values =
        std::make_shared<DeclaredValues>(DeclaredValues{.texts = to_whole_texts(count, values, "values")});
  });
}

zarr_status zarr_schema_set_values_shape(zarr_schema* schema, const char* name, int32_t rank,
                                         const int64_t* shape) {
  return change_variable(schema, name, [&](DeclaredVariable& variable) {
    if (!variable.values) throw Error(Kind::invalid_argument, "it has no values yet");
    DeclaredValues values = *variable.values;
    values.shape = to_shape(rank, shape, "shape");
    variable.values = std::make_shared<DeclaredValues>(std::move(values));
  });
}

zarr_status zarr_schema_set_chunks(zarr_schema* schema, const char* name, int32_t rank,
                                   const int64_t* chunks) {
  return change_variable(schema, name, [&](DeclaredVariable& variable) {
    variable.chunks = checked_lengths(to_shape(rank, chunks, "chunks"), variable.dimensions.size());
  });
}

zarr_status zarr_schema_set_shards(zarr_schema* schema, const char* name, int32_t rank,
                                   const int64_t* shards) {
  return change_variable(schema, name, [&](DeclaredVariable& variable) {
    variable.shards = checked_lengths(to_shape(rank, shards, "shards"), variable.dimensions.size());
  });
}

zarr_status zarr_schema_set_codec(zarr_schema* schema, const char* name, const char* codec) {
  return change_schema(schema, [&](Schema& declared) {
    declared.encoding(not_null(name, "name")).codecs = parse_codec_text(not_null(codec, "codec"));
  });
}

zarr_status zarr_schema_set_keep_bits(zarr_schema* schema, const char* name, int32_t bits) {
  return change_schema(schema, [&](Schema& declared) {
    declared.encoding(not_null(name, "name")).precision = Precision::of(Precision::Measure::keep_bits, bits);
  });
}

zarr_status zarr_schema_set_missing_value(zarr_schema* schema, const char* name, zarr_dtype memory_type,
                                          const void* value) {
  return change_variable(schema, name, [&](DeclaredVariable& variable) {
    variable.missing = to_number(memory_type, value, variable);
  });
}

zarr_status zarr_schema_set_fill_value(zarr_schema* schema, const char* name, zarr_dtype memory_type,
                                       const void* value) {
  return change_variable(schema, name, [&](DeclaredVariable& variable) {
    variable.fill = to_number(memory_type, value, variable);
  });
}

zarr_status zarr_schema_attrs(zarr_schema* schema, const char* name, zarr_attrs** out) {
  return produce(out, [&] {
    const std::lock_guard lock(not_null(schema, "schema")->mutex);
    schema->declared.attributes(not_null(name, "name"));
    auto holder = std::make_unique<DeclaredAttributes>(*schema, name);
    const zarr_attrs attrs{*holder};
    return &schema->attrs.try_emplace(name, std::move(holder), attrs).first->second.second;
  });
}

void zarr_schema_free(zarr_schema* schema) { delete schema; }
