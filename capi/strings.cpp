#include "chunks/checked_write.h"
#include "dataset/step_guard.h"
#include "handles.h"
#include "tree/appender.h"
#include "tree/read.h"

using namespace zarr::capi;

size_t zarr_strings_count(const zarr_strings* strings) {
  return strings != nullptr ? strings->strings.offsets.size() - 1 : 0;
}

const int64_t* zarr_strings_offsets(const zarr_strings* strings) {
  return strings != nullptr ? strings->strings.offsets.data() : nullptr;
}

const char* zarr_strings_data(const zarr_strings* strings) {
  return strings != nullptr ? strings->strings.data.c_str() : nullptr;
}

void zarr_strings_free(zarr_strings* strings) { delete strings; }

zarr_status zarr_array_read_strings(zarr_array* array, const zarr_selection* selection, zarr_strings** out) {
  return produce(out, [&] {
    return with_array(array, [&](Array& node) {
      const auto state = selection != nullptr ? selection->state.get() : nullptr;
      return new_strings([&](Destination& destination) {
        read_array(node, state ? &state->query : nullptr, destination, state ? state->progress : Progress());
      });
    });
  });
}

zarr_status zarr_array_write_strings(zarr_array* array, const zarr_selection* selection, size_t count,
                                     const int64_t* offsets, const char* data) {
  return guard([&] {
    with_array(array, [&](Array& node) {
      const auto state = selection != nullptr ? selection->state.get() : nullptr;
      auto input = to_input(count, offsets, data);
      require_no_committed_step(node, state ? &state->query : nullptr);
      write_array(node.snapshot(), state ? &state->query : nullptr, input,
                  {.progress = state ? state->progress : Progress()});
    });
  });
}

zarr_status zarr_array_append_strings(zarr_array* array, int32_t axis, int64_t length, size_t count,
                                      const int64_t* offsets, const char* data) {
  return guard([&] {
    with_array(array, [&](Array& node) {
      auto input = to_input(count, offsets, data);
      Appender::append(node, axis, to_length(length), input);
    });
  });
}

zarr_status zarr_array_fill_string(zarr_array* array, zarr_strings** out) {
  return produce(out, [&] {
    return new_strings([&](Destination& destination) { read_fill_value(array_of(array), destination); });
  });
}
