// Some elements of a variable in memory, as its own encoding or another has them.
#pragma once

#include "chunks/chunk_io.h"
#include "dataset/variable_set.h"

namespace zarr::core {

// It keeps its memory from one read to the next.
class Block {
 public:
  // `box` is counted from the window's start. The result is in C order, and valid until the next call.
  Bytes read(const VariablePart& from, const Box& box, Team& team);
  // Throws Kind::out_of_range for a value that `to` cannot hold exactly.
  Bytes read_as(const VariablePart& from, const Box& box, const Encoding& to, Team& team);

 private:
  Buffer stored_;
  Buffer recoded_;
  std::unique_ptr<Arena> text_;
  Strings strings_;
  std::optional<StringInput> texts_;
};

// Writes the `part` of a box whose `elements` are given. Both are counted from the window's start. No other
// process may write these chunks.
void write_block(const VariablePart& to, const Box& box, Bytes elements, const Box& part, Team& team);

// Whether `held`, which was read from a box of `holder`, is what a write of `wanted` would have left there.
// That differs from `wanted` where filters round.
bool is_stored_form(const VariablePart& holder, const Box& box, Bytes held, Bytes wanted, Team& team);

}  // namespace zarr::core
