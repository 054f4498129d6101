#include "dataset/forcing/forcing.h"

#include "dataset_handles.h"

using namespace zarr::capi;

struct zarr_forcing {
  Forcing forcing;
  std::shared_ptr<Hierarchy> hierarchy;
};

namespace {

Forcing& forcing_of(zarr_forcing* forcing) { return not_null(forcing, "forcing")->forcing; }

std::optional<std::string_view> to_optional_text(const char* text) {
  return text != nullptr ? std::optional<std::string_view>(text) : std::nullopt;
}

}  // namespace

zarr_status zarr_forcing_open(zarr_dataset* dataset, const char* name, const zarr_labels* labels,
                              const char* method, const char* cycle, const char* units, const char* calendar,
                              zarr_forcing** out) {
  return produce(out, [&] {
    Dataset& source = dataset_of(dataset);
    auto* const forcing = new zarr_forcing{
        Forcing(source, {not_null(name, "name"), *to_labels(labels), not_null(method, "method"),
                         to_optional_text(cycle), to_optional_text(units), to_optional_text(calendar)}),
        source.group().shared_hierarchy()};
    forcing->hierarchy->add_handle();
    return forcing;
  });
}

zarr_status zarr_forcing_shape(zarr_forcing* forcing, int32_t* rank, int64_t* shape) {
  return guard([&] {
    const Shape& lengths = forcing_of(forcing).shape();
    *not_null(rank, "rank") = static_cast<int32_t>(lengths.size());
    copy_shape(lengths, *rank, shape, "shape");
  });
}

zarr_status zarr_forcing_read(zarr_forcing* forcing, double time, zarr_dtype memory_type, void* buffer,
                              size_t bytes) {
  return guard([&] {
    forcing_of(forcing).read(time, std::nullopt, to_type(memory_type),
                             to_span(static_cast<Byte*>(buffer), bytes, "buffer"));
  });
}

zarr_status zarr_forcing_read_strided(zarr_forcing* forcing, double time, int32_t rank, const int64_t* shape,
                                      const int64_t* stride_bytes, int64_t offset_bytes,
                                      zarr_dtype memory_type, void* buffer, size_t bytes) {
  return guard([&] {
    const MemoryLayout memory{to_shape(rank, shape, "shape"),
                              {to_shape(rank, stride_bytes, "stride_bytes"), offset_bytes}};
    forcing_of(forcing).read(time, memory, to_type(memory_type),
                             to_span(static_cast<Byte*>(buffer), bytes, "buffer"));
  });
}

zarr_status zarr_forcing_close(zarr_forcing* forcing) {
  return guard([&] {
    std::unique_ptr<zarr_forcing> owned(forcing);
    if (!owned) return;
    const std::shared_ptr<Hierarchy> hierarchy = owned->hierarchy;
    close_handle(*hierarchy, [&] { owned.reset(); });
  });
}
