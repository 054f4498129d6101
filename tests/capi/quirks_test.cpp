// Metadata as other writers have left it: read generously, written strictly, or refused by name.
#include <regex>

#include "support/api.h"

namespace test {
namespace {

// A document whose `fields` come last, and so win.
std::string v2(const std::string& fields) {
  return R"({"zarr_format": 2, "shape": [2], "chunks": [2], "dtype": "<i4", "compressor": null, "filters": null, "order": "C", "fill_value": 0, )" +
         fields + "}";
}

std::string v3(const std::string& fields) {
  return R"({"zarr_format": 3, "node_type": "array", "shape": [2], "data_type": "int32", "fill_value": 0, "codecs": ["bytes"],
             "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [2]}}, "chunk_key_encoding": {"name": "default"}, )" +
         fields + "}";
}

Store store_with(const std::string& document, const std::map<std::string, std::string>& others = {}) {
  Store store = open_store();
  put(store, document.find("node_type") == std::string::npos ? "v/.zarray" : "v/zarr.json", document);
  for (const auto& [key, value] : others) put(store, "v/" + key, value);
  return store;
}

std::string fill_of(zarr_array* array) {
  std::string element(value_of<size_t>(zarr_array_element_bytes, array), '?');
  if (element.empty()) return strings_of(zarr_array_fill_string, array)[0];
  ok(zarr_array_fill_value(array, ZARR_STORED, element.data(), element.size()));
  return element;
}

}  // namespace

TEST(Quirks, EverySpellingOfAFillValue) {
  using namespace std::string_literals;
  const struct {
    std::string document, element;
    const char* written;
  } cases[] = {
      {v2(R"("fill_value": 7.0)"), raw<int32_t>({7}), "7"},
      {v2(R"("fill_value": [-99])"), raw<int32_t>({-99}), "-99"},
      {v2(R"("fill_value": "-99")"), raw<int32_t>({-99}), "-99"},
      {v2(R"("fill_value": null)"), raw<int32_t>({0}), "null"},
      {v2(R"("dtype": "<u8", "fill_value": 18446744073709551615)"), raw<uint64_t>({UINT64_MAX}),
       "18446744073709551615"},
      {v2(R"("dtype": ">f4", "fill_value": NaN)"), raw<uint32_t>({0x7fc00000}), R"("NaN")"},
      {v2(R"("dtype": "<f2", "fill_value": "-Infinity")"), raw<uint16_t>({0xfc00}), R"("-Infinity")"},
      {v2(R"("dtype": "<f8", "fill_value": -0.0)"), raw<double>({-0.0}), "-0.0"},
      {v2(R"("dtype": "<c8", "fill_value": 1)"), raw<float>({1, 0}), "[1.0,0.0]"},
      {v2(R"("dtype": "<M8[ns]", "fill_value": "NaT")"), raw<int64_t>({INT64_MIN}), "-9223372036854775808"},
      {v2(R"("dtype": "|S3", "fill_value": "YQ==")"), "a\0\0"s, R"("YQAA")"},
      {v2(R"("dtype": ">U1", "fill_value": "\u00e9")"), raw<uint32_t>({0xe9}), R"("\u00e9")"},
      {v2(R"("dtype": [["a", ">i2"], ["b", "<i2"]], "fill_value": "AAEBAA==")"), raw<int16_t>({1, 1}),
       R"("AAEBAA==")"},
      {v2(R"("dtype": "|O", "filters": [{"id": "vlen-utf8"}], "fill_value": 0)"), "", R"("")"},
      {v3(R"("data_type": "float32", "fill_value": "0x7fc00abc")"), raw<uint32_t>({0x7fc00abc}),
       R"("0x7fc00abc")"},
      {v3(R"("data_type": "bool", "fill_value": 1)"), "\1", "true"},
      {v3(R"("fill_value": null)"), raw<int32_t>({0}), "0"},
      {v3(R"("data_type": "r16", "fill_value": [1, 255])"), "\1\xff", "[1,255]"},
      {v3(R"("data_type": "bytes", "codecs": ["vlen-bytes"], "fill_value": [1, 2, 3])"), "\1\2\3",
       R"("AQID")"},
      {v3(R"("data_type": {"name": "structured", "configuration": {"fields": [["a", "int16"]]}}, "fill_value": "AQA=")"),
       raw<int16_t>({1}), R"({"a":1})"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.document);
    EXPECT_EQ(fill_of(open_array(store_with(c.document))), c.element);
    Array created;
    ok(zarr_array_create_json(open_store(), "", c.document.c_str(), created.out()));
    EXPECT_EQ(fill_of(created), c.element);
    EXPECT_THAT(std::regex_replace(text_of(zarr_array_metadata_json, created), std::regex("\\s"), ""),
                HasSubstr("\"fill_value\":"s + c.written));
  }
}

TEST(Quirks, LooseFormsAreRead) {
  const std::string plain = raw<int32_t>({1, 2});
  const std::string shuffled = raw<int8_t>({1, 2, 0, 0, 0, 0, 0, 0});
  const struct {
    std::string document, key, chunk;
  } cases[] = {
      {v2(R"("filters": [])"), "0", plain},
      {v2(R"("compressor": {"type": "raw"})"), "0", plain},
      {v3(R"("codecs": [])"), "c/0", plain},
      {v3(R"("codecs": ["numcodecs.shuffle"])"), "c/0", shuffled},
      {v2(R"("filters": [{"id": "shuffle", "elementsize": "0"}], "_NCZARR_ARRAY": {})"), "0", shuffled},
      {v2(R"("shape": [2, 1], "chunks": [2, 1])"), "0/0", plain},
      {v2(R"("shape": [2.0], "chunks": ["2"], "dtype": "int32")"), "0", plain},
      {"\xef\xbb\xbf" + v3("\r\n\"storage_transformers\": [], \"dimension_names\": null\r\n"), "c/0", plain},
      {v3(R"("codecs": [{"name": "transpose", "configuration": {"order": "F"}}, {"name": "endian", "configuration": {"endian": "big"}}])"),
       "c/0", raw<int32_t>({1 << 24, 2 << 24})},
      {v3(R"("chunk_key_encoding": "v2", "future": {"must_understand": false})"), "0", plain},
  };
  for (const auto& c : cases)
    EXPECT_THAT(read(open_array(store_with(c.document, {{c.key, c.chunk}}))), ElementsAre(1, 2))
        << c.document;
}

TEST(Quirks, WhatDecodingDoesNotNeedDoesNotStopIt) {
  for (const char* fields :
       {R"("compressor": {"id": "zlib", "level": 12})",
        R"("compressor": {"id": "blosc", "shuffle": true, "cname": "x"})", R"("fill_value": "NaN")"}) {
    for (const char* attributes : {"[]", "null", "\n"}) {
      const Array array = open_array(store_with(v2(fields), {{".zattrs", attributes}}));
      write(array, {1, 2});
      EXPECT_THAT(read(array), ElementsAre(1, 2));
    }
    EXPECT_TRUE(fails(zarr_array_create_json(open_store(), "", v2(fields).c_str(), Array().out()),
                      ZARR_INVALID_ARGUMENT))
        << fields;
  }
  EXPECT_TRUE(fails(try_read(open_array(store_with(v2(R"("fill_value": "NaN")")))), ZARR_CORRUPT,
                    {"v/0", "fill_value"}));
  EXPECT_THAT(text_of(zarr_array_codec,
                      open_array(store_with(v2(R"("compressor": {"id": "blosc", "shuffle": "BIT"})")))),
              HasSubstr("bitshuffle"));
}

TEST(Quirks, ANewRootTakesTheFormatOfTheMembersThere) {
  EXPECT_EQ(value_of<int32_t>(zarr_array_format, create(store_with(v2(R"("order": "C")")), {}, "w")), 2);
}

TEST(Quirks, ConsolidatedMetadataOfFormatTwoStaysFreshBesideAZarrJson) {
  const Store store = open_store();
  const Array array = create(store, {.format = 2});
  ok(zarr_node_consolidate(store, ""));
  put(store, "zarr.json", R"({"zarr_format": 3, "node_type": "group"})");
  resize(array, {77});
  ok(zarr_store_flush(store));
  EXPECT_THAT(bytes_of(zarr_store_get, store, ".zmetadata"),
              testing::AllOf(HasSubstr("77"), HasSubstr(".zgroup")));
}

TEST(Quirks, LooseFormsAreNotWritten) {
  Array array;
  ok(zarr_array_create_json(
      open_store(), "",
      v3(R"("codecs": [{"name": "transpose", "configuration": {"order": "F"}}, "endian", {"name": "zlib", "configuration": {"level": "4"}}])")
          .c_str(),
      array.out()));
  EXPECT_THAT(
      std::regex_replace(text_of(zarr_array_metadata_json, array), std::regex("\\s"), ""),
      HasSubstr(
          R"([{"name":"transpose","configuration":{"order":[0]}},{"name":"bytes","configuration":{"endian":"little"}},{"name":"numcodecs.zlib","configuration":{"level":4}}])"));
}

TEST(Quirks, AnUndeclaredSlashIsFoundWithoutTheFirstChunkAndKeptForWriting) {
  const Store store = store_with(v2(R"("shape": [2, 1], "chunks": [1, 1])"), {{"1/0", raw<int32_t>({2})}});
  const Array array = open_array(store);
  EXPECT_THAT(read(array), ElementsAre(0, 2));
  write(array, {1, 3});
  EXPECT_THAT(names_of(zarr_store_list, store, "v"), ElementsAre("v/.zarray", "v/0/0", "v/1/0"));
}

TEST(Quirks, NetcdfCharsHaveOneByte) {
  const auto strings = [](const std::string& fields, const std::string& chunk) {
    return strings_of(
        zarr_array_read_strings,
        open_array(store_with(v2(R"("dtype": "<U1", "fill_value": "")" + fields), {{"0", chunk}})), nullptr);
  };
  EXPECT_THAT(strings(R"(, "_NCZARR_ARRAY": {"dimrefs": ["/n"]})", "ab"), ElementsAre("a", "b"));
  EXPECT_THAT(strings("", "ab"), ElementsAre("a", "b"));
  EXPECT_THAT(strings("", raw<uint32_t>({'a', 0xe9})), ElementsAre("a", "\xc3\xa9"));
}

TEST(Quirks, FormatThreeWinsAndGroupsMayBeImplicit) {
  const Store store = open_store();
  put(store, "zarr.json", R"({"zarr_format": 3, "node_type": "group", "consolidated_metadata": null})");
  put(store, "a/b/v/zarr.json", v3(R"("fill_value": 3)"));
  put(store, "a/b/v/.zarray", v2(R"("fill_value": 2)"));
  EXPECT_THAT(read(open_array(store, "a/b/v")), ElementsAre(3, 3));
  EXPECT_THAT(names_of(zarr_group_walk, open_group(store)), ElementsAre("a", "a/b", "a/b/v"));
  EXPECT_TRUE(fails(zarr_array_create(store, "a", make_builder({}), Array().out()), ZARR_EXISTS));
  ok(zarr_attrs_set_string(zarr_group_attrs(open_group(store, "a")), "k", "v"));
  EXPECT_THAT(bytes_of(zarr_store_get, store, "a/zarr.json"), HasSubstr("\"group\""));
}

TEST(Quirks, AnEmptyAxisMayHaveChunksOfLengthZeroUntilItGrows) {
  const Array array = open_array(store_with(v2(R"("shape": [0], "chunks": [0])")));
  ok(zarr_array_append(array, 0, 2, ZARR_INT32, counting(2).data(), 8));
  EXPECT_EQ(read(array), counting(2));
}

TEST(Quirks, DamagedOrUnknownMetadataIsRefusedByName) {
  const struct {
    std::string document;
    zarr_status status;
    const char* words;
  } cases[] = {
      {v2(R"("chunks": [0])"), ZARR_CORRUPT, "chunk length"},
      {v2(R"("chunks": [2, 2])"), ZARR_CORRUPT, "chunks: it has 2 entries"},
      {v2(R"("shape": [-1])"), ZARR_CORRUPT, "negative"},
      {v2(R"("shape": [4294967296, 4294967297], "chunks": [4294967296, 4294967297])"), ZARR_LIMIT,
       "overflow"},
      {v2(R"("dtype": "<f16")"), ZARR_UNSUPPORTED, "f16"},
      {v2(R"("order": "K")"), ZARR_CORRUPT, "order"},
      {v3(R"("fill_value": 0.5)"), ZARR_CORRUPT, "fill_value: 0.5"},
      {v2(R"("zarr_format": 4)"), ZARR_UNSUPPORTED, "zarr_format is 4"},
      {"[]", ZARR_CORRUPT, "JSON object"},
      {R"({"zarr_format": 2})", ZARR_CORRUPT, "\"shape\" is missing"},
      {v3(R"("offsets": {"name": "x"})"), ZARR_UNSUPPORTED, "\"offsets\""},
      {v3(R"("storage_transformers": [{"name": "x"}])"), ZARR_UNSUPPORTED, "transformer"},
      {v3(R"("codecs": ["gzip", "bytes"])"), ZARR_CORRUPT, "must come before"},
      {v3(R"("codecs": [], "data_type": "string")"), ZARR_CORRUPT, "lack"},
      {v3(R"("chunk_grid": {"name": "rectilinear", "configuration": {"kind": "inline", "chunk_shapes": [[1]]}})"),
       ZARR_CORRUPT, "add up to 1"},
  };
  for (const auto& c : cases)
    EXPECT_TRUE(fails(zarr_array_open(store_with(c.document), "v", Array().out()), c.status,
                      {"memory://: v/", c.words}))
        << c.document;
}

TEST(Quirks, AnUnknownCodecStillOpensListsAndCopies) {
  const struct {
    std::string document;
    const char* key;
    const char* name;
  } cases[] = {
      {v3(R"("codecs": ["bytes", {"name": "example.scramble", "configuration": {"seed": 1}}])"), "c/0",
       "example.scramble"},
      {v3(R"("codecs": [{"name": "sharding_indexed", "configuration": {"chunk_shape": [1], "codecs": ["example.pack"]}}])"),
       "c/0", "example.pack"},
      {v2(R"("dtype": "|O", "filters": [{"id": "pickle", "protocol": 4}])"), "0", "pickle"},
  };
  for (const auto& c : cases) {
    const Array source = open_array(store_with(c.document, {{c.key, "opaque"}}));
    EXPECT_TRUE(fails(try_read(source), ZARR_UNSUPPORTED, {"memory://: v:", c.name}));
    EXPECT_THAT(text_of(zarr_array_codec, source), HasSubstr(c.name));
    Array copy;
    ok(zarr_array_create_json(open_store(), "", text_of(zarr_array_metadata_json, source).c_str(),
                              copy.out()));
    ASSERT_THAT(names_of(zarr_array_stored_chunks, source), ElementsAre(c.key));
    const std::string stored = bytes_of(zarr_array_read_encoded_by_key, source, c.key);
    ok(zarr_array_write_encoded_by_key(copy, c.key, stored.data(), stored.size()));
    EXPECT_EQ(bytes_of(zarr_array_read_encoded_by_key, copy, c.key), "opaque");
    EXPECT_EQ(text_of(zarr_array_codec, copy), text_of(zarr_array_codec, source));
  }
}

TEST(Quirks, ADamagedShardIndexIsNeverFollowed) {
  const std::string document = v3(
      R"("codecs": [{"name": "sharding_indexed", "configuration": {"chunk_shape": [2], "codecs": ["bytes"], "index_codecs": ["bytes"]}}])");
  const auto shard = [](uint64_t offset, uint64_t bytes) {
    return raw<int32_t>({1, 2}) + raw<uint64_t>({offset, bytes});
  };
  EXPECT_THAT(read(open_array(store_with(document, {{"c/0", shard(0, 8)}}))), ElementsAre(1, 2));
  for (const std::string& stored :
       {shard(17, 8), shard(UINT64_MAX, 8), shard(8, UINT64_MAX), shard(0, 4), std::string("short")}) {
    const Array array = open_array(store_with(document, {{"c/0", stored}}));
    EXPECT_TRUE(fails(try_read(array), ZARR_CORRUPT, {"v/c/0", "size"}));
    EXPECT_TRUE(fails(try_write(array, {1}, {{0}, {1}}), ZARR_CORRUPT, {"v/c/0", "size"}));
  }
}

TEST(Quirks, AnyByteButZeroIsTrueAndBecomesOne) {
  const Store store = open_store();
  const Array array = create(store, {.codec = "none", .type = "bool"});
  const std::string loose("\0\1\2\xff", 4);
  const std::string strict("\0\1\1\1", 4);
  const int64_t start = 0;
  const int64_t length = 4;
  put(store, "v/c/0", loose);
  for (const zarr_dtype type : {ZARR_BOOL, ZARR_STORED}) {
    std::string values(4, 'x');
    ok(zarr_array_read(array, 1, &start, &length, type, values.data(), 4));
    EXPECT_EQ(values, strict);
  }
  ok(zarr_array_write(array, 1, &start, &length, ZARR_BOOL, loose.data(), 4));
  EXPECT_EQ(bytes_of(zarr_store_get, store, "v/c/0"), strict);
}

TEST(Quirks, ANameWithANulIsNotCutShort) {
  const Array array = create(open_store(), {});
  ok(zarr_attrs_merge_json(zarr_array_attrs(array), R"({"x\u0000y": 1})"));
  zarr_names* keys = nullptr;
  EXPECT_TRUE(fails(zarr_attrs_keys(zarr_array_attrs(array), &keys), ZARR_WRONG_KIND, {"v:", "NUL", "JSON"}));
}

}  // namespace test
