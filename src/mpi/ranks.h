// The ranks of a communicator, and the few ways in which they talk.
#pragma once

#include <mpi.h>

#include <chrono>
#include <functional>

#include "mpi/digest.h"
#include "mpi/outcome.h"
#include "mpi/plan.h"

namespace zarr::mpi {

void check_mpi(int code);

// MPI's own waits spin, which would take the cores from the ranks and threads that are encoding.
class Patience {
 public:
  void pause();

 private:
  std::chrono::steady_clock::time_point since_ = std::chrono::steady_clock::now();
};

// Returns the place of a request that has finished.
int wait_for_any(std::span<MPI_Request> requests, MPI_Status* status = MPI_STATUS_IGNORE);

// Something that must be the same on all ranks.
struct Fact {
  const char* difference;  // completes "the ranks ..."
  Digest digest;
};

enum Tag { plan_tag, values_tag };

// All functions that are not const are collective. Those that take an Outcome throw on all ranks or on none.
class Ranks {
 public:
  // Needs no other rank. All else but raise() needs connect() first.
  explicit Ranks(MPI_Comm comm);
  ~Ranks();
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;

  // Does nothing the second time.
  void connect(MPI_Comm comm);

  MPI_Comm comm() const { return comm_; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }
  // How many of the ranks that run on this one's cores are `counted`; at least 1.
  int32_t sharers(const std::function<bool(int)>& counted) const;

  // Has the next agreement fail. This alone needs no other rank.
  void raise(zarr_status status, const char* message) { raised_.keep(status, message); }
  // For a call without an agreement: throws that failure on this rank alone, and forgets it.
  void fail_if_raised() {
    if (!raised_.ok()) fail(std::exchange(raised_.status, ZARR_OK), raised_.message);
  }

  static constexpr size_t most_facts = 8;
  static constexpr size_t most_numbers = 2 * ZARR_MAX_RANK;
  // Throws the failure of the lowest rank that has one, or that facts differ. Each of `numbers` becomes the
  // least that any rank has. The message is always of one size, so ranks in different calls still meet.
  void agree(const Outcome& outcome, std::initializer_list<Fact> facts = {}, std::span<int64_t> numbers = {});

  // Runs `body` on every rank, and agrees on the result and on `facts`, which are made before it runs.
  template <class Body>
  void all(const Body& body, std::initializer_list<Fact> facts = {}) {
    Outcome outcome;
    outcome.attempt(body);
    agree(outcome, facts);
  }

  // Gives every rank the root's `text`.
  void broadcast(const Outcome& outcome, std::string& text);
  std::vector<char> gather_all(std::span<const char> own);
  void unite(Touched& bits);
  // Sends messages to ranks that do not expect them, at a cost that does not grow with the number of ranks.
  PlanMessages deliver(const PlanMessages& messages, Outcome& outcome);

 private:
  // As all(), for a body that calls nothing of libzarr.
  template <class Body>
  void allocate_on_all(const Body& body) {
    Outcome outcome;
    outcome.attempt_without_libzarr(body);
    agree(outcome);
  }

  void find_sharers();
  void broadcast_bytes(void* data, size_t bytes, int root);

  MPI_Comm comm_ = MPI_COMM_NULL;  // a duplicate, whose messages never meet the caller's
  int rank_ = 0;
  int size_ = 0;
  std::vector<int> sharers_;
  Outcome raised_;
};

}  // namespace zarr::mpi
