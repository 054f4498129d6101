// Repeating what a user typed in a message. A missing or wrong separator can put a secret anywhere in it.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace zarr::core {

// Where the value begins that follows the first name of a secret, such as "AccountKey=" or "token:". It is
// npos if there is no such name.
size_t find_secret(std::string_view text);
// Whether the text begins with such a name, which is no part of a longer one.
bool starts_with_secret(std::string_view text);
// With "..." in place of that value and all after it.
std::string cut_at_secret(std::string_view text);

// As quote() for a number, a plain word or a very short text. For anything else, says that it is not shown.
std::string quote_if_harmless(std::string_view text);
// As quote(), with "..." in place of all after the first name.
std::string quote_first_word(std::string_view text);

// `"thread"; did you mean "threads"?` for a key that is none of `known`. If it `may_be_secret`, it is shown
// only as far as it is a slip of the pen.
std::string describe_unknown_key(std::string_view key, std::span<const std::string> known,
                                 bool may_be_secret = false);

}  // namespace zarr::core
