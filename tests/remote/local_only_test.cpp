// A build without the libraries that remote stores need.
#include "store/open.h"
#include "support/core.h"

namespace test {

TEST(LocalOnlyBuild, SaysWhatARemoteUrlNeeds) {
  for (const char* url : {"s3://bucket/a", "gs://bucket/a", "az://container/a", "http://127.0.0.1/a"})
    EXPECT_TRUE(throws(Kind::unsupported, "install libcurl", [&] { open_store(url, Mode::read, {}); }))
        << url;
}

}  // namespace test
