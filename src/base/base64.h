// Base64, as fill values use it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace zarr::core {

std::string to_base64(std::string_view bytes);

// Empty if `text` is not padded base64.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace zarr::core
