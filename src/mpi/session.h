// What is kept with a communicator from call to call.
#pragma once

#include <list>

#include "mpi/ranks.h"

namespace zarr::mpi {

// Memory that grows, and is kept so that its pages need not be found again.
class Room {
 public:
  std::byte* reserve(size_t bytes);

 private:
  std::unique_ptr<std::byte[]> memory_;
  size_t bytes_ = 0;
};

struct KeptPlan {
  Setting setting;
  std::vector<Block> blocks;
  Plan plan;
};

// A box of stored chunks, whose owners may have parts of them in their write buffers.
struct Claim {
  Shape first;
  Shape last;
  int64_t owners;

  bool operator==(const Claim&) const = default;
};

// What this rank samples of a field.
struct SampledPart {
  zarr_dtype type;
  Shape shape;
  Part cells = {};  // as the sums lie in memory
  // The last sample, and its blocks as zarr_dataset_sample_blocks() takes them.
  Part given = {};
  zarr_dtype memory_type = ZARR_STORED;
  size_t bytes = 0;
  Shape layouts = {};
};

struct Session;
struct SampledParts {
  Session* session;
  std::map<std::string, SampledPart, std::less<>> fields = {};
};

// Every rank's plans and claims have the same entries, since only collective calls change them.
struct Session {
  // Collective when first called for `comm`.
  static Session& of(MPI_Comm comm);

  explicit Session(MPI_Comm comm) : ranks(comm), writers(ranks.size()) {}

  Ranks ranks;
  int writers;
  size_t exchange_bytes = size_t{64} << 20;
  Room room;
  std::list<KeptPlan> plans;                         // the last one used comes first
  std::map<std::string, std::vector<Claim>> claims;  // by array
  // What keeps a dataset's open steps from being committed, by variable. A rank that
  // misnamed either has no entry.
  std::map<const zarr_dataset*, std::map<std::string, Error>> failed_writes;
  std::map<const zarr_dataset*, SampledParts> sampled;
};

// These need no other rank.
void require_running_mpi();
void require_usable(MPI_Comm comm);

inline Fact same_call(const char* name) { return {"are in different calls of libzarr_mpi", Digest(name)}; }

// Runs body(the session) behind the barrier to C.
template <class Body>
zarr_status collective(MPI_Comm comm, const Body& body) noexcept {
  return guard([&] { body(Session::of(comm)); });
}

}  // namespace zarr::mpi
