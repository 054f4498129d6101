// The variables, files and commands in which a user keeps credentials.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>

namespace zarr::core {

// `given` or, if that is empty, the first of these variables that is not.
std::string given_or_variable(std::string given, std::initializer_list<const char*> names);

// With a leading "~/" for the home folder. Empty if there is no such file.
std::optional<std::string> read_user_file(std::string path);

// What a shell command prints. Throws Kind::denied if it fails or takes too long.
std::string output_of_command(const std::string& command, double timeout_seconds);

}  // namespace zarr::core
