// Asks libnetcdf for the groups, dimensions, variables and attributes of a file.
#include <array>

#include "base/unicode.h"
#include "netcdf/header.h"
#include "netcdf/mapping/attributes.h"
#include "netcdf/mapping/types.h"
#include "tree/attributes.h"
// It needs the declarations of netcdf.h.
#include <netcdf_filter.h>

namespace zarr::core::netcdf {
namespace {

using NameBuffer = std::array<char, NC_MAX_NAME + 1>;

class HeaderReader {
 public:
  explicit HeaderReader(const OpenFile& file) : file_(file) {}

  Header read() {
    int format = 0;
    file_.check(NETCDF(nc_inq_format)(file_.id(), &format));
    header_.format = static_cast<FileFormat>(format);
    std::map<int, Dimension> dimensions;  // by id
    for (size_t group = 0; group < file_.groups().size(); ++group) {
      header_.groups.emplace_back().path = read_path(file_.groups()[group]);
      read_dimensions(group, dimensions);
      read_enumerations(group);
    }
    for (auto& [id, dimension] : dimensions) {
      dimension_at_[id] = header_.dimensions.size();
      header_.dimensions.push_back(std::move(dimension));
    }
    for (size_t group = 0; group < file_.groups().size(); ++group) {
      const int id = file_.groups()[group];
      read_attributes(id, NC_GLOBAL, header_.groups[group]);
      for (const int variable : file_.list_ids(NETCDF(nc_inq_varids), id))
        header_.variables.push_back(read_variable(group, variable));
    }
    return std::move(header_);
  }

 private:
  std::string read_path(int group) const {
    size_t length = 0;
    file_.check(NETCDF(nc_inq_grpname_full)(group, &length, nullptr));
    std::vector<char> path(length + 2);
    file_.check(NETCDF(nc_inq_grpname_full)(group, &length, path.data()));
    return as_utf8(&path[1]);
  }

  void read_dimensions(size_t group, std::map<int, Dimension>& dimensions) const {
    const int id = file_.groups()[group];
    const auto unlimited = file_.list_ids(NETCDF(nc_inq_unlimdims), id);
    for (const int dimension : file_.list_ids(NETCDF(nc_inq_dimids), id, /*include_parents=*/0)) {
      NameBuffer name{};
      size_t length = 0;
      file_.check(NETCDF(nc_inq_dim)(id, dimension, name.data(), &length));
      dimensions[dimension] = {as_utf8(name.data()), group, static_cast<int64_t>(length),
                               std::count(unlimited.begin(), unlimited.end(), dimension) > 0};
    }
  }

  void read_enumerations(size_t group) {
    const int id = file_.groups()[group];
    for (const nc_type type : file_.list_ids(NETCDF(nc_inq_typeids), id)) {
      NameBuffer name{};
      size_t members = 0;
      nc_type base = NC_NAT;
      int kind = 0;
      file_.check(NETCDF(nc_inq_user_type)(id, type, name.data(), nullptr, &base, &members, &kind));
      const auto integer = zarr_type(base);
      if (kind != NC_ENUM || !integer || !integer->is_integer()) continue;
      Enumeration enumeration{as_utf8(name.data()), group, integer->code, {}, {}};
      for (size_t i = 0; i < members; ++i) {
        alignas(int64_t) Byte value[sizeof(int64_t)] = {};
        file_.check(NETCDF(nc_inq_enum_member)(id, type, static_cast<int>(i), name.data(), value));
        enumeration.labels.push_back(as_utf8(name.data()));
        enumeration.values.push_back(attribute_number(integer->code, value));
      }
      enumeration_at_[type] = header_.enumerations.size();
      header_.enumerations.push_back(std::move(enumeration));
    }
  }

  // libnetcdf may refuse to tell of a filter that it lacks. Then its parameters are missing, or its id is 0.
  static std::vector<Filter> read_filters(int group, int variable) {
    size_t count = 0;
    if (NETCDF(nc_inq_var_filter_ids)(group, variable, &count, nullptr) != NC_NOERR) return {Filter()};
    std::vector<unsigned> ids(count);
    if (count > 0) (void)NETCDF(nc_inq_var_filter_ids)(group, variable, &count, ids.data());
    std::vector<Filter> filters;
    for (const unsigned id : ids) {
      if (NETCDF(nc_inq_var_filter_info)(group, variable, id, &count, nullptr) != NC_NOERR) count = 0;
      std::vector<unsigned> parameters(count);
      if (count > 0) (void)NETCDF(nc_inq_var_filter_info)(group, variable, id, &count, parameters.data());
      filters.push_back({id, std::move(parameters)});
    }
    return filters;
  }

  Variable read_variable(size_t group, int id) {
    const int in = file_.groups()[group];
    NameBuffer name{};
    nc_type type = NC_NAT;
    int rank = 0;
    file_.check(NETCDF(nc_inq_var)(in, id, name.data(), &type, &rank, nullptr, nullptr));
    std::vector<int> dimensions(static_cast<size_t>(rank));
    std::vector<size_t> chunks(dimensions.size() + 1);
    int storage = NC_CONTIGUOUS;
    file_.check(NETCDF(nc_inq_vardimid)(in, id, dimensions.data()));
    file_.check(NETCDF(nc_inq_var_chunking)(in, id, &storage, chunks.data()));

    Variable variable;
    variable.path = join_key(header_.groups[group].path, as_utf8(name.data()));
    variable.group = group;
    variable.id = id;
    for (const int dimension : dimensions) {
      if (!dimension_at_.contains(dimension)) file_.check(NC_EBADDIM);
      variable.dimensions.push_back(dimension_at_[dimension]);
    }
    if (storage == NC_CHUNKED) {
      variable.chunks.assign(chunks.begin(), chunks.end() - 1);
      variable.filters = read_filters(in, id);
    }
    variable.is_compact = storage == NC_COMPACT;
    (void)NETCDF(nc_inq_var_endian)(in, id, &variable.endianness);  // The classic formats have none.
    int has_no_fill = 0;
    file_.check(NETCDF(nc_inq_var_fill)(in, id, &has_no_fill, nullptr));
    variable.is_prefilled = has_no_fill == 0;
    read_attributes(in, id, variable);
    if (enumeration_at_.contains(type)) variable.enumeration = enumeration_at_[type];
    if (const auto element = read_type(in, type)) {
      variable.type = *element;
    } else {
      variable.fault = concat(place_of(file_.name(), variable.path),
                              ": its type is compound, opaque or of variable length, and cannot be imported");
    }
    return variable;
  }

  // Nothing if Zarr has no such type.
  std::optional<DataType> read_type(int group, nc_type type) const {
    if (auto shared = zarr_type(type)) return shared;
    if (enumeration_at_.contains(type)) return header_.enumerations[enumeration_at_.at(type)].type;
    size_t bytes = 0;
    size_t members = 0;
    int kind = 0;
    file_.check(NETCDF(nc_inq_user_type)(group, type, nullptr, &bytes, nullptr, &members, &kind));
    return kind == NC_COMPOUND && members == 2 ? read_complex_type(group, type, bytes) : std::nullopt;
  }

  // h5py and netCDF4-python store a complex number as two reals named "r" and "i".
  std::optional<DataType> read_complex_type(int group, nc_type type, size_t bytes) const {
    for (int field = 0; field < 2; ++field) {
      NameBuffer name{};
      nc_type part = NC_NAT;
      file_.check(
          NETCDF(nc_inq_compound_field)(group, type, field, name.data(), nullptr, &part, nullptr, nullptr));
      const bool fills_half = (part == NC_FLOAT && bytes == 8) || (part == NC_DOUBLE && bytes == 16);
      if (!fills_half || std::string_view(name.data()) != (field == 0 ? "r" : "i")) return std::nullopt;
    }
    return bytes == 8 ? Type::complex64 : Type::complex128;
  }

  void read_attributes(int group, int variable, Node& node) const {
    int count = 0;
    file_.check(NETCDF(nc_inq_varnatts)(group, variable, &count));
    for (int i = 0; i < count; ++i) {
      NameBuffer name{};
      file_.check(NETCDF(nc_inq_attname)(group, variable, i, name.data()));
      read_attribute(group, variable, name.data(), node);
    }
  }

  void read_attribute(int group, int variable, const char* name, Node& node) const {
    const auto note = [&](const char* what) { node.notes.push_back("the attribute " + quote(name) + what); };
    nc_type stored = NC_NAT;
    size_t count = 0;
    const bool is_known = NETCDF(nc_inq_att)(group, variable, name, &stored, &count) == NC_NOERR;
    const auto type = is_known ? read_type(group, stored) : std::nullopt;
    if (!type || type->is_complex()) return note(" is left out, since its name or type has no form in Zarr");

    if (type->is_variable()) {
      std::vector<char*> strings(count);
      if (count > 0) file_.check(NETCDF(nc_get_att)(group, variable, name, strings.data()));
      return set_attribute(node, as_utf8(name), take_strings(strings));
    }
    std::string bytes(count * type->size, '\0');
    file_.check(NETCDF(nc_get_att)(group, variable, name, bytes.data()));
    set_attribute(node, as_utf8(name), type->code, as_bytes(bytes));
    if (enumeration_at_.contains(stored))
      node.attribute_enumerations[as_utf8(name)] = enumeration_at_.at(stored);
    if (type->code == char_text && !is_utf8(bytes)) note(" is not UTF-8, and is read as Latin-1");
  }

  const OpenFile& file_;
  Header header_;
  std::map<int, size_t> dimension_at_;  // by id
  std::map<nc_type, size_t> enumeration_at_;
};

}  // namespace

Header read_header(const OpenFile& file) { return HeaderReader(file).read(); }

}  // namespace zarr::core::netcdf
