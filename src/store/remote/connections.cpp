#include "store/remote/connections.h"

#include <netdb.h>
#include <netinet/in.h>
#include <sys/resource.h>

#include <algorithm>
#include <vector>

#include "base/bytes.h"
#include "base/error.h"
#include "base/hex.h"
#include "base/threads/fork_safety.h"

namespace zarr::core {
namespace {

constexpr size_t most_idle = 128;

using Idle = std::vector<std::pair<std::string, CurlHandle>>;

constinit Immortal<Mutex> mutex;
constinit Immortal<PerProcess<Idle>> idle;
bool started = false;

}  // namespace

size_t most_connections() {
  rlimit descriptors{};
  if (getrlimit(RLIMIT_NOFILE, &descriptors) != 0) return most_idle;
  return std::max<size_t>(1, descriptors.rlim_cur / 8);
}

CurlHandle take_connection(const std::string& origin) {
  const std::lock_guard lock(mutex.value);
  Idle& handles = idle.value.get();
  const auto found =
      std::find_if(handles.rbegin(), handles.rend(), [&](const auto& item) { return item.first == origin; });
  if (found == handles.rend()) return {nullptr, curl_easy_cleanup};
  CurlHandle handle = std::move(found->second);
  handles.erase(std::next(found).base());
  return handle;
}

CurlHandle new_connection() {
  {
    const std::lock_guard lock(mutex.value);
    if (!started && curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
      throw Error(Kind::io, "libcurl could not start");
    started = true;
  }
  CurlHandle handle(curl_easy_init(), curl_easy_cleanup);
  if (!handle) throw std::bad_alloc();
  return handle;
}

void keep_connection(const std::string& origin, CurlHandle handle, size_t most_open) {
  curl_easy_reset(handle.get());
  CurlHandle oldest(nullptr, curl_easy_cleanup);
  const std::lock_guard lock(mutex.value);
  Idle& handles = idle.value.get();
  handles.emplace_back(origin, std::move(handle));
  if (handles.size() <= std::min(most_idle, most_open)) return;
  oldest = std::move(handles.front().second);
  handles.erase(handles.begin());
}

bool is_metadata_address(const sockaddr& address) {
  // That of virtual machines, and those of containers.
  const auto is_ipv4 = [](const Byte* b) {
    return b[0] == 169 && b[1] == 254 && ((b[2] == 169 && b[3] == 254) || b[2] == 170);
  };
  if (address.sa_family == AF_INET)
    return is_ipv4(reinterpret_cast<const Byte*>(&reinterpret_cast<const sockaddr_in&>(address).sin_addr));
  if (address.sa_family != AF_INET6) return false;
  const in6_addr& ipv6 = reinterpret_cast<const sockaddr_in6&>(address).sin6_addr;
  const std::string start = to_hex(as_text({ipv6.s6_addr, 4}));
  return start == "fd000ec2" || start == "fd2000ce" ||
         (IN6_IS_ADDR_V4MAPPED(&ipv6) && is_ipv4(ipv6.s6_addr + 12));
}

bool is_metadata_host(std::string_view authority) {
  std::string host = lower_case(authority.starts_with('[') ? authority.substr(1, authority.find(']') - 1)
                                                           : authority.substr(0, authority.find(':')));
  if (host.ends_with('.')) host.pop_back();
  if (host == "metadata.google.internal") return true;
  addrinfo numeric{};
  numeric.ai_flags = AI_NUMERICHOST;  // so nothing is looked up
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), nullptr, &numeric, &found) != 0) return false;
  const bool is_metadata = is_metadata_address(*found->ai_addr);
  freeaddrinfo(found);
  return is_metadata;
}

}  // namespace zarr::core
