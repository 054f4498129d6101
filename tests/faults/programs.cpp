#include "faults/programs.h"

#include <algorithm>

namespace test {
namespace {

constexpr int32_t new_values[] = {-1, -2, -3, -4, -5, -6, -7, -8, -9, -10};
constexpr int32_t zeros[4] = {};
constexpr int64_t first_length = 14;

zarr_status open_plain(Handles& h) { return zarr_array_open(h.store, "plain", h.array.out()); }
zarr_status open_sharded(Handles& h) { return zarr_array_open(h.store, "g/sharded", h.array.out()); }
zarr_status flush(Handles& h) { return zarr_store_flush(h.store); }

template <int64_t Start, int64_t Count, const int32_t* Values = new_values>
zarr_status write_part(Handles& h) {
  const int64_t start = Start, count = Count;
  return zarr_array_write(h.array, 1, &start, &count, ZARR_INT32, Values, Count * sizeof(int32_t));
}

// No failure may pass for the fill value.
template <int64_t Start, int64_t Count>
zarr_status read_back(Handles& h) {
  const int64_t start = Start, count = Count;
  int32_t values[Count] = {};
  const zarr_status status = zarr_array_read(h.array, 1, &start, &count, ZARR_INT32, values, sizeof values);
  return status != ZARR_OK || std::equal(values, values + Count, new_values) ? status : ZARR_INTERNAL;
}

template <int64_t Length>
zarr_status resize_to(Handles& h) {
  const int64_t shape = Length;
  return zarr_array_resize(h.array, 1, &shape);
}

std::vector<Call> creating() {
  static constexpr int64_t shape = 6;
  static constexpr const char* names[] = {"x"};
  return {[](Handles& h) { return zarr_builder_new(ZARR_INT32, 1, &shape, h.builder.out()); },
          [](Handles& h) { return zarr_builder_set_dimension_names(h.builder, 1, names); },
          [](Handles& h) { return zarr_array_open_or_create(h.store, "g/new/v", h.builder, h.array.out()); },
          [](Handles& h) { return zarr_attrs_set_string(zarr_array_attrs(h.array), "units", "K"); },
          write_part<0, 6>,
          flush};
}

std::vector<Call> writing(Call open) {
  return {open, write_part<2, 4>, write_part<6, 5>, read_back<2, 4>, write_part<12, 2, zeros>, flush};
}

std::vector<Call> appending(Call open) {
  return {open, [](Handles& h) { return zarr_array_shape(h.array, 1, &h.length); },
          [](Handles& h) -> zarr_status {
            if (h.length != first_length) return ZARR_OK;
            return zarr_array_append(h.array, 0, 10, ZARR_INT32, new_values, sizeof new_values);
          },
          read_back<first_length, 10>, flush};
}

std::vector<Call> deleting() {
  return {[](Handles& h) -> zarr_status {
            const zarr_status status = zarr_node_delete(h.store, "plain");
            return status == ZARR_NOT_FOUND ? ZARR_OK : status;
          },
          flush};
}

std::vector<Call> stepping() {
  static constexpr const char* schema = R"({"dimensions": {"time": {"grows": true}, "x": 2},
    "coordinates": {"time": {"type": "int32", "attributes": {"units": "days since 2000-01-01"}}},
    "variables": {"t": {"type": "int32", "dimensions": ["time", "x"], "chunks": [2, 2]}}})";
  return {[](Handles& h) { return zarr_schema_from_json(schema, h.schema.out()); },
          [](Handles& h) { return zarr_dataset_open_or_create(h.store, "run", h.schema, h.dataset.out()); },
          [](Handles& h) { return zarr_dataset_steps(h.dataset, &h.length); },
          [](Handles& h) { return h.length > 0 ? ZARR_OK : zarr_dataset_begin_step(h.dataset, 1); },
          [](Handles& h) {
            return h.length > 0 ? ZARR_OK
                                : zarr_dataset_write(h.dataset, "t", nullptr, ZARR_INT32, new_values, 8);
          },
          [](Handles& h) { return zarr_dataset_commit(h.dataset); }};
}

constexpr const char* sharded_schema = R"({"dimensions": {"time": {"grows": true, "shard": 3}, "x": 2},
    "coordinates": {"time": {"type": "int32", "attributes": {"units": "days since 2000-01-01"}}},
    "variables": {"shards": {"type": "int32", "dimensions": ["time", "x"]}}})";

template <int64_t Step, int64_t X>
zarr_status write_element(Handles& h) {
  const int64_t start[] = {Step, X}, count[] = {1, 1};
  return h.length > Step ? ZARR_OK
                         : zarr_array_write(h.array, 2, start, count, ZARR_INT32, new_values + Step + X, 4);
}

// The flush makes the second element replace an inner chunk.
template <int64_t Step>
void add_step(std::vector<Call>& calls) {
  calls.insert(
      calls.end(),
      {[](Handles& h) { return h.length > Step ? ZARR_OK : zarr_dataset_begin_step(h.dataset, Step + 1); },
       write_element<Step, 0>, flush, write_element<Step, 1>,
       [](Handles& h) { return zarr_dataset_commit(h.dataset); }});
}

std::vector<Call> growing_shards() {
  std::vector<Call> calls = {
      [](Handles& h) { return zarr_schema_from_json(sharded_schema, h.schema.out()); },
      [](Handles& h) { return zarr_dataset_open_or_create(h.store, "run", h.schema, h.dataset.out()); },
      [](Handles& h) { return zarr_dataset_array(h.dataset, "shards", h.array.out()); },
      [](Handles& h) { return zarr_dataset_steps(h.dataset, &h.length); }};
  add_step<0>(calls);
  add_step<1>(calls);
  add_step<2>(calls);
  add_step<3>(calls);
  return calls;
}

// In so little memory that it takes two passes.
std::vector<Call> copying() {
  static constexpr int64_t series[] = {6, 2};
  return {[](Handles& h) { return zarr_copy_new(h.store, "maps", h.copy.out()); },
          [](Handles& h) { return zarr_copy_set_target(h.copy, h.store, "series"); },
          [](Handles& h) { return zarr_copy_set_chunks(h.copy, 2, series); },
          [](Handles& h) { return zarr_copy_set(h.copy, "max_memory", "300"); },
          [](Handles& h) { return zarr_copy_set(h.copy, "if_exists", "replace"); },
          [](Handles& h) { return zarr_copy_set(h.copy, "resume", "true"); },
          [](Handles& h) { return zarr_copy_run(h.copy); }};
}

}  // namespace

zarr_status Handles::close() {
  copy.out();
  const zarr_status all[] = {zarr_dataset_close(dataset.release()), zarr_array_close(array.release()),
                             zarr_store_close(store.release())};
  const auto* failed =
      std::find_if(std::begin(all), std::end(all), [](zarr_status s) { return s != ZARR_OK; });
  return failed == std::end(all) ? ZARR_OK : *failed;
}

std::vector<Program> all_programs() {
  const std::vector<Call> consolidating = {[](Handles& h) { return zarr_node_consolidate(h.store, "g"); },
                                           flush};
  return {
      {"Create", creating()},
      {"CreateV2", creating(), 2},
      {.name = "Replace", .calls = creating(), .mode = "w", .erases_folders = true},
      {"Write", writing(open_plain)},
      {"WriteShards", writing(open_sharded)},
      {.name = "WriteOnThreads",
       .calls = writing(open_plain),
       .options = {{"threads", "3"}, {"cache_bytes", "1M"}}},
      {.name = "WriteBuffered", .calls = writing(open_sharded), .options = {{"write_buffer_bytes", "1M"}}},
      {.name = "WriteInBackground",
       .calls = writing(open_plain),
       .options = {{"background_bytes", "1M"}},
       .can_repeat_a_call = false},
      {"Append", appending(open_plain), 2},
      {"AppendShards", appending(open_sharded)},
      {"Resize", {open_plain, resize_to<6>, resize_to<12>, flush}},
      {"Consolidate", consolidating},
      {"ConsolidateV2", consolidating, 2},
      {.name = "Delete", .calls = deleting(), .erases_folders = true},
      {"Step", stepping()},
      {"StepIntoShards", growing_shards()},
      {.name = "Copy", .calls = copying(), .erases_folders = true},
  };
}

void prepare(Place& place, const Program& program) {
  Store store = place.open("w");
  const int format = program.format;
  const Shape shards = format == 3 ? Shape{8} : Shape{};
  write(create(store, {.shape = {first_length}, .chunks = {4}, .format = format}, "plain"),
        counting(first_length));
  write(create(store, {{first_length}, {2}, shards, "zstd"}, "g/sharded"), counting(first_length));
  if (program.name == "Copy") write(create(store, {{6, 12}, {1, 12}, {}, "none"}, "maps"), counting(72));
  ok(zarr_node_consolidate(store, ""));
  ok(zarr_store_close(store.release()));
  place.remember();
}

OptionSet options_for(const Place& place, const Program& program) {
  Options options = {{"threads", "1"}, {"fsync", place.is_synced() ? "true" : "false"}};
  options.insert(options.end(), program.options.begin(), program.options.end());
  return make_options(options);
}

}  // namespace test
