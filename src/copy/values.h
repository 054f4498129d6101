// The values of one array in a copy: what there is to do, in which passes, and doing it.
#pragma once

#include "copy/pass.h"
#include "copy/target.h"

namespace zarr::core {

class ValueCopy {
 public:
  // Finds what is stored. `number` is the node's place in the copy. Both objects must outlive this one.
  ValueCopy(const CopiedNode& node, size_t number, CopyTarget& target);

  // Leaves out what an interrupted copy has stored intact. Returns how many absent chunks its watermark has
  // passed.
  int64_t drop_stored(size_t threads);
  // Leaves those out too.
  void drop_passed();

  int64_t stored_bytes() const { return stored_.total_bytes; }
  size_t least_memory() const;
  // What a compressor keeps for each thread that has used it.
  size_t compressor_bytes() const;
  void plan(const Budget& budget);
  bool needs_scratch() const { return passes_.size() > 1; }
  // Over all passes.
  int64_t bytes() const;
  std::vector<std::string> describe() const;

  void run(const WorkerGroup& workers, size_t threads, Meter& meter) const;

 private:
  struct Stage {
    std::shared_ptr<const Layout> layout;
    ChunkSet needed;
  };

  PassSide target_side() const;
  PassSide side_of(const Stage& stage, const Scratch& scratch) const;
  ChunkSet open_ended_chunks() const;
  void choose_chunks();
  ChunkSet passed() const;
  RechunkProblem problem() const;

  const CopiedNode& node_;
  const size_t number_;
  CopyTarget& target_;
  const PassSide source_;
  StoredSet stored_;
  bool stores_absent_ = false;
  size_t text_bytes_ = 0;  // of a string, on average, where they are longest

  ChunkSet source_units_;
  ChunkSet verbatim_;  // these four are the target's
  ChunkSet recoded_;
  ChunkSet recoded_units_;
  ChunkSet damaged_;

  Budget budget_{0, 1};
  std::vector<Pass> passes_;
  std::vector<Stage> stages_;  // the temporary arrays
};

}  // namespace zarr::core
