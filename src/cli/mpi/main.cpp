// zarrctl-mpi: zarrctl's copy, shared among the ranks.
#include <zarr_mpi.h>

#include "cli/commands/copy_arguments.h"
#include "cli/failure.h"
#include "cli/program.h"

namespace zarrctl {
namespace {

bool is_first_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank == 0;
}

// Leaves a failure of this rank alone to the next collective call, which reports it on all.
template <class Body>
void before_collective(const Body& body) {
  try {
    body();
  } catch (const UsageError& error) {
    zarr_mpi_raise(MPI_COMM_WORLD, ZARR_INVALID_ARGUMENT, error.what());
  } catch (const std::exception& error) {
    zarr_mpi_raise(MPI_COMM_WORLD, ZARR_IO, error.what());
  }
}

void copy_together(const Arguments& arguments, Output& out) {
  if (arguments.store.ends_with(".nc") || arguments.operands.back().ends_with(".nc"))
    throw UsageError("ranks cannot share a netCDF file; convert it with \"zarrctl copy\"");
  Options given;
  Options for_target;
  before_collective([&] {
    given = store_options(arguments, Side::source);
    for_target = store_options(arguments, Side::target);
  });
  const Options options(get<zarr_options*>(zarr_mpi_share_cores, MPI_COMM_WORLD, for_target.get()));
  const Store source(
      get<zarr_store*>(zarr_mpi_store_open, MPI_COMM_WORLD, arguments.store.c_str(), "r", given.get()));
  Copy copy;
  before_collective([&] {
    copy = describe_copy(arguments, source.get());
    check(zarr_copy_set_target_url(copy.get(), arguments.operands.back().c_str(), options.get(),
                                   arguments.value("to").value_or("").c_str()));
  });
  check(zarr_mpi_copy_share(MPI_COMM_WORLD, copy.get()));
  plan_or_copy(copy.get(), arguments, out, is_first_rank());
}

int run_shared_copy(const Arguments& arguments, Output& out) {
  try {
    copy_together(arguments, out);
    return 0;
  } catch (const Failure&) {
    if (is_first_rank()) throw;  // every rank has the same message
    return exit_failure;
  }
}

Program mpi_program() {
  return {"zarrctl-mpi",
          "SRC DST",
          "Runs under mpirun, and shares the work among the ranks. All of them must reach SRC and DST.",
          {{"copy",
            "Copy a hierarchy, perhaps into other chunks, codecs or another format",
            "As \"zarrctl copy\". --max-memory holds for each rank, and the ranks of a node share its cores.",
            copy_options(),
            {"copy climate.zarr series.zarr --chunks time=-1,lat=10,lon=10 --max-memory 256M"},
            run_shared_copy,
            {"SRC DST", 2, 2}}},
          is_first_rank()};
}

}  // namespace
}  // namespace zarrctl

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  const int status = zarrctl::run_program(zarrctl::mpi_program(), argc, argv);
  MPI_Finalize();
  return status;
}
