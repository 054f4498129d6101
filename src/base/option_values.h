// The values of key-value options. The parsers throw Kind::invalid_argument.
#pragma once

#include <cstddef>
#include <string_view>

namespace zarr::core {

[[noreturn]] void refuse_value(std::string_view value, std::string_view expected);

bool parse_flag(std::string_view value);
// Such as 65536 or 256M.
size_t parse_size(std::string_view value);
size_t parse_count(std::string_view value, size_t least, size_t most);

}  // namespace zarr::core
