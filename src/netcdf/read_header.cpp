// Asks libnetcdf for the groups, dimensions, variables and attributes of a file.
#include <array>

#include "netcdf/header.h"
#include "netcdf/mapping/types.h"
#include "tree/attributes.h"

namespace zarr::core::netcdf {
namespace {

using NameBuffer = std::array<char, NC_MAX_NAME + 1>;

class HeaderReader {
 public:
  explicit HeaderReader(const OpenFile& file) : file_(file) {}

  Header read() {
    for (size_t group = 0; group < file_.groups().size(); ++group) {
      const int id = file_.groups()[group];
      read_group(id);
      read_dimensions(group);
      for (const int variable : file_.list_ids(NETCDF(nc_inq_varids), id))
        header_.variables.push_back(read_variable(group, variable));
    }
    return std::move(header_);
  }

 private:
  void read_group(int id) {
    size_t length = 0;
    file_.check(NETCDF(nc_inq_grpname_full)(id, &length, nullptr));
    std::vector<char> path(length + 2);
    file_.check(NETCDF(nc_inq_grpname_full)(id, &length, path.data()));
    Node& group = header_.groups.emplace_back();
    group.path = as_utf8(&path[1]);
    read_attributes(id, NC_GLOBAL, group);
  }

  void read_dimensions(size_t group) {
    const int id = file_.groups()[group];
    const auto unlimited = file_.list_ids(NETCDF(nc_inq_unlimdims), id);
    for (const int dimension : file_.list_ids(NETCDF(nc_inq_dimids), id, /*include_parents=*/0)) {
      NameBuffer name{};
      size_t length = 0;
      file_.check(NETCDF(nc_inq_dim)(id, dimension, name.data(), &length));
      dimension_at_[dimension] = header_.dimensions.size();
      header_.dimensions.push_back({as_utf8(name.data()), group, static_cast<int64_t>(length),
                                    std::count(unlimited.begin(), unlimited.end(), dimension) > 0});
    }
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
    if (storage == NC_CHUNKED) variable.chunks.assign(chunks.begin(), chunks.end() - 1);
    int has_no_fill = 0;
    file_.check(NETCDF(nc_inq_var_fill)(in, id, &has_no_fill, nullptr));
    variable.is_prefilled = has_no_fill == 0;
    read_attributes(in, id, variable);
    if (const auto element = read_type(in, type, variable.enumeration)) {
      variable.type = *element;
    } else {
      variable.fault = concat(place_of(file_.name(), variable.path),
                              ": its type is compound, opaque or of variable length, and cannot be imported");
    }
    return variable;
  }

  // Nothing if Zarr has no such type.
  std::optional<DataType> read_type(int group, nc_type type, Enumeration& enumeration) const {
    if (auto shared = zarr_type(type)) return shared;
    NameBuffer name{};
    size_t bytes = 0;
    size_t members = 0;
    nc_type base = NC_NAT;
    int kind = 0;
    file_.check(NETCDF(nc_inq_user_type)(group, type, name.data(), &bytes, &base, &members, &kind));
    if (kind == NC_COMPOUND && members == 2) return read_complex_type(group, type, bytes);
    auto integer = zarr_type(base);
    if (kind != NC_ENUM || !integer || !is_number(*integer)) return std::nullopt;
    enumeration.name = as_utf8(name.data());
    for (size_t i = 0; i < members; ++i) {
      alignas(int64_t) Byte value[sizeof(int64_t)] = {};
      file_.check(NETCDF(nc_inq_enum_member)(group, type, static_cast<int>(i), name.data(), value));
      enumeration.labels.push_back(as_utf8(name.data()));
      enumeration.values.push_back(attribute_number(integer->code, value));
    }
    return integer;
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
    Enumeration ignored;
    const bool is_known = NETCDF(nc_inq_att)(group, variable, name, &stored, &count) == NC_NOERR;
    const auto type = is_known ? read_type(group, stored, ignored) : std::nullopt;
    if (!type || type->is_complex()) return note(" is left out, since its name or type has no form in Zarr");

    if (type->is_variable()) {
      std::vector<char*> strings(count);
      if (count > 0) file_.check(NETCDF(nc_get_att)(group, variable, name, strings.data()));
      return node.set_attribute(as_utf8(name), Type::string, only_item(Json::list_of(take_strings(strings))));
    }
    std::string bytes(count * type->size, '\0');
    file_.check(NETCDF(nc_get_att)(group, variable, name, bytes.data()));
    if (is_number(*type))
      return node.set_attribute(as_utf8(name), type->code, attribute_value(type->code, as_bytes(bytes)));
    std::erase(bytes, '\0');  // C programs store their terminator
    if (as_utf8(bytes) != bytes) note(" is not UTF-8, and is read as Latin-1");
    node.set_attribute(as_utf8(name), char_text, as_utf8(bytes));
  }

  const OpenFile& file_;
  Header header_;
  std::map<int, size_t> dimension_at_;  // by id
};

}  // namespace

Header read_header(const OpenFile& file) { return HeaderReader(file).read(); }

}  // namespace zarr::core::netcdf
