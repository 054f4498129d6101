// An array whose stored chunks have been listed, so that a job decodes those and nothing else.
#pragma once

#include "chunks/chunk_io.h"
#include "chunks/open_chunk.h"

namespace zarr::core {

struct ListedArray {
  // A chunk with something in its way is listed, so that opening it tells the fault. Keys that belong to no
  // chunk are given to `other`.
  ListedArray(ArraySnapshot array, Meter& meter, const std::function<void(const std::string&)>& other = {});

  // Throws unless the chunks that are not among the `found` ones can be read as the fill value.
  void require_readable_absence(int64_t found) const;

  // Runs task(index, team) in parallel for each chunk.
  void for_each(FunctionRef<void(const Shape&, Team&)> task) const;

  // Runs `start` and then, in parallel, `task` for each tile of a chunk; all of it again if the chunk is
  // replaced meanwhile. Returns false if it is absent. The meter gets the chunk's bytes.
  bool scan_chunk(const Shape& index, Team& team, Meter& meter, FunctionRef<void(OpenChunk&)> start,
                  FunctionRef<void(OpenChunk&, const Box&)> task) const;

  ArraySnapshot snapshot;
  ChunkSet chunks;    // all of the grid, where the store cannot list
  int64_t bytes = 0;  // of their values
};

}  // namespace zarr::core
