// The options of a store.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/credentials.h"

namespace zarr::core {

// Names with their values, in order.
using Fields = std::vector<std::pair<std::string, std::string>>;

struct OptionList {
  Fields values = {};
  CredentialSource credential_source = {};
};

// For stores behind a URL. What is left empty comes from the service's own variables and files.
struct RemoteSettings {
  size_t requests_in_flight = 128;
  size_t retries = 10;
  double timeout_seconds = 20;
  size_t part_bytes = size_t{16} << 20;
  bool anonymous = false;
  bool assume_exists = false;
  bool forbidden_is_missing = false;
  bool requester_pays = false;
  std::optional<bool> path_style = {};  // empty: decide by the endpoint and the bucket's name
  Fields headers = {};                  // with names in lower case
  Fields write_headers = {};
  std::string endpoint = {};
  std::string region = {};
  std::string profile = {};
  std::string proxy = {};
  std::string ca_bundle = {};
  std::string credentials_file = {};
  std::string billing_project = {};
  std::string account = {};
  std::string connection_string = {};
  Credentials credentials = {};
  CredentialSource credential_source = {};
};

// For a store that is netCDF files.
struct NetcdfSettings {
  std::vector<std::string> join_files = {};  // besides those of the URL
  std::string join = {};                     // the dimension
  bool unpack = false;
};

struct Settings {
  size_t threads = 1;
  std::optional<size_t> cache_bytes = {};  // empty: the library keeps what repays it, and checks that
  size_t write_buffer_bytes = 0;
  size_t background_bytes = 0;
  size_t max_chunk_bytes = size_t{4} << 30;
  bool fsync = false;
  bool store_fill_chunks = false;
  bool missing_chunks_fail = false;
  bool sole_writer = false;
  bool rewrite_steps = false;
  bool all_or_nothing = false;
  std::optional<bool> consolidated = {};  // empty: decide by the store
  RemoteSettings remote = {};
  NetcdfSettings netcdf = {};

  // The defaults, then the caller's own `defaults`, then ZARR_OPTIONS, then `options`.
  static Settings resolve(const OptionList& options, const Fields& defaults = {});

  // Throws Kind::invalid_argument for an unknown key or a bad value.
  void set(std::string_view key, std::string_view value);

  static bool is_option(std::string_view given);

  // Whether a secret is still to come, as when a shell has split "header=Name: value" at the space.
  static bool lacks_secret(std::string_view given, std::string_view value);
};

}  // namespace zarr::core
