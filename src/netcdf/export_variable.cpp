#include "netcdf/export_variable.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "cli/escape.h"
#include "cli/failure.h"
#include "netcdf/types.h"

namespace zarrctl::netcdf {
namespace {

struct TimeUnit {
  std::string_view numpy;
  const char* name;
  int64_t factor;
  const char* resolution;  // the nearest that xarray has
};

constexpr TimeUnit exported_time_units[] = {{"W", "days", 7, "s"},           {"D", "days", 1, "s"},
                                            {"h", "hours", 1, "s"},          {"m", "minutes", 1, "s"},
                                            {"s", "seconds", 1, "s"},        {"ms", "milliseconds", 1, "ms"},
                                            {"us", "microseconds", 1, "us"}, {"ns", "nanoseconds", 1, "ns"}};

bool is_time(zarr_dtype type) { return type == ZARR_DATETIME64 || type == ZARR_TIMEDELTA64; }

zarr_dtype memory_type_for(zarr_dtype stored) {
  if (stored == ZARR_BOOL) return ZARR_INT8;
  if (stored == ZARR_FLOAT16 || stored == ZARR_BFLOAT16) return ZARR_FLOAT32;
  if (stored == ZARR_FIXED_UTF32) return ZARR_STRING;
  return is_time(stored) ? ZARR_INT64 : stored;
}

// xarray spells the _FillValue of reals as the eight bytes of a float64, in base64.
std::optional<double> from_base64_real(const std::string& text) {
  constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  if (text.size() != 12 || text.find_first_not_of(alphabet) != 11) return std::nullopt;
  uint64_t bits = 0;
  for (size_t bit = 0; bit < 64; ++bit)
    bits |= uint64_t{alphabet.find(text[bit / 6]) >> (5 - bit % 6) & 1} << (bit ^ 7);
  return std::bit_cast<double>(bits);
}

template <class Value>
std::string bytes_of(Value value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace

int64_t character_count(zarr_array* array) {
  const auto bytes = static_cast<int64_t>(get<size_t>(zarr_array_element_bytes, array));
  return get<zarr_dtype>(zarr_array_dtype, array) == ZARR_FIXED_BYTES && bytes > 1 ? bytes : 0;
}

ExportVariable::ExportVariable(Array array, const Placement& placement, const GroupRecords& records)
    : array_(std::move(array)),
      metadata_(take(get<char*>(zarr_array_metadata_json, array_.get()))),
      shape_(per_axis(zarr_array_shape, array_.get())),
      grid_(per_axis(zarr_array_grid_shape, array_.get())),
      stored_type_(get<zarr_dtype>(zarr_array_dtype, array_.get())),
      owner_{placement.group, 0, placement.name, placement.label, memory_type_for(stored_type_)} {
  element_bytes_ = stored_type_ == ZARR_FIXED_BYTES ? get<size_t>(zarr_array_element_bytes, array_.get())
                                                    : zarr_dtype_bytes(owner_.type);
  require(NETCDF(nc_def_var)(owner_.group, owner_.name.c_str(), define_type(records.enumerations),
                             static_cast<int>(placement.dimensions.size()), placement.dimensions.data(),
                             &owner_.variable),
          owner_.label);
  define_storage(placement);
  define_fill(placement);
  export_attributes(zarr_array_attrs(array_.get()), records, owner_);
  if (stored_type_ == ZARR_BOOL) put_text(owner_, "dtype", "bool");
  if (is_time(stored_type_)) define_time();
}

nc_type ExportVariable::define_type(const JsonObject& enumerations) {
  if (is_integer(stored_type_) && has_attribute(enumerations.members(), owner_.name)) {
    if (const auto type = define_enumeration(JsonObject(enumerations.members(), owner_.name))) return *type;
  }
  if (const SharedType* number = from_zarr(owner_.type)) return number->netcdf;
  if (owner_.type == ZARR_STRING) return NC_STRING;
  if (owner_.type == ZARR_FIXED_BYTES) return NC_CHAR;
  if (owner_.type == ZARR_COMPLEX64 || owner_.type == ZARR_COMPLEX128) return define_complex();
  throw Failure(owner_.label + ": netCDF has no type for " +
                take(get<char*>(zarr_array_data_type, array_.get())) +
                "; --variables can choose what to copy");
}

nc_type ExportVariable::define_complex() const {
  const bool is_single = owner_.type == ZARR_COMPLEX64;
  const char* name = is_single ? "complex64" : "complex128";
  nc_type type = NC_NAT;
  if (NETCDF(nc_inq_typeid)(owner_.group, name, &type) == NC_NOERR) return type;
  require(NETCDF(nc_def_compound)(owner_.group, element_bytes_, name, &type), owner_.label);
  for (const size_t part : {0, 1})
    require(NETCDF(nc_insert_compound)(owner_.group, type, part == 0 ? "r" : "i", part * element_bytes_ / 2,
                                       is_single ? NC_FLOAT : NC_DOUBLE),
            owner_.label);
  return type;
}

std::optional<nc_type> ExportVariable::define_enumeration(const JsonObject& record) const {
  const auto name = find_string(record.members(), "name");
  zarr_names* names = nullptr;
  if (!name || zarr_attrs_get_strings(record.members(), "labels", &names) != ZARR_OK) return std::nullopt;
  const Words labels = take(names);
  std::vector<char> values(labels.size() * element_bytes_);
  if (zarr_attrs_get_numbers(record.members(), "values", labels.size(), owner_.type, values.data()) !=
      ZARR_OK)
    return std::nullopt;
  // Another variable of this group may have defined it.
  int count = 0;
  require(NETCDF(nc_inq_typeids)(owner_.group, &count, nullptr), owner_.label);
  std::vector<nc_type> defined(static_cast<size_t>(count));
  require(NETCDF(nc_inq_typeids)(owner_.group, &count, defined.data()), owner_.label);
  for (const nc_type type : defined) {
    std::array<char, NC_MAX_NAME + 1> its_name{};
    nc_type base = NC_NAT;
    if (NETCDF(nc_inq_enum)(owner_.group, type, its_name.data(), &base, nullptr, nullptr) == NC_NOERR &&
        *name == its_name.data())
      return base == from_zarr(owner_.type)->netcdf ? std::optional(type) : std::nullopt;
  }
  nc_type type = NC_NAT;
  require(NETCDF(nc_def_enum)(owner_.group, from_zarr(owner_.type)->netcdf, name->c_str(), &type),
          owner_.label);
  for (size_t i = 0; i < labels.size(); ++i)
    require(NETCDF(nc_insert_enum)(owner_.group, type, labels[i].c_str(), &values[i * element_bytes_]),
            owner_.label);
  return type;
}

void ExportVariable::define_storage(const Placement& placement) {
  Shape chunks = per_axis(zarr_array_chunks, array_.get());
  std::replace(chunks.begin(), chunks.end(), int64_t{ZARR_IRREGULAR}, int64_t{0});
  if (element_count(shape_) > 0) chunks = box_of(Shape(shape_.size())).count;
  chunk_bytes_ = static_cast<size_t>(element_count(chunks)) * std::max<size_t>(element_bytes_, 1);
  if (shape_.empty()) return;
  for (size_t axis = 0; axis < chunks.size(); ++axis)
    chunks[axis] =
        std::max<int64_t>(shape_[axis] == 0 ? chunks[axis] : std::min(chunks[axis], shape_[axis]), 1);
  chunks.push_back(character_count(array_.get()));
  require(NETCDF(nc_def_var_chunking)(owner_.group, owner_.variable, NC_CHUNKED, as_sizes(chunks).data()),
          owner_.label);
  if (placement.deflate_level > 0 && owner_.type != ZARR_STRING)
    require(NETCDF(nc_def_var_deflate)(owner_.group, owner_.variable, 1, 1, placement.deflate_level),
            owner_.label);
}

void ExportVariable::define_time() {
  const std::string unit = time_unit_of(array_.get());
  const std::string_view letters = std::from_chars(unit.data(), unit.data() + unit.size(), time_factor_).ptr;
  for (const TimeUnit& known : exported_time_units) {
    if (known.numpy != letters) continue;
    time_factor_ *= known.factor;
    if (stored_type_ == ZARR_DATETIME64) {
      put_text(owner_, "units", known.name + std::string(" since 1970-01-01"));
      put_text(owner_, "calendar", "proleptic_gregorian");
    } else {
      put_text(owner_, "units", known.name);
      put_text(owner_, "dtype", std::string("timedelta64[") + known.resolution + ']');
    }
    return;
  }
  throw Failure(owner_.label + ": netCDF has no times in the unit " + quote(unit) +
                "; --variables can choose what to copy");
}

// The element that xarray masks.
std::optional<std::string> ExportVariable::missing_value(const Placement& placement) const {
  if (is_time(stored_type_)) return placement.is_sparse ? std::optional(bytes_of(INT64_MIN)) : std::nullopt;
  if (stored_type_ == ZARR_BOOL || from_zarr(owner_.type) == nullptr) return std::nullopt;
  zarr_attrs* attributes = zarr_array_attrs(array_.get());
  std::string element(element_bytes_, '\0');
  const bool has_fill = get<int32_t>(zarr_array_has_fill_value, array_.get()) != 0;
  check(zarr_array_fill_value(array_.get(), owner_.type, element.data(), element.size()));
  const bool is_nan = std::isnan(number_at(owner_.type, element.data(), 0));
  // Beside another missing value, NaN would only keep xarray from saving the variable again.
  const bool has_other = has_attribute(attributes, "missing_value");
  if (has_fill && get<int32_t>(zarr_array_format, array_.get()) == 2)
    return is_nan && has_other ? std::nullopt : std::optional(element);
  // Declaring NaN masks nothing new, and spares writing the absent chunks.
  if (!has_attribute(attributes, "_FillValue"))
    return is_nan && placement.is_sparse && !has_other ? std::optional(element) : std::nullopt;

  const auto real = from_base64_real(find_string(attributes, "_FillValue").value_or(""));
  if (real && is_real(owner_.type))
    return owner_.type == ZARR_FLOAT32 ? bytes_of(static_cast<float>(*real)) : bytes_of(*real);
  if (zarr_attrs_get_number(attributes, "_FillValue", owner_.type, element.data()) == ZARR_OK) return element;
  print_error("note: " + owner_.label + ": its _FillValue is left out, since it is no value of its type");
  return std::nullopt;
}

void ExportVariable::define_fill(const Placement& placement) {
  bool absent_reads_right = false;
  if (const auto missing = missing_value(placement)) {
    require(NETCDF(nc_def_var_fill)(owner_.group, owner_.variable, NC_FILL, missing->data()), owner_.label);
    std::string fill(element_bytes_, '\0');
    check(zarr_array_fill_value(array_.get(), owner_.type, fill.data(), fill.size()));
    absent_reads_right = fill == *missing || (std::isnan(number_at(owner_.type, fill.data(), 0)) &&
                                              std::isnan(number_at(owner_.type, missing->data(), 0)));
  }
  // An unlimited dimension is only as long as what is written along it.
  const int64_t chunks = element_count(grid_);
  written_.resize(
      static_cast<size_t>(absent_reads_right ? std::min(chunks, int64_t{placement.has_unlimited}) : chunks));
}

bool ExportVariable::put(const std::string& key, const void* encoded, size_t bytes) {
  Shape index(shape_.size());
  const int32_t rank = rank_of(index);
  if (zarr_array_chunk_index(array_.get(), key.c_str(), rank, index.data()) != ZARR_OK) return false;
  const auto lock = lock_library();
  const Box chunk = box_of(index);
  if (owner_.type == ZARR_STRING) {
    const Strings strings(
        get<zarr_strings*>(zarr_chunk_decode_strings, metadata_.c_str(), rank, index.data(), encoded, bytes));
    write_strings(chunk, strings.get());
  } else {
    std::vector<char> elements(chunk.elements() * element_bytes_);
    check(zarr_chunk_decode(metadata_.c_str(), rank, index.data(), encoded, bytes, owner_.type,
                            elements.data(), elements.size()));
    write_elements(chunk, elements.data());
  }
  uint64_t from_end = 0;
  for (size_t axis = 0; axis < index.size(); ++axis)
    from_end = from_end * grid_[axis] + (grid_[axis] - 1 - index[axis]);
  if (from_end < written_.size()) written_[from_end] = true;
  return true;
}

int64_t ExportVariable::missing_bytes() const {
  return element_count(
      {std::count(written_.begin(), written_.end(), false), static_cast<int64_t>(chunk_bytes_)});
}

bool ExportVariable::write_missing() {
  while (next_missing_ < written_.size() && written_[next_missing_]) ++next_missing_;
  if (next_missing_ == written_.size()) return false;
  Shape index(grid_.size());
  auto from_end = static_cast<int64_t>(next_missing_++);
  for (size_t axis = index.size(); axis-- > 0; from_end /= grid_[axis])
    index[axis] = grid_[axis] - 1 - from_end % grid_[axis];
  const Box chunk = box_of(index);
  if (owner_.type == ZARR_STRING) {
    const Strings strings(
        get<zarr_strings*>(zarr_array_read_chunk_strings, array_.get(), rank_of(index), index.data()));
    write_strings(chunk, strings.get());
  } else {
    std::vector<char> elements(chunk.elements() * element_bytes_);
    check(zarr_array_read_chunk(array_.get(), rank_of(index), index.data(), owner_.type, elements.data(),
                                elements.size()));
    write_elements(chunk, elements.data());
  }
  return true;
}

Box ExportVariable::box_of(const Shape& index) const {
  Box box{index, index};
  check(zarr_array_chunk_box(array_.get(), rank_of(index), index.data(), box.start.data(), box.count.data()));
  return box;
}

void ExportVariable::write_elements(const Box& chunk, char* elements) const {
  const Box inside = chunk.within(shape_);
  for_each_run(inside, chunk, [&](size_t to, size_t from, size_t length) {
    if (to != from)
      std::memmove(elements + to * element_bytes_, elements + from * element_bytes_, length * element_bytes_);
  });
  for (size_t i = 0; time_factor_ != 1 && i < inside.elements(); ++i) {
    int64_t& ticks = reinterpret_cast<int64_t*>(elements)[i];
    if (ticks != INT64_MIN && __builtin_mul_overflow(ticks, time_factor_, &ticks))
      throw Failure(owner_.label + ": a time is too large for netCDF's units");
  }
  write(inside, elements);
}

void ExportVariable::write_strings(const Box& chunk, const zarr_strings* strings) const {
  const Box inside = chunk.within(shape_);
  const int64_t* offsets = zarr_strings_offsets(strings);
  Words texts;
  for_each_run(inside, chunk, [&](size_t, size_t from, size_t length) {
    for (size_t i = from; i < from + length; ++i)
      texts.emplace_back(zarr_strings_data(strings) + offsets[i],
                         zarr_strings_data(strings) + offsets[i + 1]);
  });
  std::vector<const char*> pointers;
  for (const std::string& text : texts) {
    if (text.find('\0') != std::string::npos)
      throw Failure(owner_.label + ": a string holds a NUL, which netCDF's cannot");
    pointers.push_back(text.c_str());
  }
  write(inside, pointers.data());
}

void ExportVariable::write(Box box, const void* values) const {
  box.start.push_back(0);
  box.count.push_back(character_count(array_.get()));
  errno = 0;
  const int status = NETCDF(nc_put_vara)(owner_.group, owner_.variable, as_sizes(box.start).data(),
                                         as_sizes(box.count).data(), values);
  // HDF5 does not pass on the system's reason, such as a full disk.
  require(status == NC_EHDFERR && errno != 0 ? errno : status, "cannot write " + owner_.name);
}

}  // namespace zarrctl::netcdf
