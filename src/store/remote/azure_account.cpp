#include "store/remote/azure_account.h"

#include "base/error.h"
#include "store/remote/environment.h"
#include "store/remote/message.h"

namespace zarr::core {
namespace {

// Microsoft publishes this account for its emulator.
constexpr std::string_view development_storage =
    "AccountName=devstoreaccount1;BlobEndpoint=http://127.0.0.1:10000/devstoreaccount1;AccountKey="
    "Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq/K1SZFPTOtr/KBHBeksoGMGw==";

Fields parse_connection_string(std::string_view text) {
  Fields fields;
  for (const std::string_view item : split(text, ';')) {
    if (trim(item).empty()) continue;
    const size_t equals = item.find('=');
    if (equals == std::string_view::npos)
      throw Error(Kind::invalid_argument,
                  R"(the connection string must have the form "Name=value;Name=value")");
    fields.emplace_back(lower_case(trim(item.substr(0, equals))), trim(item.substr(equals + 1)));
  }
  const bool is_emulated = lower_case(find_field(fields, "usedevelopmentstorage")) == "true";
  return is_emulated ? parse_connection_string(development_storage) : fields;
}

Fields read_variables() {
  return {{"accountname", given_or_variable("", {"AZURE_STORAGE_ACCOUNT", "AZURE_STORAGE_ACCOUNT_NAME"})},
          {"accountkey", given_or_variable("", {"AZURE_STORAGE_KEY", "AZURE_STORAGE_ACCOUNT_KEY"})},
          {"sharedaccesssignature", given_or_variable("", {"AZURE_STORAGE_SAS_TOKEN"})}};
}

}  // namespace

void complete_azure_settings(RemoteSettings& settings) {
  const std::string text = given_or_variable(settings.connection_string, {"AZURE_STORAGE_CONNECTION_STRING"});
  Fields found = text.empty() ? read_variables() : parse_connection_string(text);
  const auto get = [&](std::string_view name, std::string_view usual = "") {
    return std::string(find_field(found, name).empty() ? usual : find_field(found, name));
  };
  // One account's secrets must not go to another.
  if (!settings.account.empty() && get("accountname", settings.account) != settings.account) found.clear();
  if (settings.account.empty()) settings.account = get("accountname");
  if (settings.endpoint.empty()) settings.endpoint = get("blobendpoint");
  if (settings.credentials.empty()) {
    settings.credentials.set("account_key", get("accountkey"));
    settings.credentials.set("sas_token", get("sharedaccesssignature"));
  }
  if (settings.account.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789") != std::string::npos)
    throw Error(Kind::invalid_argument,
                "the name of a storage account has only lower-case letters and digits");
  if (!settings.endpoint.empty()) return;
  if (settings.account.empty()) {
    throw Error(Kind::invalid_argument,
                "no storage account is named; set the option account, AZURE_STORAGE_ACCOUNT or "
                "AZURE_STORAGE_CONNECTION_STRING");
  }
  settings.endpoint = concat(get("defaultendpointsprotocol", "https"), "://", settings.account, ".blob.",
                             get("endpointsuffix", "core.windows.net"));
}

}  // namespace zarr::core
