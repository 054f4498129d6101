// Parsers that are called directly. None of them opens a file or a connection.
#include <zip.h>

#include <algorithm>

#include "base/json/json.h"
#include "cf/time_code.h"
#include "cli/slice.h"
#include "fuzz/targets.h"
#include "store/buffer_value.h"
#include "store/open.h"
#include "store/remote/listing.h"
#include "store/remote/message.h"
#include "store/url.h"
#include "store/zip/zip.h"

namespace fuzz {
namespace {

using namespace zarr::core;

bool is_accepted(FunctionRef<void()> parse) {
  try {
    parse();
    return true;
  } catch (const Error& error) {
    require(error.kind() != Kind::internal, "bad input is not an internal error");
    return false;
  }
}

bool run_json(const std::string& input) {
  Json json;
  if (!is_accepted([&] { json = Json::parse(input); })) return false;
  require(Json::parse(json.compact()) == json && Json::parse(json.indented()) == json,
          "JSON survives printing");
  require(json.brief().size() < 1000, "a brief form is brief");
  if (json.is_number()) is_accepted([&] { json.real(), json.integer(); });
  return true;
}

Inputs json_seeds() {
  return {R"({"a": [1, -0.5e+10, NaN, -Infinity, 18446744073709551615], "\u0000\ud800": {"b": null}})",
          "\xef\xbb\xbf[true, false, \"\\u0001n1 \\ud83d\\ude00 \xc3\xa4\\n\"]",
          std::string("\xff\xfe[\0]\0", 6), "7.0"};
}

bool run_url(const std::string& input) {
  const auto is_plain = [](const std::string& text) {
    return std::all_of(text.begin(), text.end(), [](char letter) { return letter > ' ' && letter < 127; });
  };
  require(is_plain(percent_encode(input)) && is_plain(mend_url_part(input)), "text stays text in a URL");
  if (input.find('\0') != std::string::npos) return false;  // C strings hold none
  require(percent_decode(percent_encode(input)) == input, "encoding can be undone");
  without_secrets(input);
  local_path(input);
  std::string path;
  is_accepted([&] { path = normal_path(input); });
  require(path.empty() || is_valid_key(path), "a path stays in its store");
  const auto url = WebUrl::parse(input);
  if (!url) return false;
  require(is_plain(url->path + url->query), "a request line cannot be split");
  require(url->origin.find_first_of("\r\n @") == std::string::npos, "an origin is a scheme and a host");
  require(url->path.empty() || url->path[0] == '/', "a path starts with a slash");
  return true;
}

Inputs url_seeds() {
  return {"https://me:p%40ss@data.test:443/a b/c.zarr?token=1%2B#top", "http://[::1]:8080",
          "s3://bucket/a//b/../c", "file://localhost/data/%C3%A4.zip"};
}

#ifdef ZARR_HAVE_REMOTE
bool run_listing(const std::string& input) {
  HttpResponse response;
  response.status = 403;
  response.body = as_bytes(input);
  Complaint::of(response);
  size_t entries = parse_azure_listing(response.body).entries.size();
  is_accepted([&] { entries += parse_s3_listing(response.body).entries.size(); });
  require(entries <= input.size(), "a listing does not multiply");
  return entries > 0;
}

Inputs listing_seeds() {
  return {
      "<?xml version='1.0'?><ListBucketResult><EncodingType>url</EncodingType><IsTruncated>true</IsTruncated>"
      "<NextContinuationToken>a&amp;b</NextContinuationToken><Contents><Key>v/c+%2F0</Key><Size>12</Size></"
      "Contents>"
      "<CommonPrefixes><Prefix><![CDATA[g/]]></Prefix></CommonPrefixes></ListBucketResult>",
      "<EnumerationResults><Blobs><Blob><Name Encoded='true'>%01v</Name><Properties><Content-Length>3"
      "</Content-Length><ResourceType>directory</ResourceType></Properties></Blob><BlobPrefix><Name>&#x20;/</"
      "Name>"
      "</BlobPrefix></Blobs><NextMarker>2</NextMarker></EnumerationResults>",
      "<Error><Code>NoSuchKey</Code><Message>gone</Message></Error>",
      R"({"error": "invalid_grant", "error_description": "expired"})"};
}
#endif

bool run_slice(const std::string& input) {
  const Shape shape = {7, 0, INT64_MAX, 1};
  try {
    const auto ranges = zarrctl::Slice(input).resolve(shape, {"time", "", "x", "y"});
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      const Range& range = ranges.at(axis);
      const auto is_inside = [&](int64_t position) { return position >= 0 && position < shape[axis]; };
      require(range.count == 0 ||
                  (is_inside(range.start) && is_inside(zarrctl::index_at(range, range.count - 1))),
              "a slice stays in its array");
    }
    return true;
  } catch (const Error& error) {
    require(error.kind() == Kind::invalid_argument, "a bad slice is wrong usage");
    return false;
  }
}

Inputs slice_seeds() { return {"0:10,:,5", "[..., -1]", "::-2, 1:, -9223372036854775808::+3,"}; }

// Lines of units, a calendar, a date and a time.
bool run_time(const std::string& input) {
  std::vector<std::string_view> lines = split(input, '\n');
  lines.resize(4);
  return is_accepted([&] {
    const TimeCode code(lines[0], lines[1]);
    require(TimeCode(code.units(), lines[1]).means_the_same_as(code), "units keep their meaning");
    is_accepted([&] { print_date(code.date(Number::of_real(parse_number<double>(lines[3]).value_or(0)))); });
    const Period period = parse_date(lines[2], code.calendar());
    require(period.begin < period.end, "a date lasts");
    if (const auto date = date_of(period.begin, code.calendar()))
      require(parse_date(print_date(*date), code.calendar()).begin == period.begin,
              "a date survives printing");
    for (const Type type : {Type::int32, Type::int64, Type::float32, Type::float64}) {
      is_accepted([&] {
        require(code.instant(code.exactly(period.begin, type)) == period.begin,
                "an exact time gives its date back");
      });
    }
  });
}

Inputs time_seeds() {
  return {"days since 1850-01-01 00:00:00\nnoleap\n2000-02-28T12:00:00.5Z\n1e9",
          "hours since 1-1-1 0:0:0 +01:00\nstandard\n1582-10-15\n-0.25",
          "months since 2000-01\n360_day\n-0044-03\nnan",
          "nanoseconds since 1970-01-01T00:00:00 UTC\njulian\n1999\n1e300"};
}

bool run_zip(const std::string& input) {
  return is_accepted([&] {
    const auto store = open_remote_zip(
        "fuzz.zip", 0, [&] { return std::make_unique<BufferValue>(nullptr, as_bytes(input)); });
    store->walk("", true, [&](const std::string& key, int64_t) {
      require(is_valid_key(key), "an entry's name stays in the store");
      is_accepted([&] {
        const auto value = store->open(key);
        require(value != nullptr, "what is listed can be opened");
        // Readers refuse what is larger than a document or their chunk can be.
        if (value->size() > 1 << 20) return;
        Byte last[1];
        if (value->size() > 0) store->open(key, size_only)->read(value->size() - 1, last);
        value->whole();
      });
    });
  });
}

std::string zip_of(const Inputs& names, int method) {
  static constexpr std::string_view content =
      R"({"zarr_format": 3, "node_type": "group"}                    )";
  zip_source_t* memory = zip_source_buffer_create(nullptr, 0, 0, nullptr);
  zip_source_keep(memory);
  zip_t* archive = zip_open_from_source(memory, ZIP_TRUNCATE, nullptr);
  for (const std::string& name : names) {
    const zip_int64_t index =
        zip_file_add(archive, name.c_str(), zip_source_buffer(archive, content.data(), content.size(), 0), 0);
    zip_set_file_compression(archive, index, method, 0);
    zip_file_set_mtime(archive, index, 1000000000, 0);
  }
  require(zip_close(archive) == 0 && zip_source_open(memory) == 0, "libzip writes a seed");
  std::string bytes(4096, '\0');
  bytes.resize(zip_source_read(memory, bytes.data(), bytes.size()));
  zip_source_free(memory);
  return bytes;
}

Inputs zip_seeds() {
  return {zip_of({"top/zarr.json", "top/v/c/0", "__MACOSX/x"}, ZIP_CM_STORE),
          zip_of({"./zarr.json", "../out", "/etc/x", "a\\..\\..\\b", "g//\xc3\xa4"}, ZIP_CM_DEFLATE)};
}

}  // namespace

std::vector<Target> core_targets() {
  return {
      {"json", run_json, json_seeds},           {"urls", run_url, url_seeds},
#ifdef ZARR_HAVE_REMOTE
      {"listings", run_listing, listing_seeds},
#endif
      {"slices", run_slice, slice_seeds},       {"times", run_time, time_seeds}, {"zip", run_zip, zip_seeds}};
}

}  // namespace fuzz
