// How requests are addressed and signed. Nothing here is sent.
#include <arpa/inet.h>

#include "store/remote/connections.h"
#include "store/remote/dates.h"
#include "store/remote/service.h"
#include "store/remote/signature.h"
#include "support/core.h"

namespace test {
namespace {

constexpr int64_t may_24_2013 = 1369353600;

// Hides the developer's own variables and files.
class Requests : public testing::Test {
 protected:
  void SetUp() override { saved_ = std::exchange(environ, empty_); }
  void TearDown() override { environ = saved_; }

  static HttpRequest get(const std::string& scheme, const std::string& bucket, const Fields& options) {
    const RemoteSettings settings = Settings::resolve({options}).remote;
    const Location location{"store", bucket};
    const auto service = scheme == "s3"   ? make_s3(location, settings)
                         : scheme == "gs" ? make_google(location, settings)
                                          : make_azure(location, settings);
    return service->prepared(Service::request_for("GET", "a b/+"));
  }

 private:
  char* empty_[1] = {nullptr};
  char** saved_ = nullptr;
};

TEST_F(Requests, GoToTheServicesOwnEndpoints) {
  const struct {
    const char *scheme, *bucket;
    Fields options;
    const char* url;
  } cases[] = {
      {"s3", "data", {}, "https://data.s3.us-east-1.amazonaws.com/a%20b/%2B"},
      {"s3", "data", {{"region", "eu-west-2"}}, "https://data.s3.eu-west-2.amazonaws.com/a%20b/%2B"},
      {"s3", "data", {{"region", "cn-north-1"}}, "https://data.s3.cn-north-1.amazonaws.com.cn/a%20b/%2B"},
      {"s3", "my.data", {}, "https://s3.us-east-1.amazonaws.com/my.data/a%20b/%2B"},
      {"s3", "data", {{"addressing", "path"}}, "https://s3.us-east-1.amazonaws.com/data/a%20b/%2B"},
      {"s3", "data", {{"endpoint", "s3.example:443/"}}, "https://s3.example/data/a%20b/%2B"},
      {"s3",
       "data",
       {{"endpoint", "http://s3.example:9000"}, {"addressing", "host"}},
       "http://data.s3.example:9000/a%20b/%2B"},
      {"s3",
       "lab:data",
       {{"endpoint", "s3.example"}, {"addressing", "host"}},
       "https://s3.example/lab%3Adata/a%20b/%2B"},
      {"gs", "data", {}, "https://storage.googleapis.com/data/a%20b/%2B"},
      {"az", "data", {{"account", "lab"}}, "https://lab.blob.core.windows.net/data/a%20b/%2B"},
      {"az",
       "data",
       {{"account", "lab"}, {"sas_token", "?sv=1&sig=a%2B"}},
       "https://lab.blob.core.windows.net/data/a%20b/%2B?sv=1&sig=a%2B"},
      {"az",
       "data",
       {{"connection_string", "AccountName=lab;EndpointSuffix=core.chinacloudapi.cn"}},
       "https://lab.blob.core.chinacloudapi.cn/data/a%20b/%2B"},
      {"az",
       "data",
       {{"account", "lab"}, {"connection_string", "AccountName=other;SharedAccessSignature=sig=1"}},
       "https://lab.blob.core.windows.net/data/a%20b/%2B"},
  };
  for (const auto& c : cases) {
    HttpRequest request = get(c.scheme, c.bucket, c.options);
    request.query.clear();  // Google's is random
    EXPECT_EQ(request.url(), c.url);
    EXPECT_EQ(find_field(request.headers, "authorization"), "") << c.url;
  }
}

TEST_F(Requests, SayWhoPays) {
  EXPECT_EQ(find_field(get("s3", "data", {{"requester_pays", "true"}}).headers, "x-amz-request-payer"),
            "requester");
  EXPECT_EQ(find_field(get("gs", "data", {{"billing_project", "p"}}).headers, "x-goog-user-project"), "p");
}

TEST_F(Requests, LetNoNameChangeTheHost) {
  EXPECT_TRUE(throws(Kind::invalid_argument, "region", [] {
    get("s3", "data", {{"region", "x.example/"}});
  }));
  EXPECT_TRUE(throws(Kind::invalid_argument, "account", [] {
    get("az", "data", {{"account", "x.example/"}});
  }));
  EXPECT_TRUE(throws(Kind::invalid_argument, "AZURE_STORAGE_ACCOUNT", [] { get("az", "data", {}); }));
  EXPECT_TRUE(throws(Kind::invalid_argument, "endpoint", [] { get("s3", "lab:data", {}); }));
}

// The worked examples of the S3 API reference.
TEST(Signature, MatchesAmazonsExamples) {
  const Bytes welcome[] = {as_bytes("Welcome to "), as_bytes("Amazon S3.")};
  const std::pair<HttpRequest, const char*> cases[] = {
      {{.path = "/test.txt", .headers = {{"range", "bytes=0-9"}}},
       "f0e8bdb87c964420e857bd35b5d6ed310bd44f0170aba48dd91039c6036bdb41"},
      {{.path = "/", .query = {{"prefix", "J"}, {"max-keys", "2"}}},
       "34b48302e7b5fa45bde8084f4b7868a86f0a534bc59db6670ed5711ef69dc6f7"},
      {{.method = "PUT",
        .path = Service::request_for("PUT", "test$file.text").path,
        .headers = {{"date", print_http_time(may_24_2013)}, {"x-amz-storage-class", "REDUCED_REDUNDANCY"}},
        .body = welcome},
       "98ad721746da40c64f1a55b78f14c238d841ea1380cd77a1b5971af0ece108bd"},
  };
  for (auto [request, signature] : cases) {
    request.origin = "https://examplebucket.s3.amazonaws.com";
    Signer(amazon_scheme)
        .sign(request, {"AKIAIOSFODNN7EXAMPLE", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"}, "us-east-1",
              may_24_2013);
    EXPECT_THAT(std::string(find_field(request.headers, "authorization")), testing::EndsWith(signature));
  }
}

TEST(Dates, AreReadWithAnyOffset) {
  for (const char* text :
       {"2013-05-24T00:00:00Z", "2013-05-24T00:00:00.250+00:00", "2013-05-23T18:30:00-0530"})
    EXPECT_EQ(parse_iso_time(text), may_24_2013) << text;
  for (const char* text : {"", "tomorrow", "2013-05-24T00:00:xxZ", "2013-05-24T00:00:00+"})
    EXPECT_EQ(parse_iso_time(text), std::nullopt) << text;
}

TEST(Url, ShowsNoSecret) {
  const std::pair<const char*, const char*> cases[] = {
      {"https://me:pass@host:8/a@b?token=1", "https://host:8/a@b"},
      {"https://host:8/a@b", "https://host:8/a@b"},
      {"s3://key:se/cr+et@bucket/a", "s3://bucket/a"},
      {"https://me:p@ss@[::1]/a", "https://[::1]/a"},
      {"folder/a?b", "folder/a?b"},
      {"lr=0.1,seed=2/a b@c", "lr=0.1,seed=2/a b@c"},
      {"s3://lab:data/year=2020", "s3://lab:data/year=2020"},
      {"http://token:80/a", "http://token:80/a"},
      {"https:/me:pass@host/a?code=1", "...@host/a"},
      {"az://data/a&sig=1", "az://data/a&sig=..."},
      {"az://AccountName=lab;AccountKey=a/b==", "az://AccountName=lab;AccountKey=..."},
  };
  for (const auto& [url, shown] : cases) EXPECT_EQ(without_secrets(url), shown);
}

TEST(Url, IsMendedButNotEncodedTwice) {
  const WebUrl url = WebUrl::parse("HTTP://me:p%40@Host:80/a b/%20/100%/\xc3\xa9?x=1&y=%2B#part").value();
  EXPECT_EQ(concat(url.origin, '|', url.login, '|', url.path, '|', url.query),
            "http://host|me:p@|/a%20b/%20/100%25/%C3%A9|x=1&y=%2B");
  for (const char* text : {"http://", "http://host:port/", "http://ho st/", "ftp://host/", "h#://"})
    EXPECT_FALSE(WebUrl::parse(text)) << text;
}

// This only compares numbers: no socket is made.
TEST(Connections, TellMetadataAddressesFromOthers) {
  const auto is_refused = [](const char* text) {
    sockaddr_in ipv4{};
    sockaddr_in6 ipv6{};
    ipv4.sin_family = AF_INET;
    ipv6.sin6_family = AF_INET6;
    if (inet_pton(AF_INET, text, &ipv4.sin_addr) == 1)
      return is_metadata_address(reinterpret_cast<sockaddr&>(ipv4));
    return inet_pton(AF_INET6, text, &ipv6.sin6_addr) == 1 &&
           is_metadata_address(reinterpret_cast<sockaddr&>(ipv6));
  };
  for (const char* text : {"169.254.169.254", "169.254.170.2", "fd00:ec2::254", "::ffff:169.254.169.254"})
    EXPECT_TRUE(is_refused(text)) << text;
  for (const char* text : {"127.0.0.1", "::1"}) EXPECT_FALSE(is_refused(text)) << text;
  for (const char* host :
       {"169.254.169.254:80", "2852039166", "[fd00:ec2::254]:80", "Metadata.google.internal."})
    EXPECT_TRUE(is_metadata_host(host)) << host;
  for (const char* host : {"127.0.0.1:80", "[::1]", "localhost"})
    EXPECT_FALSE(is_metadata_host(host)) << host;
}

}  // namespace
}  // namespace test
