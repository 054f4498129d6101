// The element types that netCDF and Zarr share.
#pragma once

#include <netcdf.h>
#include <zarr.h>

#include <array>
#include <cstring>
#include <stdexcept>

namespace zarrctl::netcdf {

// Holds every int64, uint64 and float64 exactly.
using Number = long double;

struct SharedType {
  nc_type netcdf;
  zarr_dtype zarr;
  const char* name;  // in format 3
};

constexpr auto number_types = std::to_array<SharedType>({
    {NC_BYTE, ZARR_INT8, "int8"},
    {NC_SHORT, ZARR_INT16, "int16"},
    {NC_INT, ZARR_INT32, "int32"},
    {NC_INT64, ZARR_INT64, "int64"},
    {NC_UBYTE, ZARR_UINT8, "uint8"},
    {NC_USHORT, ZARR_UINT16, "uint16"},
    {NC_UINT, ZARR_UINT32, "uint32"},
    {NC_UINT64, ZARR_UINT64, "uint64"},
    {NC_FLOAT, ZARR_FLOAT32, "float32"},
    {NC_DOUBLE, ZARR_FLOAT64, "float64"},
});

// Both give nullptr for what is no such number.
inline const SharedType* from_netcdf(nc_type type) {
  for (const SharedType& shared : number_types) {
    if (shared.netcdf == type) return &shared;
  }
  return nullptr;
}

inline const SharedType* from_zarr(zarr_dtype type) {
  for (const SharedType& shared : number_types) {
    if (shared.zarr == type) return &shared;
  }
  return nullptr;
}

inline bool is_real(zarr_dtype type) { return type == ZARR_FLOAT32 || type == ZARR_FLOAT64; }
inline bool is_integer(zarr_dtype type) { return type >= ZARR_INT8 && type <= ZARR_UINT64; }

// Calls `visit` with a zero of one of the number types.
template <class Visit>
auto with_number_type(zarr_dtype type, Visit visit) {
  switch (type) {  // clang-format off
    case ZARR_INT8: return visit(int8_t{});
    case ZARR_INT16: return visit(int16_t{});
    case ZARR_INT32: return visit(int32_t{});
    case ZARR_INT64: return visit(int64_t{});
    case ZARR_UINT8: return visit(uint8_t{});
    case ZARR_UINT16: return visit(uint16_t{});
    case ZARR_UINT32: return visit(uint32_t{});
    case ZARR_UINT64: return visit(uint64_t{});
    case ZARR_FLOAT32: return visit(float{});
    case ZARR_FLOAT64: return visit(double{});
    default: throw std::logic_error("not a number type");
  }  // clang-format on
}

inline Number number_at(zarr_dtype type, const char* elements, size_t index) {
  return with_number_type(type, [&](auto value) {
    std::memcpy(&value, elements + index * sizeof value, sizeof value);
    return static_cast<Number>(value);
  });
}

}  // namespace zarrctl::netcdf
