#include "netcdf/header.h"

#include <algorithm>
#include <map>

#include "base/unicode.h"
#include "cli/escape.h"

namespace zarrctl::netcdf {
namespace {

using NameBuffer = std::array<char, NC_MAX_NAME + 1>;

class HeaderReader {
 public:
  explicit HeaderReader(const File& file) : file_(file) {}

  Header read() {
    for (size_t group = 0; group < file_.groups().size(); ++group) {
      const int id = file_.groups()[group];
      read_group(id);
      read_dimensions(group);
      for (const int variable :
           listed_ids(file_, [&](int*count, int*ids) { return NETCDF(nc_inq_varids)(id, count, ids); }))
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
    const auto unlimited =
        listed_ids(file_, [&](int* count, int* ids) { return NETCDF(nc_inq_unlimdims)(id, count, ids); });
    for (const int dimension :
         listed_ids(file_, [&](int*count, int*ids) { return NETCDF(nc_inq_dimids)(id, count, ids, 0); })) {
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
    variable.path = member_path(header_.groups[group].path, as_utf8(name.data()));
    variable.group = group;
    variable.id = id;
    for (const int dimension : dimensions) {
      if (!dimension_at_.contains(dimension)) file_.check(NC_EBADDIM);
      variable.dimensions.push_back(dimension_at_[dimension]);
    }
    if (storage == NC_CHUNKED) variable.chunks.assign(chunks.begin(), chunks.end() - 1);
    read_attributes(in, id, variable);
    if (const zarr_dtype element = element_type(in, type, variable.enumeration); element != ZARR_STORED) {
      variable.type = element;
    } else {
      variable.fault = file_.name() + ": " + variable.path +
                       ": its type is compound, opaque or of variable length, and cannot be imported";
    }
    return variable;
  }

  // ZARR_STORED if there is none.
  zarr_dtype element_type(int group, nc_type type, Enumeration& enumeration) const {
    if (const SharedType* number = from_netcdf(type)) return number->zarr;
    if (type == NC_CHAR) return ZARR_FIXED_BYTES;
    if (type == NC_STRING) return ZARR_STRING;
    NameBuffer name{};
    size_t bytes = 0;
    size_t members = 0;
    nc_type base = NC_NAT;
    int kind = 0;
    file_.check(NETCDF(nc_inq_user_type)(group, type, name.data(), &bytes, &base, &members, &kind));
    if (kind == NC_COMPOUND && members == 2) return complex_type(group, type, bytes);
    if (kind != NC_ENUM || from_netcdf(base) == nullptr) return ZARR_STORED;
    enumeration.name = as_utf8(name.data());
    for (size_t i = 0; i < members; ++i) {
      alignas(int64_t) std::array<char, 8> value{};
      file_.check(NETCDF(nc_inq_enum_member)(group, type, static_cast<int>(i), name.data(), value.data()));
      enumeration.labels.push_back(as_utf8(name.data()));
      enumeration.values.push_back(number_at(from_netcdf(base)->zarr, value.data(), 0));
    }
    return from_netcdf(base)->zarr;
  }

  // h5py and netCDF4-python store a complex number as two reals named "r" and "i".
  zarr_dtype complex_type(int group, nc_type type, size_t bytes) const {
    for (int field = 0; field < 2; ++field) {
      NameBuffer name{};
      nc_type part = NC_NAT;
      file_.check(
          NETCDF(nc_inq_compound_field)(group, type, field, name.data(), nullptr, &part, nullptr, nullptr));
      const bool fills_half = (part == NC_FLOAT && bytes == 8) || (part == NC_DOUBLE && bytes == 16);
      if (!fills_half || std::string_view(name.data()) != (field == 0 ? "r" : "i")) return ZARR_STORED;
    }
    return bytes == 8 ? ZARR_COMPLEX64 : ZARR_COMPLEX128;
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
    nc_type stored = NC_NAT;
    size_t count = 0;
    Enumeration ignored;
    const bool is_known = NETCDF(nc_inq_att)(group, variable, name, &stored, &count) == NC_NOERR;
    Attribute attribute{as_utf8(name), is_known ? element_type(group, stored, ignored) : ZARR_STORED};
    const auto note = [&](const char* what) { node.notes.push_back("the attribute " + quote(name) + what); };
    if (attribute.type == ZARR_STRING) {
      std::vector<char*> strings(count + 1);
      file_.check(NETCDF(nc_get_att)(group, variable, name, strings.data()));
      attribute.texts = take_strings(strings.data(), count);
    } else if (attribute.type == ZARR_FIXED_BYTES) {
      std::string text(count, '\0');
      file_.check(NETCDF(nc_get_att)(group, variable, name, text.data()));
      std::erase(text, '\0');  // C programs store their terminator
      if (as_utf8(text) != text) note(" is not UTF-8, and is read as Latin-1");
      attribute = {attribute.name, ZARR_STRING, {as_utf8(text)}};
    } else if (from_zarr(attribute.type) != nullptr) {
      std::vector<char> values((count + 1) * zarr_dtype_bytes(attribute.type));
      file_.check(NETCDF(nc_get_att)(group, variable, name, values.data()));
      for (size_t i = 0; i < count; ++i)
        attribute.numbers.push_back(number_at(attribute.type, values.data(), i));
    } else {
      return note(" is left out, since its name or type has no form in Zarr");
    }
    node.attributes.push_back(std::move(attribute));
  }

  const File& file_;
  Header header_;
  std::map<int, size_t> dimension_at_;
};

}  // namespace

const Attribute* Node::find(std::string_view name) const {
  const auto found = std::find_if(attributes.begin(), attributes.end(),
                                  [&](const Attribute& one) { return one.name == name; });
  return found == attributes.end() ? nullptr : &*found;
}

std::string Node::text(std::string_view name) const {
  const Attribute* found = find(name);
  return found != nullptr && found->texts.size() == 1 ? found->texts[0] : "";
}

std::vector<Number> Node::numbers(std::string_view name) const {
  const Attribute* found = find(name);
  return found != nullptr ? found->numbers : std::vector<Number>();
}

void Node::erase(std::string_view name) {
  std::erase_if(attributes, [&](const Attribute& one) { return one.name == name; });
}

Shape Header::shape_of(const Variable& variable) const {
  Shape shape;
  for (const size_t dimension : variable.dimensions) shape.push_back(dimensions[dimension].length);
  return shape;
}

const Variable* Header::find(std::string_view path) const {
  const auto found =
      std::find_if(variables.begin(), variables.end(), [&](const Variable& one) { return one.path == path; });
  return found == variables.end() ? nullptr : &*found;
}

Header read_header(const File& file) { return HeaderReader(file).read(); }

std::string as_utf8(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto lead = static_cast<unsigned char>(text[0]);
    std::string_view rest = text;
    const char32_t code = take_character(rest);
    const bool is_valid = core::is_utf8(text.substr(0, text.size() - rest.size()));
    core::append_utf8(result, is_valid ? code : lead);
    text = is_valid ? rest : text.substr(1);
  }
  return result;
}

Words take_strings(char** strings, size_t count) {
  Words words;
  for (size_t i = 0; i < count; ++i) words.push_back(strings[i] == nullptr ? "" : as_utf8(strings[i]));
  (void)NETCDF(nc_free_string)(count, strings);
  return words;
}

}  // namespace zarrctl::netcdf
