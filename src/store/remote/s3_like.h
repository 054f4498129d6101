// What S3 and the XML API of Google Cloud Storage have in common.
#pragma once

#include "store/remote/service.h"
#include "store/remote/signature.h"

namespace zarr::core {

class S3Like : public Bucket {
 public:
  S3Like(std::string bucket, const SigningScheme& scheme, const RemoteSettings& settings,
         Keyring::Fetch fetch)
      : Bucket(settings, std::move(fetch)), bucket_(std::move(bucket)), scheme_(scheme), signer_(scheme) {}

  bool says_missing(const HttpResponse& response) const override;
  ListedPage list(const ListQuery& query) const override;
  bool copy(const std::string& from, const std::string& to, int64_t bytes) const override;
  std::string marks_header() const override { return concat(scheme_.header_prefix, "meta-zarrwrites"); }

 protected:
  void address(HttpRequest& request, const WebUrl& endpoint, bool path_style) const;
  // For work that may fail after the status 200 was sent. The caller looks at other statuses.
  HttpResponse send_long(HttpRequest request, std::string_view root) const;

  const std::string bucket_;
  const SigningScheme scheme_;
  const Signer signer_;
};

}  // namespace zarr::core
