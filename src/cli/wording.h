// Lists, sizes, columns and advice, as people read them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace zarrctl {

using Words = std::vector<std::string>;

std::string join(const Words& words, std::string_view separator = ", ");
std::string join(const std::vector<int64_t>& numbers, std::string_view separator = ", ");

// "512 B", "1.5 MiB".
std::string size_text(double bytes);

std::string fixed_text(double value, int decimals);

// Lines with aligned columns. The last cell of a row is not padded and widens no column.
std::string columns(const std::vector<Words>& rows, std::string_view indent = "");

// `unknown format "jsno"; did you mean "json"?`, or with the choices if none is near.
std::string unknown_name(std::string_view noun, std::string_view name, const Words& choices);

}  // namespace zarrctl
