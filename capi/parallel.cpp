#include "dataset_handles.h"
#include "node/owned_boxes.h"
#include "store/file.h"

using namespace zarr::capi;

namespace {

Json to_attributes(const char* attrs) {
  return attrs != nullptr ? to_json_object(attrs, "attrs") : Json::Object();
}

size_t to_sharers(int32_t sharers) {
  if (sharers < 1) throw Error(Kind::invalid_argument, "sharers is ", sharers, ", but must be at least 1");
  return static_cast<size_t>(sharers);
}

bool is_private_store(const Store& store) {
  if (store.name().starts_with("memory://")) return true;
  const StoreTraits& traits = store.traits();
  if (!traits.writable || traits.is_folder || traits.requests_in_flight > 0) return false;
  const auto file = file_info(store.name());
  return file ? file->is_regular : lower_case(store.name()).ends_with(".zip");
}

zarr_status convert_elements(zarr_array* array, Direction direction, zarr_dtype memory_type, int32_t raw,
                             size_t count, const void* from, void* to, int32_t* is_copy) {
  return guard([&] {
    with_array(array, [&](Array& node) {
      const DataType stored = node.layout()->metadata.type;
      if (stored.is_variable())
        throw Error(Kind::invalid_argument, "elements of the type ", stored.name(), " have no fixed size");
      const bool packs = direction == Direction::write;
      const std::optional<Type> type = to_type(memory_type);
      std::unique_ptr<Converter> converter;
      if (auto* variable = raw == 0 ? dynamic_cast<Variable*>(&array->attrs.holder) : nullptr)
        converter = packs ? variable->packing().packer(type) : variable->packing().unpacker(type);
      const bool is_packed = converter != nullptr;
      if (!is_packed && type && type != stored.code)
        converter = packs ? make_numeric_converter(*type, stored) : make_numeric_converter(stored, *type);
      set_if_wanted(is_copy, converter == nullptr);
      if (count == 0) return;
      const auto* source = static_cast<const Byte*>(not_null(from, packs ? "values" : "stored"));
      if (to != nullptr || !packs) {
        auto* target = static_cast<Byte*>(not_null(to, "values"));
        converter ? converter->convert(source, target, count)
                  : copy_bytes({source, count * stored.size}, target);
      } else if (is_packed || (converter && may_not_fit(*type, stored))) {
        converter->convert(source, Buffer(count * stored.size).data(), count);
      }
    });
  });
}

// A write only reads the buffers.
std::vector<OwnedBox> to_owned_boxes(Array& array, size_t count, const int64_t* boxes,
                                     const void* const* buffers) {
  const size_t rank = array.layout()->metadata.rank();
  const auto numbers = to_span(boxes, 2 * rank * count, "boxes");
  std::vector<OwnedBox> owned;
  for (const void* buffer : to_span(buffers, count, "buffers")) {
    const auto box = numbers.subspan(2 * rank * owned.size(), 2 * rank);
    owned.push_back({Query::box(box.first(rank), box.last(rank)),
                     static_cast<Byte*>(const_cast<void*>(not_null(buffer, "buffers")))});
  }
  return owned;
}

}  // namespace

zarr_status zarr_array_open_metadata(zarr_store* store, const char* path, const char* metadata,
                                     const char* attrs, zarr_array** out) {
  return produce(out, [&] {
    const std::string normal = to_path(store, path);
    NodeRecord record = store->hierarchy->store().at(normal, [&] {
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
  return guard([&] {
    with_array(array, [&](Array& node) {
      require_axis(axis, node.layout()->metadata.rank());
      if (node.is_variable())
        throw Error(Kind::invalid_argument, "its length is its dataset's; open the array by itself");
      if (length < -1) throw Error(Kind::invalid_argument, "the length ", length, " is negative");
      node.assume(length < 0 ? std::nullopt
                             : std::optional(Array::Assumed{static_cast<size_t>(axis), length}));
    });
  });
}

zarr_status zarr_array_flush(zarr_array* array) {
  return guard([&] { flush_owned(array_of(array).hierarchy(), array_of(array).path()); });
}

zarr_status zarr_store_flush_chunks(zarr_store* store) {
  return guard([&] { flush_owned(hierarchy_of(store), ""); });
}

zarr_status zarr_dataset_flush(zarr_dataset* dataset) {
  return guard([&] { flush_owned(dataset_of(dataset).hierarchy(), dataset_of(dataset).group().path()); });
}

zarr_status zarr_set_last_error(zarr_status status, const char* message) {
  if (status == ZARR_OK) return status;
  return guard([&] { throw Error(static_cast<Kind>(status), not_null(message, "message")); });
}

zarr_status zarr_options_share_cores(const zarr_options* options, int32_t sharers, zarr_options** out) {
  return produce(out, [&] {
    OptionList list = options != nullptr ? *options->list.get() : OptionList();
    list.values.emplace_back("threads", concat(share_of_threads(to_settings(options), to_sharers(sharers))));
    return new zarr_options{Guarded<OptionList>(std::move(list))};
  });
}

zarr_status zarr_array_follow(zarr_array* array, const char* metadata) {
  return guard([&] {
    with_array(array, [&](Array& node) {
      node.adopt(from_caller(
          [&] { return array_record(to_json_object(metadata, "metadata"), *node.attributes()); }));
      node.hierarchy().allow_unguarded_metadata();
    });
  });
}

zarr_status zarr_array_release(zarr_array* array) {
  return guard([&] {
    const std::unique_ptr<zarr_array> owned(array);
    if (owned) close_handle(owned->node->hierarchy(), [] {});
  });
}

zarr_status zarr_array_location(zarr_array* array, char** store, char** path, int32_t* is_private) {
  return produce(store, [&] {
    *not_null(path, "path") = nullptr;
    const Array& node = array_of(array);
    *not_null(is_private, "is_private") = is_private_store(node.store()) ? 1 : 0;
    *path = new_text(node.path());
    return new_text(node.store().name());
  });
}

zarr_status zarr_array_pack(zarr_array* array, zarr_dtype memory_type, int32_t raw, size_t count,
                            const void* values, void* stored, int32_t* is_copy) {
  return convert_elements(array, Direction::write, memory_type, raw, count, values, stored, is_copy);
}

zarr_status zarr_array_unpack(zarr_array* array, zarr_dtype memory_type, int32_t raw, size_t count,
                              const void* stored, void* values, int32_t* is_copy) {
  return convert_elements(array, Direction::read, memory_type, raw, count, stored, values, is_copy);
}

zarr_status zarr_array_write_boxes(zarr_array* array, int32_t sharers, size_t count, const int64_t* boxes,
                                   const void* const* buffers) {
  return guard([&] {
    Array& node = array_of(array);
    write_owned(node, to_owned_boxes(node, count, boxes, buffers), to_sharers(sharers));
  });
}

zarr_status zarr_array_read_boxes(zarr_array* array, int32_t sharers, int32_t to_update, size_t count,
                                  const int64_t* boxes, void* const* buffers) {
  return guard([&] {
    Array& node = array_of(array);
    read_owned(node, to_owned_boxes(node, count, boxes, buffers), to_sharers(sharers), to_update != 0);
  });
}

zarr_status zarr_dataset_state(zarr_dataset* dataset, int32_t with_metadata, char** out) {
  return produce(out, [&] { return new_text(dataset_of(dataset).state(with_metadata != 0).compact()); });
}

zarr_status zarr_dataset_open_state(zarr_store* store, const char* path, const char* state,
                                    zarr_dataset** out) {
  return produce(out, [&] {
    const std::string normal = to_path(store, path);
    auto* dataset = from_caller(
        [&] { return new zarr_dataset{Dataset(store->hierarchy, normal, to_json_object(state, "state"))}; });
    store->hierarchy->add_handle();
    return dataset;
  });
}

zarr_status zarr_dataset_follow(zarr_dataset* dataset, const char* state) {
  return guard([&] { from_caller([&] { dataset_of(dataset).follow(to_json_object(state, "state")); }); });
}

zarr_status zarr_dataset_step_axis(zarr_dataset* dataset, const char* name, int32_t* axis, int64_t* first,
                                   int64_t* count) {
  return guard([&] {
    const Dataset::StepAxis found = dataset_of(dataset).step_axis(not_null(name, "name"));
    set_if_wanted(axis, found.axis ? static_cast<int32_t>(*found.axis) : -1);
    set_if_wanted(first, found.begun.start);
    set_if_wanted(count, found.begun.count);
  });
}
