#include "store/remote/keyring.h"

#include <algorithm>

#include "base/error.h"
#include "base/threads/parallel.h"
#include "store/remote/dates.h"

namespace zarr::core {
namespace {

// Five minutes before the end, or halfway there.
int64_t time_to_renew(const Credentials& credentials) {
  if (credentials.expires == 0) return INT64_MAX;
  const int64_t now = seconds_now();
  return std::max(credentials.expires - 300, now + std::max<int64_t>(1, (credentials.expires - now) / 2));
}

}  // namespace

Keyring::State Keyring::state() const {
  const std::lock_guard lock(mutex_);
  return state_;
}

Keyring::Held Keyring::renew(const Held& old) const {
  const Waiting waiting;
  const State before = state();
  const std::lock_guard one_fetch(one_fetch_.get());
  // Another thread may have done it. If it failed, all who waited would take as long to fail, one by one.
  const State now = state();
  if (now.credentials != old) return now.credentials;
  if (now.failure && now.failure != before.failure) throw Error(*now.failure);
  Held fresh;
  try {
    fresh = std::make_shared<const Credentials>(fetch_ ? fetch_() : Credentials());
    // As when their file is being rewritten. Going on as a stranger would never ask again.
    if (fresh->empty() && old && !old->empty())
      throw Error(Kind::denied, "the credentials have expired, and no new ones were found");
  } catch (const Error& error) {
    // A passing failure of the source must not end a run whose credentials still hold.
    if (!old || (old->expires != 0 && old->expires <= seconds_now())) {
      const std::lock_guard lock(mutex_);
      state_.failure = std::make_shared<const Error>(error);
      throw;
    }
    fresh = std::make_shared<const Credentials>(*old);
  }
  const std::lock_guard lock(mutex_);
  state_ = {fresh, time_to_renew(*fresh)};
  return fresh;
}

Keyring::Held Keyring::current() const {
  const State now = state();
  return now.credentials && seconds_now() < now.renew_at ? now.credentials : renew(now.credentials);
}

bool Keyring::replace(const Held& refused) const { return *renew(refused) != *refused; }

}  // namespace zarr::core
