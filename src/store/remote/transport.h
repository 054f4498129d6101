// One try of one HTTP request, with libcurl.
#pragma once

#include <atomic>

#include "store/remote/message.h"

namespace zarr::core {

struct Exchange {
  enum class Outcome { answered, unreachable, broken, timed_out, hopeless };

  Outcome outcome = Outcome::answered;
  HttpResponse response = {};
  std::string problem = {};  // unless it was answered
};

class Transport {
 public:
  explicit Transport(const RemoteSettings& settings);

  // Blocks, and lets another lane compute meanwhile. Follows no redirect.
  Exchange perform(const HttpRequest& request) const;

 private:
  double timeout_seconds_;
  size_t most_connections_;
  std::string proxy_;
  std::string ca_bundle_;
  mutable std::atomic<bool> try_ca_folder_{true};
};

}  // namespace zarr::core
