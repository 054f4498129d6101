// Whom a writer that wants a claim must wait for, and how long.
#pragma once

#include <chrono>
#include <map>

#include "store/claim_place.h"

namespace zarr::core {

ClaimHolder this_process(bool is_lasting);

// It was never stored whole, or is this process's, whose living claims are known without the store.
bool is_void(const ClaimHolder& holder);

[[noreturn]] void fail_at_work(const ClaimHolder& other);

// Decides, over the tries of one claim, which other holders must be waited for.
class Contest {
 public:
  explicit Contest(const ClaimHolder& self) : self_(self) {}

  // These two throw Kind::exists if waiting is of no use.
  bool is_in_the_way(const ClaimHolder& other);
  bool must_wait_for(const ClaimHolder& other);

  bool has_surely_ended(const ClaimHolder& other) const;
  // For an uneven time, or two newcomers would meet again and again.
  void pause();

 private:
  // Containers may share a host's name, and not see each other's processes.
  bool seems_dead(const ClaimHolder& other) const;

  const ClaimHolder& self_;
  std::map<std::string, std::chrono::steady_clock::time_point> first_seen_;
  int64_t pauses_ = 0;
};

}  // namespace zarr::core
