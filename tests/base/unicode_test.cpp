#include "base/unicode.h"

#include "support/core.h"

namespace test {

TEST(Unicode, CodesEachLengthAndLoneSurrogates) {
  const struct {
    char32_t code;
    std::string_view utf8;
  } cases[] = {{0, {"\0", 1}},           {0x7f, "\x7f"},           {0x80, "\xc2\x80"},
               {0xd7ff, "\xed\x9f\xbf"}, {0xd800, "\xed\xa0\x80"}, {0xdfff, "\xed\xbf\xbf"},
               {0xfeff, "\xef\xbb\xbf"}, {0xffff, "\xef\xbf\xbf"}, {0x10ffff, "\xf4\x8f\xbf\xbf"}};
  for (const auto& c : cases) {
    std::string text;
    append_utf8(text, c.code);
    EXPECT_EQ(text, c.utf8);
    EXPECT_EQ(is_utf8(text), !is_surrogate(c.code));
    for (const char* after : {"", "ab", "\xff"}) {
      const std::string longer = text + after;
      std::string_view rest = longer;
      EXPECT_EQ(take_code_point(rest), c.code);
      EXPECT_EQ(rest, after);
    }
  }
}

TEST(Unicode, RefusesWhatIsNotUtf8AndTakesNoneOfIt) {
  for (const std::string_view text : {"\x80", "\xc3", "\xc3(", "\xc0\x80", "\xe0\x9f\xbf", "\xed\xa0",
                                      "\xf4\x90\x80\x80", "\xf8\x88\x80\x80\x80", "\xff"}) {
    EXPECT_FALSE(is_utf8(text));
    std::string_view rest = text;
    EXPECT_FALSE(take_code_point(rest));
    EXPECT_EQ(rest, text);
  }
}

TEST(Unicode, ConvertsLongTextInBothDirections) {
  std::string text;
  std::u32string codes;
  for (int i = 0; i < 5000; ++i) {
    text += "a\xe2\x82\xac\xf0\x9f\x8c\xa1\xc3\xa9";
    codes += U"a\u20ac\U0001f321\u00e9";
  }
  EXPECT_TRUE(is_utf8(text));
  EXPECT_FALSE(is_utf8(text + "\xc3"));
  ByteVector utf32(4 * codes.size());
  EXPECT_FALSE(copy_utf8_as_utf32(text + "a", utf32));
  EXPECT_TRUE(copy_utf8_as_utf32(text, utf32));
  EXPECT_EQ(std::memcmp(utf32.data(), codes.data(), utf32.size()), 0);
  std::string back;
  append_utf32_as_utf8(back, as_text(utf32));
  EXPECT_TRUE(back == text);
}

TEST(Unicode, TranslatesUtf16OnlyIfItIsSound) {
  EXPECT_EQ(to_plain_utf8("\xff\xfe\x3c\xd8\x21\xdf\xac\x20\n"), "\xf0\x9f\x8c\xa1\xe2\x82\xac");
  EXPECT_FALSE(is_utf8(to_plain_utf8("\xff\xfe\x3c\xd8\xac\x20")));
}

}  // namespace test
