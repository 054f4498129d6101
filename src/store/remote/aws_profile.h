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
  // From the `services` section that the profile names, or else its own. Empty if there is none.
  std::string s3_endpoint() const;
  // Empty if the profile has none. A credential_process gets `timeout_seconds`.
  Credentials credentials(double timeout_seconds) const;

 private:
  std::string name_;
  bool must_exist_;
  bool exists_ = false;
  std::map<std::string, std::string> values_;
  std::string config_;  // the text of the file
};

// From the profile if one is named here, or else from the variables, or else from the usual profile.
Credentials find_aws_credentials(const std::string& profile, double timeout_seconds);

}  // namespace zarr::core
