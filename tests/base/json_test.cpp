#include "base/json/json.h"

#include <cmath>

#include "base/json/recent.h"
#include "support/core.h"

namespace test {

TEST(Json, KeepsWhatPythonWrites) {
  for (const char* text : {
           R"([NaN,Infinity,-Infinity,"NaN"])",
           R"([18446744073709551615,-1267650600228229401496703205383,9007199254740993])",
           R"([2.0,1e20,-0.0,1E-400,0.1])",
           R"({"a\u0000b":"\u0000\u0001n5\u0001"})",
           R"({"\u007f":"\u007fn5","\u007fn5":"\u007f0041\u007f"})",
           R"(["\ud800","x\udfff\ud800y","\ud83c\udf21\u00b0"])",
           R"({"z":1,"a":{"":[[],{},null,true]}})",
           R"(["\\u0000","\\","\"1\"","\n\t"])",
       }) {
    EXPECT_EQ(Json::parse(text).compact(), text);
    EXPECT_EQ(Json::parse(Json::parse(text).indented()).compact(), text);
  }
}

TEST(Json, KeepsADeleteCharacterThatIsNotEscaped) {
  EXPECT_EQ(Json::parse("{\"\x7f\":\"\x7fn5\"}").at("\x7f"), "\x7fn5");
}

TEST(Json, GivesNumbersTheirValues) {
  EXPECT_EQ(Json::parse("7.0").integer(), 7);
  EXPECT_EQ(Json::parse("9007199254740993").integer(), 9007199254740993);
  EXPECT_EQ(Json::parse("-1e999").real(), -INFINITY);
  EXPECT_EQ(Json::parse("1e-999").real(), 0);
  EXPECT_TRUE(std::isnan(Json::parse("NaN").real()));
  EXPECT_EQ(Json(2.0).compact(), "2.0");
  EXPECT_EQ(Json(1e20).compact(), "1e+20");
  EXPECT_TRUE(throws(Kind::corrupt, "integer", [] { Json::parse("7.5").integer(); }));
  EXPECT_TRUE(throws(Kind::corrupt, "overflow", [] { Json::parse("9223372036854775808").integer(); }));
}

TEST(Json, ARepeatedKeyKeepsItsFirstPlaceAndItsLastValue) {
  for (const int others : {0, 40}) {
    std::string between;
    for (int i = 0; i < others; ++i) between += concat("\"k", i, "\":0,");
    EXPECT_EQ(Json::parse(concat(R"({"a":1,"a":2,"b":3,)", between, R"("a":4,"c":5,"b":6})")).compact(),
              concat(R"({"a":4,"b":6,)", between, R"("c":5})"));
  }
}

TEST(Json, ReadsWhatEditorsSave) {
  using namespace std::string_literals;
  for (const std::string& text :
       {"\xef\xbb\xbf{\r\n\t\"\xc3\xa9\": 1\r\n}\r\n"s, "{\"\xc3\xa9\":1}\n\0"s,
        "\xff\xfe{\0\"\0\xe9\0\"\0:\0001\0}\0"s, "\xfe\xff\0{\0\"\0\xe9\0\"\0:\0001\0}"s}) {
    EXPECT_EQ(Json::parse(text).compact(), R"({"\u00e9":1})");
  }
}

TEST(Json, NamesTheCauseOfAFault) {
  const struct {
    const char* text;
    const char* words;
  } cases[] = {
      {"", "empty"},
      {"{\"a\":\n[1,", "line 2: the text ends too early"},
      {"{\"a\": \"b", "ends too early"},
      {"[1,]", "expected a value near \"]\""},
      {"{1: 2}", "a key in double quotes"},
      {"[1 2]", "near \"2\""},
      {"[1.]", "number is malformed"},
      {"[01]", "JSON"},
      {"[\"\xe9\"]", "not UTF-8"},
      {"{'a': 1}", "JSON"},
      {"[None]", "None"},
      {"[\"a\nb\"]", "control character"},
      {R"("C:\data")", "valid escape"},
      {"{} {}", "expected the end"},
      {"{\"a\": 1,\n\n \"b\": 2.50 -3,\n \"c\": 4}", "line 3: expected ',' or '}' near \"-3\""},
      {R"({"a": {1 : 2}, "a": 3})", "a key in double quotes"},
      {"[tr ue]", "expected a value"},
      {"<html>\n1.", "line 1: expected a value near \"<html>\""},
      {"\"\\", "JSON"},
      {"\"\\u12", "JSON"},
  };
  for (const auto& c : cases)
    EXPECT_TRUE(throws(Kind::corrupt, c.words, [&] { Json::parse(c.text); })) << c.text;
}

TEST(Json, NestsUpToTheLimit) {
  const auto nested = [](size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_EQ(Json::parse(nested(128)).compact(), nested(128));
  EXPECT_TRUE(throws(Kind::limit, "128", [&] { Json::parse(nested(129)); }));
  EXPECT_TRUE(throws(Kind::limit, "128", [&] {
    Json(Json::Object{{"a", Json::parse(nested(128))}}).compact();
  }));
}

TEST(RecentJson, GivesTheKeptValueOnlyForTheSameNameAndText) {
  RecentJson recent;
  // The value is not the text's, so that it tells which way the answer came.
  recent.keep("a", "[1]", "kept");
  EXPECT_EQ(recent.parse("a", "[1]").compact(), R"("kept")");
  EXPECT_EQ(recent.parse("a", "[2]").compact(), "[2]");
  EXPECT_EQ(recent.parse("b", "[1]").compact(), "[1]");
  for (int i = 0; i < 3; ++i) recent.keep("large", std::string(RecentJson::most_bytes - 3, ' '), {});
  EXPECT_EQ(recent.parse("a", "[1]").compact(), R"("kept")");
  recent.keep("one too many", "0", 0);
  EXPECT_EQ(recent.parse("a", "[1]").compact(), "[1]");
}

}  // namespace test
