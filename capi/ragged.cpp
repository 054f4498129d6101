#include "dataset/ragged.h"

#include "handles.h"

using namespace zarr::capi;

struct zarr_ragged {
  std::shared_ptr<Ragged> ragged;
  zarr_attrs attrs{ragged->group()};
};

namespace {

Ragged& ragged_of(zarr_ragged* ragged) { return *not_null(ragged, "ragged")->ragged; }

zarr_ragged* new_ragged(zarr_store* store, const std::string& path) {
  auto* ragged = new zarr_ragged{std::make_shared<Ragged>(store->hierarchy, path)};
  store->hierarchy->add_handle();
  return ragged;
}

}  // namespace

zarr_status zarr_ragged_create(zarr_store* store, const char* path, size_t fields, const char* const* names,
                               const zarr_dtype* types, const zarr_builder* like, zarr_ragged** out) {
  return produce(out, [&] {
    const std::string normal = to_path(store, path);
    checked_list_length(fields, "types");
    const auto texts =
        names != nullptr ? to_whole_texts(fields, names, "names") : std::vector<std::string>(fields);
    std::vector<RaggedField> declared;
    for (const zarr_dtype type : to_span(types, fields, "types"))
      declared.push_back({texts[declared.size()], to_type(type).value_or(Type::raw)});
    create_ragged(store->hierarchy, normal, declared, like != nullptr ? *like->state.get() : ArrayBuilder());
    return new_ragged(store, normal);
  });
}

zarr_status zarr_ragged_open(zarr_store* store, const char* path, zarr_ragged** out) {
  return produce(out, [&] { return new_ragged(store, to_path(store, path)); });
}

zarr_status zarr_ragged_refresh(zarr_ragged* ragged) {
  return guard([&] { ragged_of(ragged).refresh(); });
}

zarr_status zarr_ragged_close(zarr_ragged* ragged) {
  return guard([&] {
    const std::unique_ptr<zarr_ragged> owned(ragged);
    if (owned) close_handle(owned->ragged->hierarchy(), [&] { owned->ragged->close(); });
  });
}

zarr_status zarr_ragged_rows(zarr_ragged* ragged, int64_t* out) {
  return get_value(out, [&] { return ragged_of(ragged).rows(); });
}

zarr_status zarr_ragged_fields(zarr_ragged* ragged, zarr_names** out) {
  return produce(out, [&] {
    std::vector<std::string> names;
    for (const RaggedField& field : ragged_of(ragged).fields()) names.push_back(field.name);
    return new zarr_names{std::move(names)};
  });
}

zarr_status zarr_ragged_dtype(zarr_ragged* ragged, const char* field, zarr_dtype* out) {
  return get_value(out, [&] { return ragged_of(ragged).type(not_null(field, "field")); });
}

zarr_attrs* zarr_ragged_attrs(zarr_ragged* ragged) { return ragged != nullptr ? &ragged->attrs : nullptr; }

zarr_status zarr_ragged_append(zarr_ragged* ragged, int64_t rows, const int64_t* offsets, size_t fields,
                               const zarr_dtype* memory_types, const void* const* buffers,
                               const size_t* bytes) {
  return guard([&] {
    if (rows < 0) throw Error(Kind::invalid_argument, "the number of rows, ", rows, ", is negative");
    std::vector<Ragged::Values> values;
    checked_bytes(static_cast<size_t>(rows), sizeof(int64_t), "offsets");
    for (size_t i = 0; i < checked_list_length(fields, "buffers"); ++i)
      values.push_back(
          {to_type(not_null(memory_types, "memory_types")[i]),
           to_bytes(not_null(buffers, "buffers")[i], not_null(bytes, "bytes")[i], "buffers[i]")});
    ragged_of(ragged).append(to_span(offsets, static_cast<size_t>(rows) + 1, "offsets"), values);
  });
}

zarr_status zarr_ragged_truncate(zarr_ragged* ragged, int64_t rows) {
  return guard([&] { ragged_of(ragged).truncate(rows); });
}

zarr_status zarr_ragged_offsets(zarr_ragged* ragged, const char* field, int64_t first, int64_t count,
                                int64_t* out) {
  return guard([&] {
    const Shape stored = ragged_of(ragged).offsets(not_null(field, "field"), first, count);
    std::transform(stored.begin(), stored.end(), not_null(out, "out"),
                   [&](int64_t offset) { return offset - stored[0]; });
  });
}

zarr_status zarr_ragged_read(zarr_ragged* ragged, const char* field, int64_t first, int64_t count,
                             zarr_dtype memory_type, void* buffer, size_t bytes) {
  return guard([&] {
    auto destination = to_destination(memory_type, buffer, bytes);
    ragged_of(ragged).read(not_null(field, "field"), first, count, destination);
  });
}
