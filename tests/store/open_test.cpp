// URLs for which there is no store.
#include "store/open.h"

#include "support/core.h"

namespace test {

TEST(OpenStore, NamesTheSchemesThatThereAre) {
  EXPECT_TRUE(throws(Kind::unsupported, "s3, gs, az", [] { open_store("s4://bucket/a", Mode::read, {}); }));
}

#ifndef ZARR_HAVE_REMOTE
TEST(OpenStore, SaysWhatALocalOnlyBuildLacks) {
  // No URL here names a bucket or host, so no build could send a request.
  for (const char* url : {"s3://", "gs://", "az://", "http://", "https://"})
    EXPECT_TRUE(throws(Kind::unsupported, "install libcurl", [&] { open_store(url, Mode::read, {}); }))
        << url;
}
#endif

}  // namespace test
