// What the tests that run on every rank share. They never leave a test early, since the others would wait.
#pragma once

#include <zarr_mpi.h>

#include "support/datasets.h"

namespace test {

inline MPI_Comm world = MPI_COMM_NULL;  // a new one for each test, with no settings or plans
inline int me = 0;
inline int ranks = 1;
inline std::string shared_folder;

inline int last_rank() { return ranks - 1; }

inline std::string shared_path(const std::string& name = "") {
  return shared_folder + "/" + testing::UnitTest::GetInstance()->current_test_info()->name() + name;
}

// Unlike MPI_Barrier it does not spin, which counts where ranks outnumber cores.
inline void meet() { ok(zarr_mpi_store_close(world, nullptr)); }

inline Store open_together(const Options& options = {}, const char* mode = "w",
                           const std::string& name = "") {
  Store store;
  ok(zarr_mpi_store_open(world, shared_path(name).c_str(), mode, make_options(options), store.out()));
  return store;
}

inline Array create_together(zarr_store* store, const Spec& spec, const char* path = "v") {
  Array array;
  ok(zarr_mpi_array_create(world, store, path, make_builder(spec), array.out()));
  return array;
}

// Uneven, and of several ranks the second has nothing.
inline Box rows_of(int64_t length, int rank = me) {
  const auto edge = [&](int64_t at) {
    const int64_t place = ranks > 2 && at == 2 ? 1 : at;
    return length * place * (place + 1) / (ranks * (ranks + 1));
  };
  return {{edge(rank)}, {edge(rank + 1) - edge(rank)}};
}

using Part = Owned<zarr_mpi_part, zarr_mpi_part_free>;

inline Part part_of(const Box& box) {
  Part part;
  ok(zarr_mpi_part_new(rank(box.start), part.out()));
  ok(zarr_mpi_part_add_box(part, box.start.data(), box.count.data()));
  return part;
}

template <class T = int32_t>
zarr_status write_together(zarr_array* array, const std::vector<T>& values, const Box& box) {
  return zarr_mpi_array_write(world, array, rank(box.start), box.start.data(), box.count.data(), dtype_of<T>,
                              values.data(), values.size() * sizeof(T));
}

template <class T = int32_t>
zarr_status read_together(zarr_array* array, std::vector<T>& values, const Box& box) {
  values.resize(count(box.count));
  return zarr_mpi_array_read(world, array, rank(box.start), box.start.data(), box.count.data(), dtype_of<T>,
                             values.data(), values.size() * sizeof(T));
}

// This rank's share of a list.
template <class T>
std::vector<T> share_of(const std::vector<T>& all) {
  const Box box = rows_of(std::ssize(all));
  return {all.begin() + box.start[0], all.begin() + box.start[0] + box.count[0]};
}

}  // namespace test
