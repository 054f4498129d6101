#include "dropin/api/conversion.h"

#include <cstdlib>
#include <limits>
#include <utility>

#include "base/function_ref.h"
#include "dropin/api/host.h"
#include "netcdf/mapping/encodings.h"
#include "netcdf/mapping/types.h"

namespace zarr::core::dropin::api {
namespace {

using netcdf::FileFormat;

constexpr std::pair<std::string_view, size_t> atomic_types[] = {{"none", 0},
                                                                {"byte", 1},
                                                                {"char", 1},
                                                                {"short", 2},
                                                                {"int", 4},
                                                                {"float", 4},
                                                                {"double", 8},
                                                                {"ubyte", 1},
                                                                {"ushort", 2},
                                                                {"uint", 4},
                                                                {"int64", 8},
                                                                {"uint64", 8},
                                                                {"string", sizeof(char*)}};

// As in netCDF, NaN is in every range, and so is the real nearest to the largest 64-bit integer.
template <class To, class From>
bool is_in_range(From value) {
  using Limits = std::numeric_limits<To>;
  if constexpr (std::is_integral_v<From>) {
    if constexpr (std::is_integral_v<To>) return std::in_range<To>(value);
    return true;
  } else if constexpr (std::is_floating_point_v<To> && sizeof(To) >= sizeof(From)) {
    return true;
  } else {
    const double real = value;
    return !(real > static_cast<double>(Limits::max())) && !(real < static_cast<double>(Limits::lowest()));
  }
}

// netCDF casts even what is out of range, which C leaves undefined. This is what it gets on x86-64.
template <class To, class From>
To cast_number(From value) {
  if constexpr (std::is_integral_v<From> || std::is_floating_point_v<To>) {
    return static_cast<To>(value);
  } else {
    const double real = value;
    if constexpr (sizeof(To) == 8) {
      constexpr auto top = static_cast<double>(std::numeric_limits<To>::max());
      if (real == top) return std::numeric_limits<To>::max();
      if (real >= 0 && real < top) return static_cast<To>(real);
    }
    using Register =
        std::conditional_t<std::in_range<int32_t>(std::numeric_limits<To>::max()), int32_t, int64_t>;
    constexpr Register lowest = std::numeric_limits<Register>::min();
    const bool fits = real >= static_cast<double>(lowest) && real < -static_cast<double>(lowest);
    return static_cast<To>(fits ? static_cast<Register>(real) : lowest);
  }
}

template <class From, class To>
bool convert_numbers(const Byte* from, Byte* to, size_t count, FunctionRef<std::string()> replacement) {
  unsigned any_outside = 0;
  for (size_t i = 0; i < count; ++i) {
    const auto value = load<From>(from + i * sizeof(From));
    any_outside |= is_in_range<To>(value) ? 0U : 1U;
    store(to + i * sizeof(To), cast_number<To>(value));
  }
  if (any_outside == 0) return true;
  const std::string fill = replacement();
  for (size_t i = 0; !fill.empty() && i < count; ++i) {
    if (!is_in_range<To>(load<From>(from + i * sizeof(From))))
      store(to + i * sizeof(To), load<To>(fill.data()));
  }
  return false;
}

// That is an option of libnetcdf's build, which its headers may tell wrongly. So its converter is tried.
bool host_fills_what_is_outside() {
  const int outside = 256;
  signed char fill = 1;
  signed char result = 0;
  void* cursor = &result;
  using Convert = int(void**, size_t, const int*, void*);
  HOST_FUNCTION_AS(Convert, ncx_putn_schar_int)(&cursor, 1, &outside, &fill);
  return result == fill;
}

template <class Visit>
bool with_number_of(nc_type type, const Visit& visit) {
  switch (type) {
    case NC_BYTE:
      return visit(int8_t{});
    case NC_UBYTE:
      return visit(uint8_t{});
    case NC_SHORT:
      return visit(int16_t{});
    case NC_USHORT:
      return visit(uint16_t{});
    case NC_INT:
      return visit(int32_t{});
    case NC_UINT:
      return visit(uint32_t{});
    case NC_INT64:
      return visit(int64_t{});
    case NC_UINT64:
      return visit(uint64_t{});
    case NC_FLOAT:
      return visit(float{});
    default:
      return visit(double{});
  }
}

}  // namespace

size_t atomic_size(nc_type type) { return atomic_types[type].second; }

std::string_view atomic_name(nc_type type) { return atomic_types[type].first; }

std::string Conversion::replacement() const {
  if (format_ == FileFormat::netcdf4 || format_ == FileFormat::netcdf4_classic) return {};
  static const bool fills = unless_refused(host_fills_what_is_outside).value_or(true);
  if (!fills) return {};
  netcdf::Variable plain;
  plain.type = netcdf::zarr_type(to_).value_or(plain.type);
  return netcdf::fill_element(target_ != nullptr ? *target_ : plain);
}

bool Conversion::is_copy(FileFormat format, nc_type from, nc_type to) {
  // Where there is no unsigned type, a byte is signed or not as the program pleases.
  const bool are_bytes = (from == NC_BYTE && to == NC_UBYTE) || (from == NC_UBYTE && to == NC_BYTE);
  return from == to || (are_bytes && format != FileFormat::netcdf4 && format != FileFormat::cdf5);
}

bool Conversion::run(const void* from, void* to, size_t count) const {
  const auto* source = static_cast<const Byte*>(from);
  if (is_copy(format_, from_, to_)) {
    copy_bytes({source, count * atomic_size(from_)}, to);
    return true;
  }
  return with_number_of(from_, [&]<class From>(From) {
    return with_number_of(to_, [&]<class To>(To) {
      return convert_numbers<From, To>(source, static_cast<Byte*>(to), count,
                                       [this] { return replacement(); });
    });
  });
}

std::vector<std::string> strings_from(const void* pointers, size_t count) {
  std::vector<std::string> strings;
  strings.reserve(count);
  for (const char* text : std::span(static_cast<const char* const*>(pointers), count))
    strings.emplace_back(text == nullptr ? "" : text);
  return strings;
}

void give_strings(void* pointers, std::span<const std::string> strings) {
  auto* const out = static_cast<char**>(pointers);
  for (size_t i = 0; i < strings.size(); ++i) {
    out[i] = strdup(strings[i].c_str());
    if (out[i] != nullptr) continue;
    while (i > 0) std::free(std::exchange(out[--i], nullptr));
    throw std::bad_alloc();
  }
}

}  // namespace zarr::core::dropin::api
