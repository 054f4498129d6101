// zarrctl chunk: prints one chunk, decoded or as it is stored.
#include "cli/failure.h"
#include "cli/formats/format.h"

namespace zarrctl {
namespace {

class ChunkValues final : public Values {
 public:
  ChunkValues(zarr_array* array, const Shape& index)
      : Values(element_type_of(array), shape_of(array, index)) {
    if (type().is_variable()) {
      slab_ =
          Slab::of(get<zarr_strings*>(zarr_array_read_chunk_strings, array, rank_of(index), index.data()));
      return;
    }
    slab_.count = static_cast<size_t>(element_count(shape()));
    slab_.data.resize(slab_.count * type().bytes);
    check(zarr_array_read_chunk(array, rank_of(index), index.data(), ZARR_STORED, slab_.data.data(),
                                slab_.data.size()));
  }

  void stream(const std::function<void(const Slab&)>& visit) const override { visit(slab_); }

  Slab pick(const std::vector<Shape>& positions) const override {
    Shape counts;
    for (const Shape& along_axis : positions) counts.push_back(std::ssize(along_axis));
    Slab picked{static_cast<size_t>(element_count(counts)), {}, {0}};
    Shape at(counts.size());
    do {
      int64_t flat = 0;
      for (size_t axis = 0; axis < at.size(); ++axis)
        flat = flat * shape()[axis] + positions[axis][static_cast<size_t>(at[axis])];
      picked.data += slab_.at(static_cast<size_t>(flat));
      picked.offsets.push_back(std::ssize(picked.data));
    } while (advance(at, counts) < counts.size());
    return picked;
  }

 private:
  static Shape shape_of(zarr_array* array, const Shape& index) {
    Shape start(index.size());
    Shape shape(index.size());
    check(zarr_array_chunk_box(array, rank_of(index), index.data(), start.data(), shape.data()));
    return shape;
  }

  Slab slab_;
};

void write_encoded(const Arguments& arguments, const std::string& key, Output& out) {
  if (arguments.value(format_option.name).value_or("raw") != "raw")
    throw UsageError("--encoded gives the stored bytes, so its only --format is raw");
  refuse_terminal("an encoded chunk");
  const Array array = open_array(open_store(arguments).get(), arguments.node);
  void* bytes = nullptr;
  size_t size = 0;
  check(zarr_array_read_encoded_by_key(array.get(), key.c_str(), &bytes, &size));
  const Memory owner(bytes);
  out << std::string_view(static_cast<const char*>(bytes), size);
}

void write_decoded(const Arguments& arguments, const std::string& key, Output& out) {
  const Format write = chosen_format(arguments);
  const Array array = open_array(open_store(arguments).get(), arguments.node);
  Shape index(static_cast<size_t>(get<int32_t>(zarr_array_rank, array.get())));
  check(zarr_array_chunk_index(array.get(), key.c_str(), rank_of(index), index.data()));
  write(ChunkValues(array.get(), index), out);
}

int run_chunk(const Arguments& arguments, Output& out) {
  const auto key = arguments.value("key");
  if (!key) throw UsageError("chunk needs --key, such as --key 1.0");
  (arguments.has("encoded") ? write_encoded : write_decoded)(arguments, *key, out);
  return 0;
}

}  // namespace

Command chunk_command() {
  return {"chunk",
          "Print one chunk, decoded or as it is stored",
          "It has its full shape even at the array's edge. In a sharded array the key names a shard.",
          {{"key", "KEY", "which chunk, in any spelling: 1.0, 1/0 or c/1/0"},
           format_option,
           {"encoded", nullptr, "write the stored bytes, whatever the codec"}},
          {"chunk climate.zarr temperature --key 1.0.0",
           "chunk climate.zarr temperature --key c/1/0/0 --encoded > chunk.bin"},
          run_chunk};
}

}  // namespace zarrctl
