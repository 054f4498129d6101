// Small programs, as lists of calls. Each can start over, and none allocates outside the library.
#pragma once

#include "faults/places.h"
#include "support/datasets.h"

namespace test {

struct Handles {
  Store store;
  Builder builder;
  Array array;
  Schema schema;
  Dataset dataset;
  Owned<zarr_copy, zarr_copy_free> copy;
  int64_t length = 0;

  // Returns the first failure.
  zarr_status close();
};

using Call = zarr_status (*)(Handles&);

struct Program {
  std::string name;
  std::vector<Call> calls;  // between opening and closing the store
  int format = 3;
  const char* mode = "r+";
  Options options = {};
  bool can_repeat_a_call = true;  // or else it must start over after a failure
  bool erases_folders = false;    // of which a failure may leave a part, under a temporary name
};

inline void PrintTo(const Program& program, std::ostream* out) { *out << program.name; }

std::vector<Program> all_programs();

// Writes the store that they all begin with, and has the place remember it.
void prepare(Place& place, const Program& program);

OptionSet options_for(const Place& place, const Program& program);

}  // namespace test
