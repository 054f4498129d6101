// libcurl handles with their open connections, shared by the remote stores of a process.
#pragma once

#include <curl/curl.h>

#include <memory>
#include <string>

namespace zarr::core {

// Connections are kept for as long as one of these exists. A forked child opens its own.
class Connections {
 public:
  using Handle = std::unique_ptr<CURL, decltype(&curl_easy_cleanup)>;

  Connections();
  ~Connections();
  Connections(const Connections&) = delete;
  Connections& operator=(const Connections&) = delete;

  // A handle without options; if possible, one that is connected to `origin`.
  Handle take(const std::string& origin) const;
  void give(const std::string& origin, Handle handle) const;
};

// Whether a cloud's machines serve their own credentials there. No redirect may lead a request to it.
bool is_metadata_address(const sockaddr& address);

}  // namespace zarr::core
