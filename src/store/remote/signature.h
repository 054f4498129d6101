// Signature version 4, which S3 and Google's HMAC keys share but for some names.
#pragma once

#include "base/threads/fork_safety.h"
#include "store/remote/message.h"

namespace zarr::core {

struct SigningScheme {
  std::string_view name;
  std::string_view header_prefix;
  std::string_view service;
};

constexpr SigningScheme amazon_scheme{"AWS4", "x-amz-", "s3"};
constexpr SigningScheme google_scheme{"GOOG4", "x-goog-", "storage"};

class Signer {
 public:
  explicit Signer(const SigningScheme& scheme) : scheme_(scheme) {}

  // Signs the address, every header and the body, so the server also notices a body that was damaged.
  void sign(HttpRequest& request, const Credentials& credentials, std::string_view region,
            int64_t seconds) const;

 private:
  // Deriving it takes four times as long as using it, and it holds for a day.
  std::string key_for(const std::string& secret, const std::string& scope) const;

  const SigningScheme scheme_;
  mutable Mutex mutex_;
  mutable std::string secret_;
  mutable std::string scope_;
  mutable std::string key_;
};

}  // namespace zarr::core
