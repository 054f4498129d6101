// The variables and shared files that Amazon's own tools read.
#pragma once

#include <map>

#include "base/credentials.h"

namespace zarr::core {

class AwsProfile {
 public:
  // With an empty name, the one that AWS_PROFILE names, or the default.
  explicit AwsProfile(const std::string& name);

  // Empty if absent. A nested setting has a key such as "s3.addressing_style".
  std::string get(const std::string& key) const;
  // Empty if the profile has none. A credential_process gets `timeout_seconds`.
  Credentials credentials(double timeout_seconds) const;

 private:
  void read(const std::string& path, const std::string& section);

  std::string name_;
  bool must_exist_;
  bool exists_ = false;
  std::map<std::string, std::string> values_;
};

// From the profile if one is named here, or else from the variables, or else from the usual profile.
Credentials find_aws_credentials(const std::string& profile, double timeout_seconds);

}  // namespace zarr::core
