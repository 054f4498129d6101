// Signature version 4, which S3 and Google's HMAC keys share but for some names.
#pragma once

#include "store/remote/message.h"

namespace zarr::core {

struct SigningScheme {
  std::string_view name;
  std::string_view header_prefix;
  std::string_view service;
};

constexpr SigningScheme amazon_scheme{"AWS4", "x-amz-", "s3"};
constexpr SigningScheme google_scheme{"GOOG4", "x-goog-", "storage"};

// Signs the address, every header and the body, so the server also notices a body that was damaged.
void sign_v4(HttpRequest& request, const SigningScheme& scheme, const Credentials& credentials,
             std::string_view region, int64_t seconds);

}  // namespace zarr::core
