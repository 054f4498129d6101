// libcurl handles with their open connections, shared by the remote stores of a process.
#pragma once

#include <curl/curl.h>

#include <memory>
#include <string>

namespace zarr::core {

using CurlHandle = std::unique_ptr<CURL, decltype(&curl_easy_cleanup)>;

// Each holds up to three descriptors, and most of those that the process may have are its host's.
size_t most_connections();

// These give a handle without options: one that has been connected to `origin`, or null; and a new one.
CurlHandle take_connection(const std::string& origin);
CurlHandle new_connection();
// It outlives its store, since programs open one again and again. A forked child opens its own.
void keep_connection(const std::string& origin, CurlHandle handle, size_t most_open);

// Whether a cloud's machines serve their own credentials there. No redirect may lead a request to it.
bool is_metadata_address(const sockaddr& address);
// The same by the spelling of a host, with its port: through a proxy, we never see its address.
bool is_metadata_host(std::string_view authority);

}  // namespace zarr::core
