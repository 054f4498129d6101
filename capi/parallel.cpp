#include "handles.h"
#include "tree/appender.h"

using namespace zarr::capi;

namespace {

Json to_attributes(const char* attrs) {
  return attrs != nullptr ? to_json_object(attrs, "attrs") : Json::Object();
}

}  // namespace

zarr_status zarr_array_open_metadata(zarr_store* store, const char* path, const char* metadata,
                                     const char* attrs, zarr_array** out) {
  return produce(out, [&] {
    const std::string normal = to_path(store, path);
    NodeRecord record = store->hierarchy->store().with_error_context(normal, [&] {
      return from_caller(
          [&] { return array_record(to_json_object(metadata, "metadata"), to_attributes(attrs)); });
    });
    return new_array(
        std::make_shared<Array>(store->hierarchy, normal, std::move(record), Follow::only_its_own));
  });
}

zarr_status zarr_group_open_metadata(zarr_store* store, const char* path, int32_t format, const char* attrs,
                                     zarr_group** out) {
  return produce(out, [&] {
    const std::string normal = to_path(store, path);
    if (to_format(format) == 0) throw Error(Kind::invalid_argument, "the format must be 2 or 3");
    NodeRecord record = NodeRecord::new_group(format);
    record.attributes = to_attributes(attrs);
    auto* group = new zarr_group{Node(store->hierarchy, normal, std::move(record), Follow::only_its_own)};
    store->hierarchy->add_handle();
    return group;
  });
}

zarr_status zarr_array_assume_length(zarr_array* array, int32_t axis, int64_t length) {
  return guard([&] { with_array(array, [&](Array& node) { Appender::assume_length(node, axis, length); }); });
}
