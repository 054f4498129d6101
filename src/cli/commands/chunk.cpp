// zarrctl chunk: prints one chunk, decoded or as it is stored.
#include "cli/formats/format.h"
#include "cli/stores.h"
#include "index/box.h"
#include "tree/read.h"
#include "tree/stored_chunks.h"

namespace zarrctl {
namespace {

// One whole chunk, decoded and held in memory.
class ChunkValues final : public Values {
 public:
  ChunkValues(Array& array, const Shape& index)
      : type_(array.layout()->metadata.type), shape_(array.layout()->grid.chunk_shape(index)) {
    slab_.load(type_, element_count(shape_),
               [&](Destination& destination) { read_chunk(array, index, destination); });
  }

  const DataType& type() const override { return type_; }
  Shape shape() const override { return shape_; }
  void stream(FunctionRef<void(const Slab&)> visit) const override { visit(slab_); }

  std::vector<std::string> pick(const std::vector<Shape>& positions) const override {
    Shape counts;
    for (const Shape& along_axis : positions) counts.push_back(std::ssize(along_axis));
    std::vector<std::string> elements;
    visit_box({Shape(counts.size()), counts}, [&](Shape index) {
      for (size_t axis = 0; axis < index.size(); ++axis) index[axis] = positions[axis][index[axis]];
      elements.emplace_back(slab_.at(flatten_index(index, shape_)));
    });
    return elements;
  }

 private:
  DataType type_;
  Shape shape_;
  Slab slab_;
};

void write_encoded(const Arguments& arguments, const std::string& key, Output& out) {
  if (arguments.value(format_option.name).value_or("raw") != "raw")
    throw usage_error("--encoded gives the stored bytes, so its only --format is raw");
  refuse_terminal("an encoded chunk");
  Array array = open_array(arguments);
  require_zarr(array.hierarchy(), "chunk keys");
  Buffer bytes;
  array.with_error_context([&] {
    get_stored_chunk(array, array.layout()->index_of_key(key), [&](size_t size) {
      bytes = Buffer(size);
      return bytes.span();
    });
  });
  out << as_text(bytes.span());
}

void write_decoded(const Arguments& arguments, const std::string& key, Output& out) {
  const Format write = chosen_format(arguments);
  Array array = open_array(arguments);
  require_zarr(array.hierarchy(), "chunk keys");
  array.with_error_context([&] { write(ChunkValues(array, array.layout()->index_of_key(key)), out); });
}

int run_chunk(const Arguments& arguments, Output& out) {
  const auto key = arguments.value("key");
  if (!key) throw usage_error("chunk needs --key, such as --key 1.0");
  if (arguments.has("encoded")) {
    write_encoded(arguments, *key, out);
  } else {
    write_decoded(arguments, *key, out);
  }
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
