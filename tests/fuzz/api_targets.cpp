// Metadata files and chunks, as a reader meets them through the C API.
#include <algorithm>

#include "fuzz/targets.h"
#include "support/datasets.h"
#include "support/map_backend.h"

namespace fuzz {
namespace {

const test::Options small = {{"threads", "1"}, {"max_chunk_bytes", "256K"}};

bool works(zarr_status status) {
  require(status != ZARR_INTERNAL && status != ZARR_NO_MEMORY, zarr_last_error());
  return status == ZARR_OK;
}

// The stored bytes of the elements, or of each string and its end.
std::optional<std::string> read_box(zarr_array* array, const test::Box& box) {
  const auto bytes = test::value_of<size_t>(zarr_array_element_bytes, array);
  const int32_t rank = test::rank(box.start);
  if (bytes > 4096) return std::nullopt;
  std::string values(bytes * test::count(box.count), '\0');
  if (bytes > 0) {
    const bool is_read = works(zarr_array_read(array, rank, box.start.data(), box.count.data(), ZARR_STORED,
                                               values.data(), values.size()));
    return is_read ? std::optional(values) : std::nullopt;
  }
  test::Selection selection;
  test::ok(zarr_selection_new(rank, selection.out()));
  for (int32_t axis = 0; axis < rank; ++axis)
    test::ok(zarr_selection_set_range(selection, axis, box.start[axis], box.count[axis], 1));
  test::Owned<zarr_strings, zarr_strings_free> strings;
  if (!works(zarr_array_read_strings(array, selection, strings.out()))) return std::nullopt;
  return std::string(zarr_strings_data(strings), zarr_strings_offsets(strings)[zarr_strings_count(strings)]);
}

// Writes to the far corner and reads it. Returns whether the array opened.
bool use_array(zarr_store* store, const char* path) {
  test::Array array;
  if (!works(zarr_array_open(store, path, array.out()))) return false;
  test::Owned<char, zarr_free> text;
  for (const auto describe : {zarr_array_data_type, zarr_array_codec, zarr_array_metadata_json})
    works(describe(array, text.out()));
  test::Box corner = test::Box().within(array);
  for (size_t axis = 0; axis < corner.count.size(); ++axis) {
    corner.start[axis] = std::max<int64_t>(corner.count[axis] - (axis < 3 ? 2 : 1), 0);
    corner.count[axis] -= corner.start[axis];
  }
  read_box(array, corner);
  works(test::try_write(array, test::counting(test::count(corner.count)), corner));
  read_box(array, corner);
  return true;
}

// One document, which is tried in each role.
bool run_metadata(const std::string& input) {
  bool is_accepted = false;
  for (const char* key : {"zarr.json", ".zarray", ".zmetadata"}) {
    test::MapBackend backend;
    backend.values[key] = input;
    is_accepted |= use_array(backend.open_store("r+", small), "");
    test::Options options = small;
    options.emplace_back("consolidated", "true");
    const test::Store store = backend.open_store("r", options);
    test::Group group;
    test::Owned<zarr_names, zarr_names_free> members;
    if (!works(zarr_group_open(store, "", group.out())) || !works(zarr_group_walk(group, members.out())))
      continue;
    test::Dataset dataset;
    const bool is_dataset = works(zarr_dataset_open(store, "", dataset.out()));
    for (size_t i = 0; i < zarr_names_count(members); ++i) {
      const char* name = zarr_names_at(members, i);
      is_accepted |= use_array(store, name);
      test::Reals value(1);
      if (is_dataset)
        works(zarr_dataset_read(dataset, name, test::Labels().place("time", 0).place("x", 1), ZARR_FLOAT64,
                                value.data(), 8));
    }
  }
  test::Array array;
  works(zarr_array_create_json(test::open_store("memory://", "w", small), "", input.c_str(), array.out()));
  return is_accepted;
}

Inputs metadata_seeds() {
  Inputs seeds = {
      R"({"zarr_format": 2, "shape": [5], "chunks": [2], "dtype": [["a", ">i2", [2]], ["b", "|S3"]], "order": "F",
          "fill_value": "AAAAAAAAAA==", "compressor": {"id": "zlib", "level": 1}, "filters": null})",
      R"({"zarr_format": 2, "shape": [5, 3], "chunks": [2, 2], "dtype": "<f8", "order": "F", "fill_value": "NaN",
          "compressor": null, "dimension_separator": "/", "filters": [
            {"id": "fixedscaleoffset", "offset": 1, "scale": 10, "dtype": "<f8", "astype": "<i2"},
            {"id": "delta", "dtype": "<i2"}, {"id": "shuffle", "elementsize": 2}]})",
      R"({"zarr_format": 3, "node_type": "array", "shape": [6], "data_type": "float32", "fill_value": "0x7fc00001",
          "chunk_grid": {"name": "rectilinear", "configuration": {"kind": "inline", "chunk_shapes": [[1, [2, 3]]]}},
          "chunk_key_encoding": {"name": "v2"}, "codecs": [{"name": "transpose", "configuration": {"order": [0]}},
            {"name": "scale_offset", "configuration": {"offset": 1, "scale": 2}},
            {"name": "cast_value", "configuration": {"data_type": "int16", "out_of_range": "clamp",
                                                     "scalar_map": {"encode": [["NaN", 0]], "decode": [[0, "NaN"]]}}},
            {"name": "bytes", "configuration": {"endian": "big"}}]})",
      R"({"zarr_format": 3, "node_type": "array", "shape": [4, 6], "data_type": "complex_float6_e2m3fn",
          "fill_value": ["0x21", 0.5], "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [2, 6]}},
          "chunk_key_encoding": {"name": "v2"}, "codecs": [{"name": "reshape", "configuration": {"shape": [[0], 3, -1]}},
            {"name": "packbits", "configuration": {"padding_encoding": "last_byte", "first_bit": 0, "last_bit": 5}}]})",
      R"({"zarr_format": 3, "node_type": "array", "shape": [4, 6], "data_type": "float32", "fill_value": 0,
          "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [2, 5]}}, "chunk_key_encoding": {"name": "v2"},
          "codecs": [{"name": "zfp", "configuration":
                        {"mode": "expert", "minbits": 1, "maxbits": 400, "maxprec": 30, "minexp": -20}}]})",
      R"({"zarr_format": 2, "shape": [5], "chunks": [2], "dtype": "<f8", "order": "C", "fill_value": 0, "filters": null,
          "compressor": {"id": "zfpy", "mode": 2, "tolerance": -1, "rate": 8, "precision": -1}})"};
  for (const int format : {2, 3}) {
    const test::Store store = test::open_store();
    test::declare(store, R"({"dimensions": {"time": 2, "x": 2},
        "coordinates": {"time": {"type": "int32", "values": [1, 2], "attributes": {"units": "days since 2000-01-01"}}},
        "variables": {"t": {"type": "int16", "dimensions": ["time", "x"],
                            "attributes": {"scale_factor": 0.5, "missing_value": -1}}}})",
                  format);
    seeds.push_back(test::bytes_of(zarr_store_get, store, format == 2 ? ".zmetadata" : "zarr.json"));
    for (const char* type :
         {"bool", "uint8", "float16", "complex64", "string", "<M8[s]", "<U3", "int4", "float8_e4m3"})
      seeds.push_back(
          test::text_of(zarr_array_metadata_json,
                        test::create(test::open_store(), {{5, 3}, {2, 2}, {}, nullptr, type, format})));
    for (const char* codec : {"bitround:keepbits=5+zstd", "quantize:digits=2+gzip+crc32c"}) {
      const test::Spec spec{{5, 3}, {2, 1},    format == 3 ? test::Shape{4, 2} : test::Shape{},
                            codec,  "float32", format};
      seeds.push_back(test::text_of(zarr_array_metadata_json, test::create(test::open_store(), spec)));
    }
  }
  return seeds;
}

// Arrays of one stored chunk. An input is the number of one, and then that chunk's bytes.
class Chunks {
 public:
  Chunks(int64_t length, const char* type, int64_t inner_length, const test::Texts& codecs)
      : length_(length) {
    for (const std::string& codec : codecs) {
      test::MapBackend backend;
      test::Array array;
      test::Builder builder = test::make_builder({{length},
                                                  {inner_length > 0 ? inner_length : length},
                                                  inner_length > 0 ? test::Shape{length} : test::Shape{},
                                                  nullptr,
                                                  type});
      // What this build lacks is left out.
      if (zarr_builder_set_codec(builder, codec.c_str()) != ZARR_OK ||
          zarr_array_create(backend.open_store(), "", builder, array.out()) != ZARR_OK) {
        require(codec == "lz4" || codec == "bz2" || codec == "lzma" || codec.find("zfp") != std::string::npos,
                zarr_last_error());
        continue;
      }
      test::Ints values(length);
      test::Texts texts(length);
      for (int64_t i = length / 4; i < length; ++i)
        texts[i].assign((values[i] = static_cast<int32_t>(i / 3)) % 5, 'x');
      test::ok(type == std::string("string") ? test::try_write_strings(array, texts)
                                             : test::try_write(array, values));
      add(backend);
    }
  }

  void add_unchecked_shards() {
    for (const std::string location : {"start", "end"}) {
      std::string document = R"({"zarr_format": 3, "node_type": "array", "shape": [24], "data_type": "int32",
          "fill_value": 0, "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [24]}},
          "chunk_key_encoding": {"name": "default"}, "codecs": [{"name": "sharding_indexed", "configuration": {
          "chunk_shape": [4], "codecs": [{"name": "bytes", "configuration": {"endian": "little"}}],
          "index_codecs": [{"name": "bytes", "configuration": {"endian": "little"}}], "index_location": ")";
      document.append(location).append("\"}}]}");
      test::MapBackend backend;
      backend.values["zarr.json"] = document;
      test::write(test::open_array(backend.open_store(), ""), test::counting(15), {{5}, {15}});
      add(backend);
    }
  }

  // For a codec that is only read.
  void add_json(const std::string& chunk) {
    test::MapBackend backend;
    backend.values["c/0"] = chunk;
    backend.values["zarr.json"] =
        R"({"zarr_format": 3, "node_type": "array", "shape": [9], "data_type": "string",
        "fill_value": "", "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [9]}},
        "chunk_key_encoding": {"name": "default"}, "codecs": ["json2"]})";
    add(backend);
  }

  bool run(const std::string& input) const {
    if (input.empty()) return false;
    test::MapBackend backend;
    backend.values = {{"zarr.json", documents_[static_cast<uint8_t>(input[0]) % documents_.size()]},
                      {"c/0", input.substr(1)}};
    const test::Array array = test::open_array(backend.open_store("r+", small), "");
    const int64_t cut = length_ / 3;
    const auto all = read_box(array, {{0}, {length_}});
    const auto front = read_box(array, {{0}, {cut}});
    const auto back = read_box(array, {{cut}, {length_ - cut}});
    require(!all || !front || !back || *all == *front + *back, "the parts make the whole");
    if (zarr_array_write(array, 1, &cut, test::Shape{1}.data(), ZARR_INT32, test::Ints{7}.data(), 4) ==
            ZARR_OK &&
        all)
      require(!front || read_box(array, {{0}, {cut}}) == front, "an update keeps the other elements");
    return all.has_value();
  }

  Inputs seeds;

 private:
  void add(const test::MapBackend& backend) {
    seeds.push_back(static_cast<char>(documents_.size()) + backend.values.at("c/0"));
    documents_.push_back(backend.values.at("zarr.json"));
  }

  int64_t length_;
  Inputs documents_;
};

// No mutation would get past the checksum of an index.
Chunks shards() {
  Chunks chunks(24, "int32", 4, {"none", "zstd", "blosc+crc32c"});
  chunks.add_unchecked_shards();
  return chunks;
}

Chunks blosc_chunks() {
  return {600,
          "int32",
          0,
          {"blosc:cname=lz4,blocksize=512", "blosc:cname=zstd,blocksize=512",
           "blosc:cname=zlib,shuffle=noshuffle", "blosc:cname=blosclz,shuffle=bitshuffle,blocksize=1024",
           "blosc:clevel=0"}};
}

Chunks string_chunks() {
  Chunks chunks(9, "string", 0, {"none", "zstd", "blosc", "gzip"});
  chunks.add_json(R"([["a", "", null], [1.5, [2], {"b": true}], ["c", "d", "e"], "|O", [3, 3]])");
  return chunks;
}

// An update must keep the other elements, so zfp is reversible here. The header of zfpy can name any mode.
Chunks zfp_and_packed_chunks() {
  return {90,
          "float32",
          0,
          {"zfp", "zfpy", "reshape:shape=[9,10]+zfp", "reshape:shape=[3,5,6]+zfpy",
           "reshape:shape=[2,3,3,5]+zfpy", "packbits3:first_bit=13,padding_encoding=first_byte",
           "cast_value:data_type=float8_e5m2",
           "cast_value:data_type=float6_e3m2fn,out_of_range=clamp+packbits3"}};
}

Chunks other_chunks() {
  return {90,
          "int32",
          0,
          {"zstd", "gzip", "zlib", "lz4", "bz2", "lzma", "shuffle+fletcher32", "delta+adler32",
           "zstd+gzip+crc32"}};
}

template <Chunks (*Make)()>
Target chunk_target(const char* name) {
  static const Chunks chunks = Make();
  return {name, [](const std::string& input) { return chunks.run(input); }, [] { return chunks.seeds; }};
}

}  // namespace

std::vector<Target> api_targets() {
  return {{"metadata", run_metadata, metadata_seeds}, chunk_target<shards>("shards"),
          chunk_target<blosc_chunks>("blosc"),        chunk_target<string_chunks>("strings"),
          chunk_target<other_chunks>("codecs"),       chunk_target<zfp_and_packed_chunks>("extensions")};
}

}  // namespace fuzz
