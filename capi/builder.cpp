#include "codec/codec_text.h"
#include "handles.h"

using namespace zarr::capi;

namespace {

zarr_status change(zarr_builder* builder, FunctionRef<void(ArrayBuilder&)> apply) {
  return guard([&] { from_caller([&] { not_null(builder, "builder")->state.change(apply); }); });
}

Shape to_lengths(const ArrayBuilder& builder, int32_t rank, const int64_t* values, const char* name) {
  const Shape lengths = to_shape(rank, values, name);
  return in_context(name, [&] { return checked_lengths(lengths, builder.shape.size()); });
}

}  // namespace

zarr_status zarr_builder_new(zarr_dtype type, int32_t rank, const int64_t* shape, zarr_builder** out) {
  return produce(out, [&] {
    ArrayBuilder builder;
    builder.type = to_plain_type(type);
    builder.shape = to_shape(rank, shape, "shape");
    require_no_negative(builder.shape);
    return new zarr_builder{Guarded(std::move(builder))};
  });
}

zarr_status zarr_builder_set_data_type(zarr_builder* builder, const char* name) {
  return change(builder, [&](ArrayBuilder& state) { state.type = to_named_type(name, "name"); });
}

zarr_status zarr_builder_set_chunks(zarr_builder* builder, int32_t rank, const int64_t* chunks) {
  return change(builder,
                [&](ArrayBuilder& state) { state.chunks = to_lengths(state, rank, chunks, "chunks"); });
}

zarr_status zarr_builder_set_shards(zarr_builder* builder, int32_t rank, const int64_t* shards) {
  return change(builder,
                [&](ArrayBuilder& state) { state.shards = to_lengths(state, rank, shards, "shards"); });
}

zarr_status zarr_builder_set_chunk_lengths(zarr_builder* builder, int32_t axis, size_t count,
                                           const int64_t* lengths) {
  return change(builder, [&](ArrayBuilder& state) {
    state.set_chunk_lengths(axis, to_span(lengths, count, "lengths"));
  });
}

zarr_status zarr_builder_set_codec(zarr_builder* builder, const char* codec) {
  return change(builder,
                [&](ArrayBuilder& state) { state.codecs = parse_codec_text(not_null(codec, "codec")); });
}

zarr_status zarr_builder_set_fill_value(zarr_builder* builder, zarr_dtype memory_type, const void* value,
                                        size_t bytes) {
  return change(builder, [&](ArrayBuilder& state) {
    state.fill = {to_type(memory_type), std::nullopt};
    if (value != nullptr) state.fill->bytes = as_text(to_bytes(value, bytes, "value"));
  });
}

zarr_status zarr_builder_set_dimension_names(zarr_builder* builder, int32_t rank, const char* const* names) {
  return change(builder, [&](ArrayBuilder& state) {
    require_same_rank(to_rank(rank), state.shape.size());
    state.dimension_names = to_texts(rank, names, "names");
  });
}

zarr_status zarr_builder_set_format(zarr_builder* builder, int32_t format) {
  return change(builder, [&](ArrayBuilder& state) { state.format = to_format(format); });
}

zarr_status zarr_builder_set_key_style(zarr_builder* builder, const char* example) {
  return change(builder,
                [&](ArrayBuilder& state) { state.keys = key_style_like(not_null(example, "example")); });
}

zarr_status zarr_builder_set_attrs_json(zarr_builder* builder, const char* json) {
  return change(builder, [&](ArrayBuilder& state) { state.attributes = to_json_object(json, "json"); });
}

void zarr_builder_free(zarr_builder* builder) { delete builder; }
