// The few functions of HDF5 that reach a variable's stored chunks. They are found behind libnetcdf and
// declared here, since its users need not have HDF5's headers. All need the library's lock.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace zarr::core::netcdf {

struct Hdf5 {
  using Id = int64_t;
  static constexpr Id default_list = 0;

  // Null unless libnetcdf has an HDF5 with all of these, as from 1.10.3 on.
  static const Hdf5* find();

  // All that are open in this process, in ascending order.
  std::vector<Id> open_files() const;

  ptrdiff_t (*H5Fget_obj_count)(Id file, unsigned kinds);
  ptrdiff_t (*H5Fget_obj_ids)(Id file, unsigned kinds, size_t most, Id* ids);
  int (*H5Idec_ref)(Id any);
  int (*H5Lexists)(Id place, const char* name, Id list);
  Id (*H5Dopen2)(Id place, const char* name, Id list);
  Id (*H5Dget_type)(Id dataset);
  Id (*H5Dget_space)(Id dataset);
  Id (*H5Dget_create_plist)(Id dataset);
  int (*H5Dget_chunk_storage_size)(Id dataset, const int64_t* start, uint64_t* bytes);
  int (*H5Dread_chunk)(Id dataset, Id list, const int64_t* start, uint32_t* skipped_filters, void* to);
  int (*H5Dwrite_chunk)(Id dataset, Id list, uint32_t skipped_filters, const int64_t* start, size_t bytes,
                        const void* from);
  int (*H5Sget_simple_extent_ndims)(Id space);
  int (*H5Sget_simple_extent_dims)(Id space, int64_t* lengths, int64_t* limits);
  int (*H5Tget_class)(Id type);
  size_t (*H5Tget_size)(Id type);
  Id (*H5Tget_native_type)(Id type, int direction);
  int (*H5Tequal)(Id one, Id other);
  int (*H5Pget_chunk)(Id list, int rank, int64_t* lengths);
  int (*H5Pget_chunk_opts)(Id list, unsigned* options);
  int (*H5Pget_fill_value)(Id list, Id type, void* element);
  int (*H5Pget_nfilters)(Id list);
  int (*H5Pget_filter2)(Id list, unsigned index, unsigned* flags, size_t* count, unsigned* parameters,
                        size_t name_bytes, char* name, unsigned* abilities);
};

// Holds an open dataset, type, space or list. HDF5's functions all refuse the negative id of a failure.
class Hdf5Object {
 public:
  explicit Hdf5Object(Hdf5::Id id) : id_(id) {}
  ~Hdf5Object();
  Hdf5Object(const Hdf5Object&) = delete;
  Hdf5Object& operator=(const Hdf5Object&) = delete;

  operator Hdf5::Id() const { return id_; }

 private:
  Hdf5::Id id_;
};

}  // namespace zarr::core::netcdf
