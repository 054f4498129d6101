// Writes one misaligned decomposition, step by step: write libzarr|hdf5 PATH DEFLATE_LEVEL STEPS LEVELS
// Prints the seconds from creating the file to closing it. Then it reads all back, and fails if a value
// differs.
#include <hdf5.h>
#include <zarr_mpi.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace {

constexpr int64_t lats = 721, lons = 1440;
constexpr std::array<int64_t, 4> chunk{1, 4, 256, 512};
const MPI_Comm comm = MPI_COMM_WORLD;

struct Job {
  const char* path;
  int level;
  std::array<int64_t, 4> shape;
  std::array<int64_t, 4> start = {};
  std::array<int64_t, 4> count = {};
  std::vector<float> field = {};  // with a halo of one cell

  int64_t row() const { return count[3] + 2; }
  int64_t plane() const { return (count[2] + 2) * row(); }
};

void require(bool truth, const char* what) {
  if (truth) return;
  std::fprintf(stderr, "%s\n", what);
  MPI_Abort(comm, 1);
}
void check(zarr_status status) { require(status == ZARR_OK, zarr_last_error()); }
hid_t checked(hid_t result) {
  require(result >= 0, "HDF5 failed");
  return result;
}

// The edges are shifted, so that tiles are uneven and cut through chunks.
void decompose(Job& job) {
  int rank = 0, ranks = 0, tiles[2] = {};
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  MPI_Dims_create(ranks, 2, tiles);
  const int place[] = {rank % tiles[1], rank / tiles[1]};
  job.count = {1, job.shape[1]};
  for (int axis = 0; axis < 2; ++axis) {
    const int parts = tiles[1 - axis];
    const auto edge = [&](int at) {
      return job.shape[2 + axis] * at / parts + (at % parts == 0 ? 0 : 37 / parts);
    };
    job.start[2 + axis] = edge(place[axis]);
    job.count[2 + axis] = edge(place[axis] + 1) - edge(place[axis]);
  }
  job.field.resize(job.count[1] * job.plane());
  uint32_t noise = rank;
  for (int64_t z = 0; z < job.count[1]; ++z) {
    for (int64_t y = 0; y < job.count[2]; ++y) {
      for (int64_t x = 0; x < job.count[3]; ++x) {
        noise = noise * 1664525 + 1013904223;
        const auto lat = static_cast<float>(job.start[2] + y), lon = static_cast<float>(job.start[3] + x);
        job.field[z * job.plane() + (y + 1) * job.row() + x + 1] =
            250 + 40 * std::sin(lat / 230) + 5 * std::sin(lon / 50 + static_cast<float>(z)) +
            static_cast<float>(noise >> 22) / 4096;
      }
    }
  }
}

void transfer_libzarr(const Job& job, std::vector<float>* read_into) {
  zarr_store* store = nullptr;
  zarr_builder* builder = nullptr;
  zarr_array* array = nullptr;
  check(zarr_mpi_store_open(comm, job.path, read_into != nullptr ? "r" : "w-", nullptr, &store));
  check(zarr_builder_new(ZARR_FLOAT32, 4, job.shape.data(), &builder));
  check(zarr_builder_set_chunks(builder, 4, chunk.data()));
  check(zarr_builder_set_codec(
      builder, job.level == 0 ? "none" : ("shuffle+zlib:" + std::to_string(job.level)).c_str()));
  check(read_into != nullptr ? zarr_mpi_array_open(comm, store, "", &array)
                             : zarr_mpi_array_create(comm, store, "", builder, &array));
  const int64_t strides[] = {0, 4 * job.plane(), 4 * job.row(), 4};
  for (auto start = job.start; start[0] < job.shape[0]; ++start[0]) {
    zarr_mpi_part* part = nullptr;
    check(zarr_mpi_part_new(4, &part));
    check(zarr_mpi_part_add_box(part, start.data(), job.count.data()));
    check(zarr_mpi_part_set_memory_strides(part, 4, strides, 4 * (job.row() + 1)));
    if (read_into != nullptr) {
      read_into->assign(job.field.size(), 0);
      check(
          zarr_mpi_array_read_part(comm, array, part, ZARR_FLOAT32, read_into->data(), 4 * job.field.size()));
      require(*read_into == job.field, "libzarr read other values");
    } else {
      check(
          zarr_mpi_array_write_part(comm, array, part, ZARR_FLOAT32, job.field.data(), 4 * job.field.size()));
    }
    zarr_mpi_part_free(part);
  }
  zarr_builder_free(builder);
  check(zarr_mpi_array_close(comm, array));
  check(zarr_mpi_store_close(comm, store));
}

std::array<hsize_t, 4> unsigned_of(const std::array<int64_t, 4>& numbers) {
  std::array<hsize_t, 4> result{};
  std::copy(numbers.begin(), numbers.end(), result.begin());
  return result;
}

// As netCDF-4 does with collective access, and without its filling.
void transfer_hdf5(const Job& job, std::vector<float>* read_into) {
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS), layout = H5Pcreate(H5P_DATASET_CREATE);
  const hid_t transfer = H5Pcreate(H5P_DATASET_XFER);
  checked(H5Pset_fapl_mpio(access, comm, MPI_INFO_NULL));
  checked(H5Pset_coll_metadata_write(access, true));
  checked(H5Pset_all_coll_metadata_ops(access, true));
  checked(H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE));
  checked(H5Pset_chunk(layout, 4, unsigned_of(chunk).data()));
  checked(H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER));
  if (job.level > 0) {
    checked(H5Pset_shuffle(layout));
    checked(H5Pset_deflate(layout, job.level));
  }
  const hid_t file = checked(read_into != nullptr ? H5Fopen(job.path, H5F_ACC_RDONLY, access)
                                                  : H5Fcreate(job.path, H5F_ACC_EXCL, H5P_DEFAULT, access));
  const hid_t in_file = H5Screate_simple(4, unsigned_of(job.shape).data(), nullptr);
  const hid_t in_memory =
      H5Screate_simple(4, unsigned_of({1, job.count[1], job.count[2] + 2, job.row()}).data(), nullptr);
  const hid_t data = checked(read_into != nullptr ? H5Dopen2(file, "t", H5P_DEFAULT)
                                                  : H5Dcreate2(file, "t", H5T_NATIVE_FLOAT, in_file,
                                                               H5P_DEFAULT, layout, H5P_DEFAULT));
  const auto select = [&](hid_t space, const std::array<int64_t, 4>& start) {
    checked(H5Sselect_hyperslab(space, H5S_SELECT_SET, unsigned_of(start).data(), nullptr,
                                unsigned_of(job.count).data(), nullptr));
  };
  select(in_memory, {0, 0, 1, 1});
  for (auto start = job.start; start[0] < job.shape[0]; ++start[0]) {
    select(in_file, start);
    if (read_into != nullptr) {
      read_into->assign(job.field.size(), 0);
      checked(H5Dread(data, H5T_NATIVE_FLOAT, in_memory, in_file, H5P_DEFAULT, read_into->data()));
      require(*read_into == job.field, "HDF5 read other values");
    } else {
      checked(H5Dwrite(data, H5T_NATIVE_FLOAT, in_memory, in_file, transfer, job.field.data()));
    }
  }
  checked(H5Dclose(data));
  for (const hid_t space : {in_file, in_memory}) H5Sclose(space);
  for (const hid_t list : {access, layout, transfer}) H5Pclose(list);
  checked(H5Fclose(file));
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0, rank = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(comm, &rank);
  require(argc == 6, "usage: write libzarr|hdf5 PATH DEFLATE_LEVEL STEPS LEVELS");
  Job job{argv[2], std::atoi(argv[3]), {std::atoi(argv[4]), std::atoi(argv[5]), lats, lons}};
  decompose(job);
  const auto transfer = std::string(argv[1]) == "hdf5" ? transfer_hdf5 : transfer_libzarr;
  H5open();
  MPI_Barrier(comm);
  const double start = MPI_Wtime();
  transfer(job, nullptr);
  MPI_Barrier(comm);
  if (rank == 0) std::printf("%g\n", MPI_Wtime() - start);
  std::vector<float> found;
  transfer(job, &found);
  MPI_Finalize();
}
