#include "dropin/parallel/mpi_library.h"

#include <dlfcn.h>

#include <filesystem>

#include "base/error.h"

namespace zarr::core::dropin {
namespace {

constexpr char mpi_library_name[] = "libzarr_mpi.so.1";
// Every MPI has it, and no profiler replaces it.
constexpr char mpi_landmark[] = "PMPI_Init";

std::string file_holding(const void* address) {
  Dl_info place{};
  return address != nullptr && dladdr(address, &place) != 0 ? place.dli_fname : "an unknown MPI";
}

const zarr_mpi_layer* find_mpi_layer(const char* version) {
  const std::string file =
      std::filesystem::path(file_holding(mpi_library_name)).replace_filename(mpi_library_name);
  void* library = dlopen(mpi_library_name, RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr)
    throw Error(Kind::unsupported,
                "parallel access needs libzarr_mpi, built for the program's MPI: ", dlerror());
  const auto get_layer =
      reinterpret_cast<decltype(&zarr_private_mpi_layer)>(dlsym(library, "zarr_private_mpi_layer"));
  const zarr_mpi_layer* const layer = get_layer != nullptr ? get_layer(version) : nullptr;
  if (layer == nullptr)
    throw Error(Kind::unsupported, "parallel access needs libzarr_mpi ", version, ", which ", file,
                " is not");

  // It would call the program's MPI with the constants of its own. If the program's is not in sight, it calls
  // its own, and finds whether that is running.
  const void* const programs = dlsym(RTLD_DEFAULT, mpi_landmark);
  const void* const own = dlsym(library, mpi_landmark);
  if (programs != nullptr && programs != own)
    throw Error(Kind::unsupported, file_holding(layer), " was built for ", file_holding(own),
                ", but the program uses ", file_holding(programs), "; build libzarr with the program's MPI");
  return layer;
}

}  // namespace

const zarr_mpi_layer& load_mpi_library(const char* version) {
  static const zarr_mpi_layer* const layer = find_mpi_layer(version);
  return *layer;
}

}  // namespace zarr::core::dropin
