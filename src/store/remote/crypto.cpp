#include "store/remote/crypto.h"

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/pem.h>

#include <memory>
#include <random>

#include "base/error.h"
#include "base/hex.h"

namespace zarr::core {
namespace {

using Digest = std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)>;

std::string digest(const EVP_MD* type, Pieces pieces) {
  const Digest context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  bool ok = context && EVP_DigestInit_ex(context.get(), type, nullptr) == 1;
  for (const Bytes piece : pieces)
    ok = ok && EVP_DigestUpdate(context.get(), piece.data(), piece.size()) == 1;
  Byte result[EVP_MAX_MD_SIZE];
  unsigned size = 0;
  if (ok && EVP_DigestFinal_ex(context.get(), result, &size) == 1)
    return std::string(as_text({result, size}));
  ERR_clear_error();  // or the host's next use of TLS would find it
  return "";
}

}  // namespace

// Programs close their stores in atexit handlers, which may run after OpenSSL's own.
void start_crypto() { OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr); }

std::string sha256(Pieces pieces) {
  std::string hash = digest(EVP_sha256(), pieces);
  if (hash.empty()) throw Error(Kind::unsupported, "OpenSSL could not compute SHA-256");
  return hash;
}

std::string sha256(std::string_view text) {
  const Bytes bytes = as_bytes(text);
  return sha256(Pieces(&bytes, 1));
}

std::string md5(Pieces pieces) { return digest(EVP_md5(), pieces); }

std::string hmac_sha256(std::string_view key, std::string_view text) {
  Byte result[EVP_MAX_MD_SIZE];
  unsigned size = 0;
  if (HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), as_bytes(text).data(), text.size(), result,
           &size) == nullptr)
    throw Error(Kind::unsupported, "OpenSSL could not compute HMAC-SHA-256");
  return std::string(as_text({result, size}));
}

std::string rsa_sha256(std::string_view private_key_pem, std::string_view text) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> input(
      BIO_new_mem_buf(private_key_pem.data(), static_cast<int>(private_key_pem.size())), BIO_free);
  // Without this, OpenSSL would ask the terminal for the password of an encrypted key.
  const auto no_password = [](char*, int, int, void*) { return -1; };
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      input ? PEM_read_bio_PrivateKey(input.get(), nullptr, no_password, nullptr) : nullptr, EVP_PKEY_free);
  const Digest context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  size_t size = key ? EVP_PKEY_size(key.get()) : 0;
  std::string signature(size, '\0');
  if (!key || !context || EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr, key.get()) != 1 ||
      EVP_DigestSign(context.get(), reinterpret_cast<Byte*>(signature.data()), &size, as_bytes(text).data(),
                     text.size()) != 1) {
    ERR_clear_error();
    throw Error(Kind::denied, "the private key is not an RSA key in PEM form without a password");
  }
  signature.resize(size);
  return signature;
}

std::string random_hex(size_t bytes) {
  std::random_device device;
  std::string random(bytes, '\0');
  for (char& byte : random) byte = static_cast<char>(device());
  return to_hex(random);
}

double random_fraction() { return std::random_device()() / 0x1p32; }

}  // namespace zarr::core
