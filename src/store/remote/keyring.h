// Holds a store's credentials, and fetches new ones before they expire.
#pragma once

#include <memory>
#include <mutex>

#include "base/credentials.h"
#include "base/error.h"
#include "base/threads/fork_safety.h"

namespace zarr::core {

class Keyring {
 public:
  using Fetch = std::function<Credentials()>;
  using Held = std::shared_ptr<const Credentials>;

  // Without `fetch` the store is anonymous.
  explicit Keyring(Fetch fetch) : fetch_(std::move(fetch)) {}

  Held current() const;
  // The server has refused these. Returns whether there are others now.
  bool replace(const Held& refused) const;

 private:
  struct State {
    Held credentials;
    int64_t renew_at = 0;
    std::shared_ptr<const Error> failure = {};  // of the last fetch
  };
  State state() const;
  Held renew(const Held& old) const;

  const Fetch fetch_;
  PerProcess<std::mutex> one_fetch_;
  mutable Mutex mutex_;
  mutable State state_;
};

}  // namespace zarr::core
