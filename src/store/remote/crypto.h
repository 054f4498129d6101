// Hashes and signatures from OpenSSL, which nothing else sees. Results are raw bytes.
#pragma once

#include <string>
#include <string_view>

#include "base/pieces.h"

namespace zarr::core {

// Call this before the others, and before libcurl starts.
void start_crypto();

std::string sha256(Pieces pieces);
std::string sha256(std::string_view text);
// Empty where the system forbids MD5.
std::string md5(Pieces pieces);
std::string hmac_sha256(std::string_view key, std::string_view text);
std::string rsa_sha256(std::string_view private_key_pem, std::string_view text);

// These differ in a forked child.
std::string random_hex(size_t bytes);
double random_fraction();

}  // namespace zarr::core
