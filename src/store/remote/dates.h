// Times as the services spell them, whatever the host's locale and zone. All are seconds since 1970.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace zarr::core {

int64_t seconds_now();

// As "20130524T000000Z".
std::string print_compact_time(int64_t seconds);
// As "Fri, 24 May 2013 00:00:00 GMT".
std::string print_http_time(int64_t seconds);
// From "2013-05-24T00:00:00Z", also with a fraction or an offset.
std::optional<int64_t> parse_iso_time(std::string_view text);

}  // namespace zarr::core
