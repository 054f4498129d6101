#include "dataset/streams/streams.h"

#include "dataset_handles.h"

using namespace zarr::capi;

namespace {

Streams& streams_of(zarr_dataset* dataset) { return dataset_of(dataset).streams(); }

}  // namespace

zarr_status zarr_schema_add_field(zarr_schema* schema, const char* name, zarr_dtype type, int32_t rank,
                                  const char* const* dimensions) {
  return change_schema(schema, [&](Schema& declared) {
    declared.add_variable(not_null(name, "name"),
                          {.type = to_plain_type(type),
                           .dimensions = to_whole_texts(to_rank(rank), dimensions, "dimensions"),
                           .is_field = true});
  });
}

zarr_status zarr_schema_add_stream(zarr_schema* schema, const char* name, const char* every) {
  return change_schema(schema, [&](Schema& declared) {
    declared.add_stream(not_null(name, "name"), not_null(every, "every"));
  });
}

zarr_status zarr_schema_add_statistic(zarr_schema* schema, const char* name, const char* source,
                                      const char* method) {
  return change_schema(schema, [&](Schema& declared) {
    declared.add_statistic(not_null(name, "name"), not_null(source, "source"), not_null(method, "method"));
  });
}

zarr_status zarr_schema_set_least_valid(zarr_schema* schema, const char* name, double fraction) {
  return change_schema(schema, [&](Schema& declared) {
    declared.statistic(not_null(name, "name")).least_valid = checked_least_valid(fraction);
  });
}

zarr_status zarr_dataset_advance(zarr_dataset* dataset, double time, double step) {
  return guard([&] { streams_of(dataset).advance(time, step); });
}

zarr_status zarr_dataset_sample(zarr_dataset* dataset, const char* name, zarr_dtype memory_type,
                                const void* buffer, size_t bytes) {
  return guard([&] {
    streams_of(dataset).sample(not_null(name, "name"), {Sample::Form::whole, to_type(memory_type),
                                                        to_bytes(buffer, bytes, "buffer")});
  });
}

zarr_status zarr_dataset_sample_strided(zarr_dataset* dataset, const char* name, int32_t rank,
                                        const int64_t* shape, const int64_t* stride_bytes,
                                        int64_t offset_bytes, zarr_dtype memory_type, const void* buffer,
                                        size_t bytes) {
  return guard([&] {
    const CellBlock block{to_view(rank, shape, "shape"), to_view(rank, stride_bytes, "stride_bytes"),
                          offset_bytes};
    streams_of(dataset).sample(not_null(name, "name"), {Sample::Form::strided, to_type(memory_type),
                                                        to_bytes(buffer, bytes, "buffer"), block});
  });
}

zarr_status zarr_dataset_checkpoint(zarr_dataset* dataset, int32_t keep) {
  return guard([&] {
    if (keep < 0) throw Error(Kind::invalid_argument, "it cannot keep ", keep, " checkpoints");
    streams_of(dataset).checkpoint(static_cast<size_t>(keep));
  });
}

zarr_status zarr_dataset_checkpoints(zarr_dataset* dataset, zarr_names** out) {
  return produce(out, [&] { return new zarr_names{streams_of(dataset).checkpoints()}; });
}

zarr_status zarr_dataset_end_periods(zarr_dataset* dataset) {
  return guard([&] { streams_of(dataset).end_periods(); });
}
