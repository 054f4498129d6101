// zarrctl-mpi: zarrctl's copy, shared among the ranks.
#include "cli/commands/copy_arguments.h"
#include "cli/program.h"
#include "mpi/ranks.h"

namespace zarrctl {
namespace {

using zarr::mpi::Ranks;

bool is_first_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank == 0;
}

// Runs `step` on every rank. If it fails on any, or if `facts` differ, all throw the same error.
void run_on_all(Ranks& ranks, FunctionRef<void()> step, std::initializer_list<zarr::mpi::Fact> facts = {}) {
  zarr::mpi::Outcome outcome;
  try {
    step();
  } catch (const std::exception&) {
    const Error error = current_error();
    outcome.keep(static_cast<zarr_status>(error.kind()), error.what());
  }
  try {
    ranks.agree(outcome, facts);
  } catch (const zarr::Error& error) {
    throw Error(static_cast<Kind>(error.kind()), error.what());
  }
}

// The ranks that run on the same cores divide the threads among them.
void share_cores(const Ranks& ranks, OptionList& options) {
  const size_t sharers = ranks.sharers([](int) { return true; });
  const size_t threads = share_of_threads(Settings::resolve(options), sharers);
  options.values.emplace_back("threads", concat(threads));
}

// The first rank checks that the store exists, so that the others need not ask a bucket again.
std::shared_ptr<Hierarchy> open_on_all(Ranks& ranks, const Arguments& arguments) {
  Settings settings;
  const auto read_options = [&] {
    OptionList options = source_options(arguments);
    share_cores(ranks, options);
    settings = Settings::resolve(options);
  };
  run_on_all(ranks, read_options, {{"name different stores or modes", zarr::mpi::Digest(arguments.store)}});
  if (!ranks.is_root()) settings.remote.assume_exists = true;
  std::shared_ptr<Store> store;
  for (const bool is_roots_turn : {true, false}) {
    run_on_all(ranks, [&] {
      if (ranks.is_root() == is_roots_turn) store = open_operand(arguments.store, Mode::read, settings);
    });
  }
  return std::make_shared<Hierarchy>(store, settings);
}

void copy_together(const Arguments& arguments, Output& out) {
  Ranks ranks(MPI_COMM_WORLD);
  ranks.connect(MPI_COMM_WORLD);
  const auto source = open_on_all(ranks, arguments);
  CopyRequest request;
  run_on_all(ranks, [&] {
    request = copy_request(arguments, source);
    share_cores(ranks, request.target_options);
  });
  const auto gather = [&](std::string_view own) {
    const std::vector<char> all = ranks.gather_all(own);
    return std::string(all.begin(), all.end());
  };
  request.workers = {static_cast<size_t>(ranks.rank()), static_cast<size_t>(ranks.size()), gather};
  plan_or_copy(request, arguments, out);
}

// Every rank has the same error, so only the first reports it.
int run_shared_copy(const Arguments& arguments, Output& out) {
  try {
    copy_together(arguments, out);
    return 0;
  } catch (const Error& error) {
    if (is_first_rank() || error.kind() == Kind::invalid_argument) throw;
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
