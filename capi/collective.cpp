#include "call.h"
#include "cf/element_packer.h"
#include "dataset/streams/streams.h"
#include "dataset_handles.h"

using namespace zarr::capi;

namespace {

size_t to_sharers(int32_t sharers) {
  if (sharers < 1) throw Error(Kind::invalid_argument, "sharers is ", sharers, ", but must be at least 1");
  return static_cast<size_t>(sharers);
}

zarr_status convert_elements(zarr_array* array, Direction direction, zarr_dtype memory_type, int32_t raw,
                             size_t count, const void* from, void* to, int32_t* is_copy) {
  return guard([&] {
    with_array(array, [&](Array& node) {
      auto* variable = raw == 0 ? dynamic_cast<Variable*>(&array->attrs.holder) : nullptr;
      const ElementPacker packer(node.layout()->metadata.type,
                                 variable != nullptr ? std::optional(variable->packing()) : std::nullopt,
                                 to_type(memory_type), direction);
      set_if_wanted(is_copy, packer.is_copy());
      checked_bytes(count, std::max(node.layout()->metadata.type.size, zarr_dtype_bytes(memory_type)),
                    "values");
      if (count == 0) return;
      const bool packs = direction == Direction::write;
      const auto* source = static_cast<const Byte*>(not_null(from, packs ? "values" : "stored"));
      if (packs && to == nullptr) return packer.check(source, count);
      packer.convert(source, static_cast<Byte*>(not_null(to, "values")), count);
    });
  });
}

// A write only reads the buffers.
std::vector<OwnedBox> to_owned_boxes(Array& array, size_t count, const int64_t* boxes,
                                     const void* const* buffers) {
  const size_t rank = array.layout()->metadata.rank();
  const auto numbers = to_span(boxes, checked_list_length(count, "boxes"), "boxes", 2 * rank);
  std::vector<OwnedBox> owned;
  for (const void* buffer : to_span(buffers, count, "buffers")) {
    const auto box = numbers.subspan(2 * rank * owned.size(), 2 * rank);
    owned.push_back({Query::box(box.first(rank), box.last(rank)),
                     static_cast<Byte*>(const_cast<void*>(not_null(buffer, "buffers")))});
  }
  return owned;
}

}  // namespace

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
      Appender::claim(node.hierarchy(), "");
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
    *not_null(is_private, "is_private") = node.store().traits().is_private ? 1 : 0;
    *path = new_text(node.path());
    return new_text(node.store().name());
  });
}

zarr_status zarr_array_pack(zarr_array* array, int32_t raw, size_t count, zarr_dtype memory_type,
                            const void* values, void* stored, int32_t* is_copy) {
  return convert_elements(array, Direction::write, memory_type, raw, count, values, stored, is_copy);
}

zarr_status zarr_array_unpack(zarr_array* array, int32_t raw, size_t count, const void* stored,
                              zarr_dtype memory_type, void* values, int32_t* is_copy) {
  return convert_elements(array, Direction::read, memory_type, raw, count, stored, values, is_copy);
}

zarr_status zarr_array_write_boxes(zarr_array* array, int32_t sharers, size_t count, const int64_t* boxes,
                                   const void* const* buffers) {
  return guard([&] {
    Array& node = array_of(array);
    const std::vector<OwnedBox> owned = to_owned_boxes(node, count, boxes, buffers);
    for (const OwnedBox& box : owned) require_no_committed_step(node, &box.query);
    node.hierarchy().chunks().write_owned(node.snapshot(), owned, to_sharers(sharers));
  });
}

zarr_status zarr_array_read_boxes(zarr_array* array, int32_t sharers, int32_t to_update, size_t count,
                                  const int64_t* boxes, void* const* buffers) {
  return guard([&] {
    Array& node = array_of(array);
    node.hierarchy().chunks().read_owned(node.snapshot_for_reading(),
                                         to_owned_boxes(node, count, boxes, buffers), to_sharers(sharers),
                                         to_update != 0);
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

zarr_status zarr_dataset_set_workers(zarr_dataset* dataset, int32_t worker, int32_t workers,
                                     zarr_gather_fn gather, zarr_move_fn mover, void* user,
                                     zarr_destroy_fn destroy) {
  return guard([&] {
    const auto data = own_user_data(user, destroy);
    if (!dataset_of(dataset).has_streams()) return;
    if (gather == nullptr) return dataset_of(dataset).streams().lend(std::nullopt);
    const auto move = [mover = not_null(mover, "mover"), data](const StreamWorkers::Move& what) {
      zarr_array array{{what.variable, &what.variable->array()}, {*what.variable}};
      zarr_call call;
      call.check(
          mover(data.get(), &array, what.field.c_str(), what.direction == Direction::read ? 1 : 0,
                what.positions.start, what.positions.count, what.values.size(), what.values.data(), &call),
          "move");
    };
    dataset_of(dataset).streams().lend(StreamWorkers{to_workers(worker, workers, gather, data), move});
  });
}

zarr_status zarr_dataset_field(zarr_dataset* dataset, const char* name, zarr_dtype* type, int32_t* rank,
                               int64_t* shape) {
  return guard([&] {
    const SampledField& field = dataset_of(dataset).streams().field(not_null(name, "name"));
    *not_null(type, "type") = static_cast<zarr_dtype>(field.plan().type);
    *not_null(rank, "rank") = field.is_used() ? static_cast<int32_t>(field.plan().shape.size()) : -1;
    if (field.is_used()) copy_shape(field.plan().shape, *rank, shape, "shape");
  });
}

zarr_status zarr_dataset_hold_cells(zarr_dataset* dataset, const char* name, int64_t cells) {
  return guard([&] {
    const size_t count = checked_bytes(static_cast<size_t>(cells), sizeof(double), "cells") / sizeof(double);
    dataset_of(dataset).streams().hold(not_null(name, "name"), count);
  });
}

zarr_status zarr_dataset_sample_blocks(zarr_dataset* dataset, const char* name, int32_t rank, size_t count,
                                       const int64_t* layouts, zarr_dtype memory_type, const void* buffer,
                                       size_t bytes) {
  return guard([&] {
    dataset_of(dataset).streams().sample(
        not_null(name, "name"), {.form = Sample::Form::blocks,
                                 .type = to_type(memory_type),
                                 .buffer = to_bytes(buffer, bytes, "buffer"),
                                 .rank = to_rank(rank),
                                 .layouts = to_span(layouts, count, "layouts", 1 + 2 * to_rank(rank))});
  });
}
