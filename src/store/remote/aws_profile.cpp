#include "store/remote/aws_profile.h"

#include "base/error.h"
#include "base/json/json.h"
#include "base/secrets.h"
#include "store/remote/dates.h"
#include "store/remote/environment.h"

namespace zarr::core {
namespace {

std::string path_from(const char* variable, const char* usual) {
  const std::string path = given_or_variable("", {variable});
  return path.empty() ? usual : path;
}

// As "profile name", from a line such as `[profile  "name"] # remark`.
std::string section_of(std::string_view line) {
  std::string name(trim(line.substr(1, line.find(']') - 1)));
  std::erase(name, '"');
  for (const std::string_view kind : {"profile ", "services "}) {
    if (name.starts_with(kind)) return concat(kind, trim(name.substr(kind.size())));
  }
  return name;
}

// Adds a section's settings to `values`, and returns whether there is such a section.
bool read_section(std::string_view text, std::string_view section,
                  std::map<std::string, std::string>& values) {
  bool exists = false;
  bool inside = false;
  std::string parent;  // a key without a value, under which lines with more indentation nest
  size_t parent_indent = 0;
  for (const std::string_view raw : split(text, '\n')) {
    const std::string_view line = trim(raw);
    if (line.starts_with('[')) {
      inside = section_of(line) == section;
      exists = exists || inside;
      parent.clear();
    }
    const size_t equals = line.find('=');
    if (!inside || equals == std::string_view::npos || line.starts_with('#') || line.starts_with(';'))
      continue;
    const std::string key = lower_case(trim(line.substr(0, equals)));
    const std::string_view value = trim(line.substr(equals + 1));
    const size_t indent = raw.find(line[0]);
    const bool is_nested = !parent.empty() && indent > parent_indent;
    values[is_nested ? concat(parent, '.', key) : key] = value;
    if (is_nested) continue;
    parent = value.empty() ? key : "";
    parent_indent = indent;
  }
  return exists;
}

Credentials parse_process_output(const std::string& output) {
  Credentials credentials;
  try {
    const Json json = Json::parse(output);
    credentials.set("access_key_id", json.at("AccessKeyId").string());
    credentials.set("secret_access_key", json.at("SecretAccessKey").string());
    if (const Json& token = json.get("SessionToken"); !token.is_null())
      credentials.set("session_token", token.string());
    if (const Json& time = json.get("Expiration"); !time.is_null())
      credentials.expires = parse_iso_time(time.string()).value_or(-1);
    if (json.at("Version").integer() == 1 && credentials.expires >= 0) return credentials;
  } catch (const Error&) {
    // Its message would quote the secrets.
  }
  throw Error(Kind::denied,
              "the command must print JSON with Version 1, AccessKeyId and SecretAccessKey, and any "
              "Expiration in ISO 8601");
}

}  // namespace

AwsProfile::AwsProfile(const std::string& name)
    : name_(given_or_variable(name, {"AWS_PROFILE", "AWS_DEFAULT_PROFILE"})),
      must_exist_(!name_.empty() && name_ != "default") {
  if (name_.empty()) name_ = "default";
  config_ = read_user_file(path_from("AWS_CONFIG_FILE", "~/.aws/config")).value_or("");
  const auto keys = read_user_file(path_from("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials"));
  if (name_ == "default") exists_ |= read_section(config_, name_, values_);
  exists_ |= read_section(config_, "profile " + name_, values_);
  exists_ |= read_section(keys.value_or(""), name_, values_);
}

std::string AwsProfile::s3_endpoint() const {
  const std::string name = get("services");
  std::map<std::string, std::string> services;
  // Otherwise data that is meant for another server would go to Amazon.
  if (!name.empty() && !read_section(config_, "services " + name, services))
    throw Error(Kind::invalid_argument, "the AWS profile ", quote(name_), " names the services ", quote(name),
                ", but the config file has no such section");
  const std::string endpoint = services["s3.endpoint_url"];
  return endpoint.empty() ? get("endpoint_url") : endpoint;
}

std::string AwsProfile::get(const std::string& key) const {
  const auto found = values_.find(key);
  return found == values_.end() ? "" : found->second;
}

Credentials AwsProfile::credentials(double timeout_seconds) const {
  return in_context("the AWS profile " + quote_first_word(name_), [&] {
    if (must_exist_ && !exists_)
      throw Error(Kind::invalid_argument, "it is in neither the config nor the credentials file");
    Credentials credentials;
    // The keys beside a role are those that assume it, and would act as someone else.
    const bool has_role = !get("role_arn").empty();
    for (const std::string key : {"access_key_id", "secret_access_key", "session_token"})
      credentials.set(key, has_role ? "" : get("aws_" + key));
    if (!credentials.empty()) return credentials;
    if (const std::string command = get("credential_process"); !command.empty() && !has_role)
      return in_context("credential_process",
                        [&] { return parse_process_output(output_of_command(command, timeout_seconds)); });
    if (has_role || !get("sso_session").empty() || !get("sso_start_url").empty()) {
      throw Error(
          Kind::denied,
          "libzarr does not assume roles or sign on; use another profile that has \"credential_process = "
          "aws configure export-credentials --profile ",
          escape_controls(name_), "\", or the option anonymous=true");
    }
    return credentials;
  });
}

Credentials find_aws_credentials(const std::string& profile, double timeout_seconds) {
  Credentials credentials;
  credentials.set("access_key_id", given_or_variable("", {"AWS_ACCESS_KEY_ID"}));
  credentials.set("secret_access_key", given_or_variable("", {"AWS_SECRET_ACCESS_KEY"}));
  if (!profile.empty() || credentials.empty()) return AwsProfile(profile).credentials(timeout_seconds);
  if (credentials.access_key_id.empty() || credentials.secret_access_key.empty())
    throw Error(Kind::invalid_argument, "only one of AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY is set");
  credentials.set("session_token", given_or_variable("", {"AWS_SESSION_TOKEN"}));
  return credentials;
}

}  // namespace zarr::core
