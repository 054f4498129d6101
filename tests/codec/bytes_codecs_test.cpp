// What every bytes codec must do, and the forms that other writers give each.
#include <zstd.h>

#include "codec/chain_runner.h"

namespace test {
namespace {

const std::vector<std::string> codecs = {
    "blosc:typesize=4,blocksize=512",
    "blosc:cname=lz4,typesize=4,blocksize=512",
    "blosc:cname=blosclz,shuffle=2",
    "zstd",
    "gzip",
    "zlib",
    "crc32c",
    "crc32",
    "adler32",
    "fletcher32",
    "shuffle:elementsize=4",
    "gzip+zstd",
    "zstd+gzip+crc32c",
    "crc32+blosc",
    "zlib+blosc",
#ifdef ZARR_HAVE_LZ4
    "lz4",
    "gzip+lz4",
#endif
#ifdef ZARR_HAVE_BZ2
    "bz2",
    "gzip+bz2",
#endif
#ifdef ZARR_HAVE_LZMA
    "lzma:1",
    "gzip+lzma:format=2,preset=0",
#endif
};

const ByteVector plain = Random(7).field(2000);

}  // namespace

TEST(BytesCodecs, DecodeWhatTheyEncode) {
  for (const std::string& codec : codecs) {
    for (const ByteVector& input : {plain, ByteVector(4, 9), ByteVector(300000, 1)}) {
      ChainRunner chain(codec, input.size());
      EXPECT_TRUE(chain.decode(chain.encode(input)) == input) << codec;
    }
  }
}

TEST(BytesCodecs, RefuseAChunkOfAnotherSize) {
  for (const std::string& codec : codecs) {
    const ByteVector stored = ChainRunner(codec, plain.size()).encode(plain);
    for (const size_t size : {plain.size() - 4, plain.size() + 4}) {
      EXPECT_TRUE(throws(Kind::corrupt, "size", [&] { ChainRunner(codec, size).decode(stored); })) << codec;
    }
  }
}

TEST(BytesCodecs, RefuseEveryTruncation) {
  for (const std::string& codec : codecs) {
    ChainRunner chain(codec, plain.size());
    for (ByteVector stored = chain.encode(plain); !stored.empty();) {
      stored.resize(stored.size() - std::min<size_t>(stored.size(), stored.size() % 29 + 1));
      ASSERT_TRUE(throws(Kind::corrupt, "chunk", [&] { chain.decode(stored); }))
          << codec << " at " << stored.size();
    }
  }
}

// Codecs without a checksum may give wrong values, but only the sanitizers may have a say in how.
TEST(BytesCodecs, MeetDamageWithAnErrorOrUnderAChecksumTheRightValues) {
  for (const std::string& codec : codecs) {
    const bool checked = codec.find("32") != std::string::npos || codec.find("gzip") != std::string::npos ||
                         codec.starts_with("zlib");
    ChainRunner chain(codec, plain.size());
    const ByteVector whole = chain.encode(plain);
    Random random(1);
    for (int i = 0; i < 300; ++i) {
      ByteVector stored = whole;
      stored[random.between(0, std::min<int64_t>(random.pick({40, 9999}), std::ssize(stored) - 1))] ^=
          1 << random.between(0, 7);
      try {
        ASSERT_TRUE(chain.decode(stored) == plain || !checked) << codec;
      } catch (const Error& error) {
        ASSERT_THAT(error.kind(), testing::AnyOf(Kind::corrupt, Kind::unsupported, Kind::limit))
            << codec << ": " << error.what();
      }
    }
  }
}

TEST(BytesCodecs, ReadSeveralFramesOrMembers) {
  for (const std::string& codec : codecs) {
    if (codec != "zstd" && codec != "gzip" && codec != "bz2" && codec != "lzma:1") continue;
    const ByteVector one = ChainRunner(codec, plain.size()).encode(plain);
    EXPECT_TRUE(ChainRunner(codec, 2 * plain.size()).decode(one + one) == plain + plain) << codec;
  }
}

TEST(Deflate, EitherNameReadsEitherFraming) {
  ChainRunner gzip("gzip", plain.size());
  ChainRunner zlib("zlib", plain.size());
  EXPECT_EQ(gzip.encode(plain)[0], 0x1f);
  EXPECT_EQ(zlib.encode(plain)[0], 0x78);
  EXPECT_TRUE(gzip.decode(zlib.encode(plain)) == plain);
  EXPECT_TRUE(zlib.decode(gzip.encode(plain)) == plain);
}

TEST(Zstd, ReadsAFrameWithoutAContentSize) {
  const ByteVector inner = ChainRunner("gzip:0", 300000).encode(ByteVector(300000, 1));
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_contentSizeFlag, 0);
  ByteVector stored(inner.size());
  stored.resize(ZSTD_compress2(context.get(), stored.data(), stored.size(), inner.data(), inner.size()));
  ASSERT_EQ(ZSTD_getFrameContentSize(stored.data(), stored.size()), ZSTD_CONTENTSIZE_UNKNOWN);
  EXPECT_TRUE(ChainRunner("zstd", inner.size()).decode(stored) == inner);
  EXPECT_TRUE(ChainRunner("gzip+zstd", 300000).decode(stored) == ByteVector(300000, 1));
}

TEST(Zstd, WritesItsChecksumOnlyWhenAsked) {
  const auto has_checksum = [](const char* codec) {
    return (ChainRunner(codec, plain.size()).encode(plain)[4] & 4) != 0;
  };
  EXPECT_TRUE(has_checksum("zstd:checksum=true"));
  EXPECT_FALSE(has_checksum("zstd"));
}

TEST(Checksum, APartIsVerifiedWithTheWhole) {
  const ByteVector large = Random(1).field(1 << 20);
  ChainRunner chain("blosc+crc32c", large.size());
  ByteVector stored = chain.encode(large);
  stored[stored.size() - 10] ^= 1;
  EXPECT_TRUE(throws(Kind::corrupt, "checksum", [&] { chain.decode(stored, {.count = 1, .stride = 1}); }));
}

TEST(Registry, NamesTheLibraryOfACodecThatIsNotBuilt) {
  const bool built = std::find(codecs.begin(), codecs.end(), "lzma:1") != codecs.end();
  EXPECT_EQ(!throws(Kind::unsupported, "install liblzma", [] { ChainRunner("lzma", 1).encode({1}); }), built);
}

}  // namespace test
