// Options as people type them.
#include "base/option_values.h"

#include <gtest/gtest.h>

#include "base/settings.h"
#include "codec/codec_text.h"

namespace zarr::core {

TEST(OptionValues, SizesMayHaveFractionsAndAnySpellingOfTheirUnit) {
  for (const char* text :
       {"1.5G", "1.5GiB", "1.5 gb", "1.50Gi", "1536M", "1536 MB", "1610612736", "1610612736 B"})
    EXPECT_EQ(parse_size(text), size_t{3} << 29) << text;
  EXPECT_EQ(parse_size(".5k"), 512);
  for (const char* text :
       {"", "G", ".G", "1.G", "1,5G", "1.500", "1.5B", "1.5.5G", "-1G", "1e9", "1 000", "1X", "1i"})
    EXPECT_THROW(parse_size(text), Error) << text;
}

TEST(OptionValues, KeysAndChoicesIgnoreCase) {
  const Settings settings = Settings::resolve(
      {{{"Cache-Bytes", "1K"}, {"FSYNC", "On"}, {"missing_chunks", "ERROR"}, {"timeout_seconds", "30 s"}}});
  EXPECT_EQ(settings.cache_bytes, 1024);
  EXPECT_TRUE(settings.fsync && settings.missing_chunks_fail);
  EXPECT_EQ(settings.remote.timeout_seconds, 30);
  EXPECT_THROW(Settings().set("timeout_seconds", "30m"), Error);
  EXPECT_EQ(parse_format("V2"), 2);
  EXPECT_THROW(parse_format("v4"), Error);
}

TEST(OptionValues, CodecsMayBeWrittenAsOtherToolsWriteThem) {
  for (const auto& [typed, meant] :
       {std::pair{"ZSTD", "zstd"},
        {"NONE", "none"},
        {"Shuffle + ZLib:Level=4", "shuffle+zlib:level=4"},
        {"blosc:lz4", "blosc:cname=lz4"},
        {"blosc:ZSTD:3", "blosc:cname=zstd,clevel=3"},
        {"blosc:lz4,5,BitShuffle", "blosc:cname=lz4,clevel=5,shuffle=bitshuffle"},
        {"blosc:lz4:level=2", "blosc:cname=lz4,clevel=2"},
        {"My.Codec:Key=a:B", "My.Codec:Key=a:B"}})
    EXPECT_EQ(print_codec_text(parse_codec_text(typed)), meant);
  for (const char* text : {"blosc:3:5", "blosc:lz4:zstd", "blosc::3", "zstd:fast"})
    EXPECT_THROW(parse_codec_text(text), Error) << text;
}

}  // namespace zarr::core
