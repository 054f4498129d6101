// Finding an Azure storage account and its credentials: in options, a connection string or variables.
#pragma once

#include "base/settings.h"

namespace zarr::core {

// Fills in the account, the endpoint and the credentials, where the options left them empty.
void complete_azure_settings(RemoteSettings& settings);

}  // namespace zarr::core
