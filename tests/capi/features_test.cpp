#include "support/api.h"

namespace test {

using testing::Contains;
using testing::IsSupersetOf;

TEST(Features, AnOptionalCodecIsListedOnlyIfItCanBeUsed) {
  const Texts codecs = names_of(zarr_features_codecs);
  EXPECT_TRUE(std::is_sorted(codecs.begin(), codecs.end()));
  EXPECT_THAT(codecs, IsSupersetOf({"blosc", "bytes", "crc32c", "gzip", "sharding_indexed", "zstd"}));
  for (const char* codec : {"numcodecs.lz4", "numcodecs.bz2", "numcodecs.lzma", "numcodecs.zfpy"}) {
    Builder builder = make_builder({});
    Array array;
    const bool works = zarr_builder_set_codec(builder, codec) == ZARR_OK &&
                       zarr_array_create(open_store(), "v", builder, array.out()) == ZARR_OK;
    EXPECT_THAT(codecs, Contains(codec).Times(works ? 1 : 0));
  }
}

TEST(Features, ARegisteredCodecIsListed) {
  const auto copy = [](void*, const char*, size_t, const void* input, size_t bytes, zarr_call* call) {
    return zarr_call_append(call, input, bytes);
  };
  ok(zarr_codec_register("example.copy", copy, copy, 1, nullptr, nullptr));
  EXPECT_THAT(names_of(zarr_features_codecs), Contains("example.copy"));
  ok(zarr_codec_unregister("example.copy"));
  EXPECT_THAT(names_of(zarr_features_codecs), Contains("example.copy").Times(0));
}

TEST(Features, TheRemoteStoresAreListedOnlyIfTheyAreBuilt) {
  Store store;
  // Refused for its mode, before any request, if there is such a store.
  const bool is_built = zarr_store_open("http://127.0.0.1:1/a", "w", nullptr, store.out()) == ZARR_READ_ONLY;
  Texts kinds = names_of(zarr_features_stores);
  std::erase(kinds, "netcdf");
  EXPECT_EQ(kinds, is_built ? Texts({"az", "file", "gs", "http", "https", "memory", "s3", "zip"})
                            : Texts({"file", "memory", "zip"}));
}

}  // namespace test
