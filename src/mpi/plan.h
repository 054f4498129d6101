// Which rank owns each stored chunk, and what travels to it in which round. Nothing here calls MPI.
//
// Positions count from the corner of the box around all ranks' blocks, so one plan serves every step.
#pragma once

#include <map>

#include "mpi/part.h"

namespace zarr::mpi {

// Where stored chunks begin along one axis of that box.
struct Cuts {
  int64_t extent = 0;
  int64_t length = 0;  // of each chunk, if they are alike
  int64_t phase = 0;   // how much of the first lies before the box
  Shape ends = {};     // of each chunk, if they differ

  int64_t chunk_at(int64_t position) const;
  int64_t end_of(int64_t chunk) const;
  int64_t count() const { return chunk_at(extent - 1) + 1; }
  int64_t longest() const;
  bool operator==(const Cuts&) const = default;
};

// What is the same on all ranks.
struct Setting {
  std::vector<Cuts> cuts;
  size_t element_bytes = 0;
  size_t round_bytes = 0;
  int ranks = 0;
  int writers = 0;

  bool operator==(const Setting&) const = default;
};

// One bit for each chunk, or in a huge grid for each run of chunks: whether any rank has elements there.
using Touched = std::vector<uint64_t>;

// Gives each writer an equal run of the touched chunks, in C order: near to its own elements, in most models.
class Owners {
 public:
  Owners() = default;
  Owners(const Setting& setting, Touched touched);

  struct Turn {
    int rank;
    int64_t round;
  };
  Turn turn_of(int64_t chunk) const;
  bool owns_any(int rank) const;
  // Equal if the same chunks have the same owners.
  int64_t signature() const;

 private:
  Touched touched_;
  Shape touched_before_;  // each word
  int run_bits_ = 0;
  int64_t total_ = 0;
  int64_t chunks_per_round_ = 1;
  int64_t ranks_ = 1;
  int64_t writers_ = 1;
  int64_t owners_ = 1;
};

bool is_writer(int rank, int ranks, int writers);

// Of one stored chunk, the box around all pieces.
struct OwnedBox {
  Shape start;
  Shape count;
  size_t offset = 0;  // in the assembly buffer
  bool has_gaps = false;
};

// Both lists of streams are in the order of (owner - holder) modulo the ranks, on which all ranks agree.
struct Round {
  std::vector<Stream> held;   // in the caller's buffer
  std::vector<Stream> owned;  // in the assembly buffer
  std::vector<OwnedBox> boxes;
};

struct Plan {
  Owners owners;
  std::map<int64_t, Round> rounds;  // those in which this rank has a share
  size_t assembly_bytes = 0;
};

// For each rank, a description of pieces.
using PlanMessages = std::map<int, Shape>;

// One rank's planning. Between its three stages the ranks talk.
class Planner {
 public:
  Planner(Setting setting, int rank, const std::vector<Block>& blocks);

  Touched touched() const;
  // From the union of all ranks' touched(). Each message goes to an owner.
  PlanMessages assign(Touched touched);
  Plan finish(const PlanMessages& received);

 private:
  struct Piece {
    int64_t chunk;
    Block block;
    Pattern memory;
  };
  void split_box(const Block& block);
  void split_points(const Block& block);

  Setting setting_;
  int rank_;
  std::vector<Piece> pieces_;
  Plan plan_;
};

}  // namespace zarr::mpi
