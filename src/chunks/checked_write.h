// Writing an array's elements.
#pragma once

#include "chunks/internal/chunk_work.h"
#include "chunks/values.h"

namespace zarr::core {

// A write whose values have all been checked, so that several can be refused together.
class CheckedWrite {
 public:
  // A null query is the whole array. The arguments must outlive this object.
  CheckedWrite(ArraySnapshot array, const Query* query, WriteInput& input);

  // Throws what the filters would, if no chunk were stored yet. It stores nothing.
  void rehearse() const;

  // Perhaps into the write buffer, or in the background.
  void run(const Progress& progress = {});

 private:
  Bound<Origin> bind(WriteInput& input) const;
  void check_filters() const;
  bool run_in_background();
  const Query& query() const { return query_ != nullptr ? *query_ : all_; }

  ArraySnapshot array_;
  const Query* query_;
  Query all_;
  Bound<Origin> values_;
};

void write_array(ArraySnapshot array, const Query* query, WriteInput& input, const Progress& progress = {});

// From its full shape. What lies past the array's edge is stored as the fill value.
void write_chunk(ArraySnapshot array, ShapeView index, WriteInput& input);

enum class Route { direct, through_buffer };

// Writes, never in the background, into an array that is taken to have `shape`.
void write_selection(ChunkWork& work, const Bound<Origin>& values, ShapeView shape, Route route,
                     const Progress& progress = {});

}  // namespace zarr::core
