// Numbers, columns and advice, as people read them.
#pragma once

#include "base/shape.h"
#include "base/size_text.h"
#include "base/text.h"

namespace zarrctl {

// A name that zarrctl declares too, such as Output, means zarrctl's own; the core's is then core::Output.
namespace core = zarr::core;
using namespace core;

using Words = std::vector<std::string>;

// The command line is at fault.
template <class... Parts>
Error usage_error(const Parts&... parts) {
  return Error(Kind::invalid_argument, parts...);
}

std::string fixed_text(double value, int decimals);
std::string significant_text(double value, int digits = 6);

// Lines with aligned columns. The last cell of a row is not padded and widens no column.
std::string columns(const std::vector<Words>& rows, std::string_view indent = "");

// As quote(), for a word of the command line. Of a URL, which may hold secrets, only the scheme is given.
std::string quote_argument(std::string_view word);

// As unknown_name(), for a command or an option, in whose place there may be a secret.
std::string unknown_word(std::string_view noun, std::string_view word, const Words& choices);

// `unknown format "jsno"; did you mean "json"?`, or with the choices if none is near.
std::string unknown_name(std::string_view noun, std::string_view name, const Words& choices);

}  // namespace zarrctl
