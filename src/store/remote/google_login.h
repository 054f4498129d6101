// Google's variables, and its application-default credentials.
#pragma once

#include "base/settings.h"

namespace zarr::core {

// Empty if there are none. A file of credentials is traded for a token, which takes a request.
Credentials find_google_credentials(const RemoteSettings& settings);

}  // namespace zarr::core
