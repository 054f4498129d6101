#include "base/credentials.h"

#include "base/error.h"

namespace zarr::core {
namespace {

constexpr std::pair<std::string_view, std::string Credentials::*> credential_fields[] = {
    {"access_key_id", &Credentials::access_key_id}, {"secret_access_key", &Credentials::secret_access_key},
    {"session_token", &Credentials::session_token}, {"bearer_token", &Credentials::bearer_token},
    {"account_key", &Credentials::account_key},     {"sas_token", &Credentials::sas_token},
};

}  // namespace

std::vector<std::string> Credentials::keys() {
  std::vector<std::string> names;
  for (const auto& member : credential_fields) names.emplace_back(member.first);
  return names;
}

bool Credentials::set(std::string_view key, std::string_view value) {
  value = trim(value);
  for (const auto& [name, member] : credential_fields) {
    if (name != key) continue;
    if (escape_controls(value) != value)
      throw Error(Kind::invalid_argument, "the ", name, " holds a line break or another control character");
    this->*member = value;
    return true;
  }
  return false;
}

}  // namespace zarr::core
