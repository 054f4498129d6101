#include "netcdf/hdf5.h"

#include <algorithm>
#include <optional>

#include "netcdf/library.h"

namespace zarr::core::netcdf {
namespace {

std::optional<Hdf5> look_up_hdf5() {
  Hdf5 h{};
  const auto find = []<class Function>(const char* name, Function& function) {
    function = reinterpret_cast<Function>(find_optional_function(name));
    return function != nullptr;
  };
#define FIND(name) find(#name, h.name)
  // HDF5 2.0 has renamed one.
  const bool has_all = (FIND(H5Dread_chunk) || find("H5Dread_chunk1", h.H5Dread_chunk)) &&
                       FIND(H5Dwrite_chunk) && FIND(H5Fget_obj_count) && FIND(H5Fget_obj_ids) &&
                       FIND(H5Idec_ref) && FIND(H5Lexists) && FIND(H5Dopen2) && FIND(H5Dget_type) &&
                       FIND(H5Dget_space) && FIND(H5Dget_create_plist) && FIND(H5Dget_chunk_storage_size) &&
                       FIND(H5Sget_simple_extent_ndims) && FIND(H5Sget_simple_extent_dims) &&
                       FIND(H5Tget_class) && FIND(H5Tget_size) && FIND(H5Tget_native_type) &&
                       FIND(H5Tequal) && FIND(H5Pget_chunk) && FIND(H5Pget_chunk_opts) &&
                       FIND(H5Pget_fill_value) && FIND(H5Pget_nfilters) && FIND(H5Pget_filter2);
#undef FIND
  return has_all ? std::optional(h) : std::nullopt;
}

}  // namespace

const Hdf5* Hdf5::find() {
  static const std::optional<Hdf5> functions = look_up_hdf5();
  return functions ? &*functions : nullptr;
}

std::vector<Hdf5::Id> Hdf5::open_files() const {
  constexpr Id everywhere = 31;
  constexpr unsigned files = 1;
  std::vector<Id> ids(std::max<ptrdiff_t>(H5Fget_obj_count(everywhere, files), 0));
  if (!ids.empty())
    ids.resize(std::max<ptrdiff_t>(H5Fget_obj_ids(everywhere, files, ids.size(), ids.data()), 0));
  std::sort(ids.begin(), ids.end());
  return ids;
}

Hdf5Object::~Hdf5Object() {
  const auto lock = lock_library();
  if (id_ >= 0) Hdf5::find()->H5Idec_ref(id_);
}

}  // namespace zarr::core::netcdf
