// Numbers, columns and advice, as people read them.
#pragma once

#include "base/shape.h"
#include "base/size_text.h"
#include "base/text.h"

namespace zarrctl {

namespace core = zarr::core;

// The core's words that nearly every file needs. quote() is for messages, which print_error() makes safe.
using core::concat;
using core::count_text;
using core::join;
using core::quote;
using core::Shape;
using core::size_text;

using Words = std::vector<std::string>;

// The command line is at fault.
template <class... Parts>
core::Error usage_error(const Parts&... parts) {
  return core::Error(core::Kind::invalid_argument, parts...);
}

std::string fixed_text(double value, int decimals);
std::string significant_text(double value, int digits = 6);

// Lines with aligned columns. The last cell of a row is not padded and widens no column.
std::string columns(const std::vector<Words>& rows, std::string_view indent = "");

// As quote(), for a word of the command line. Of a URL, which may hold secrets, only the scheme is given.
std::string quote_argument(std::string_view word);

// `unknown format "jsno"; did you mean "json"?`, or with the choices if none is near.
std::string unknown_name(std::string_view noun, std::string_view name, const Words& choices);

}  // namespace zarrctl
