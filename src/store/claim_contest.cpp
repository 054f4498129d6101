#include "store/claim_contest.h"

#include <signal.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "base/threads/parallel.h"
#include "store/local/file.h"

namespace zarr::core {
namespace {

// How long one append or update may keep its claim. After that its holder is displaced if nothing shows that
// it is alive, and otherwise the newcomer gives up.
constexpr std::chrono::seconds patience_with_unknown(10);
constexpr std::chrono::seconds patience_with_living(60);

}  // namespace

ClaimHolder this_process(bool is_lasting) {
  char host[256] = {};
  gethostname(host, sizeof host - 1);
  return {unique_name(), host[0] != '\0' ? host : "?", getpid(), is_lasting};
}

bool is_void(const ClaimHolder& holder) {
  return holder.host.empty() || is_name_of_this_process(holder.token);
}

void fail_at_work(const ClaimHolder& other) {
  throw Error(Kind::exists, "another writer is at work: process ", other.process, " on the host ",
              quote(other.host),
              other.is_lasting ? "; wait for that job to close the dataset, or end it"
                               : "; it has yet to finish or flush its append");
}

bool Contest::is_in_the_way(const ClaimHolder& other) {
  // It was wrongly given up before. Two such writers must not displace each other for ever.
  if (other.setbacks > 0) return must_wait_for(other);
  if (is_void(other)) return false;
  return (other.is_locked || (!other.is_lasting && !seems_dead(other))) && must_wait_for(other);
}

bool Contest::must_wait_for(const ClaimHolder& other) {
  const auto now = std::chrono::steady_clock::now();
  const auto waited = now - first_seen_.try_emplace(other.token, now).first->second;
  if (!other.is_locked)
    return waited < patience_with_unknown * (1 << std::clamp<int64_t>(other.setbacks, 0, 8));
  if (!other.is_lasting && waited < patience_with_living) return true;
  fail_at_work(other);
}

bool Contest::has_surely_ended(const ClaimHolder& other) const {
  return is_void(other) || (other.is_lock_trusted && !other.is_locked && seems_dead(other));
}

bool Contest::seems_dead(const ClaimHolder& other) const {
  return other.host == self_.host && other.process > 0 && other.process <= INT32_MAX &&
         (other.process == self_.process ||
          (kill(static_cast<pid_t>(other.process), 0) != 0 && errno == ESRCH));
}

void Contest::pause() {
  const Waiting waiting;
  const auto noise = static_cast<int64_t>(std::hash<std::string>()(concat(self_.token, ++pauses_)) % 1000);
  std::this_thread::sleep_for(std::chrono::microseconds(noise * std::min<int64_t>(pauses_, 50)));
}

}  // namespace zarr::core
