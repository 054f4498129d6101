// What proves to a remote store who is asking.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace zarr::core {

struct Credentials {
  std::string access_key_id = {};
  std::string secret_access_key = {};
  std::string session_token = {};
  std::string bearer_token = {};
  std::string account_key = {};
  std::string sas_token = {};
  int64_t expires = 0;  // in seconds since 1970; 0 if never

  // The members above that are text.
  static std::vector<std::string> keys();
  // Returns false for a key that is not one of keys(). An error never shows the value.
  bool set(std::string_view key, std::string_view value);

  bool empty() const { return *this == Credentials{.expires = expires}; }
  bool operator==(const Credentials&) const = default;
};

// Fetches fresh credentials for the store of this name.
using CredentialSource = std::function<Credentials(const std::string&)>;

}  // namespace zarr::core
