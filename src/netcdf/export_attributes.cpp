#include "netcdf/export_attributes.h"

#include <algorithm>
#include <cmath>

#include "cli/escape.h"
#include "netcdf/records.h"
#include "netcdf/types.h"

namespace zarrctl::netcdf {
namespace {

class AttributeExport {
 public:
  AttributeExport(zarr_attrs* attributes, const std::string& key, std::string name, const Owner& owner)
      : attributes_(attributes), key_(key), name_(std::move(name)), owner_(owner) {
    check(zarr_attrs_describe(attributes, key.c_str(), &type_, &count_));
  }

  void put(const JsonObject& types) const {
    std::optional<int> status = put_numbers(find_string(types.members(), owner_.name + '/' + name_));
    if (!status) status = put_strings();
    if (!status) {
      const std::string json = take(get<char*>(zarr_attrs_get_json, attributes_, key_.c_str()));
      status =
          NETCDF(nc_put_att_text)(owner_.group, owner_.variable, name_.c_str(), json.size(), json.data());
      if (status == NC_NOERR) note("becomes JSON text, since netCDF has no such value");
    }
    if (*status == NC_EBADNAME || *status == NC_EMAXNAME || *status == NC_ENAMEINUSE)
      return note("is left out, since netCDF does not allow its name");
    require(*status, owner_.label + ": the attribute " + quote(name_));
  }

 private:
  void note(const char* what) const {
    print_error("note: " + owner_.label + ": the attribute " + quote(name_) + ' ' + what);
  }

  std::optional<std::vector<char>> values_as(zarr_dtype type) const {
    std::vector<char> values((count_ + 1) * zarr_dtype_bytes(type));
    if (zarr_attrs_get_numbers(attributes_, key_.c_str(), count_, type, values.data()) != ZARR_OK)
      return std::nullopt;
    return values;
  }

  bool fits_exactly(zarr_dtype type) const {
    const auto values = values_as(type);
    const auto widest = values_as(type_ == ZARR_BOOL ? ZARR_INT8 : type_);
    for (size_t i = 0; values && widest && type_ != ZARR_BOOL && i < count_; ++i) {
      const Number value = number_at(type_, widest->data(), i);
      if (number_at(type, values->data(), i) != value && !std::isnan(value)) return false;
    }
    return values && widest;
  }

  std::optional<int> put_numbers(const std::optional<std::string>& recorded) const {
    const auto put_as = [&](zarr_dtype type) {
      return NETCDF(nc_put_att)(owner_.group, owner_.variable, name_.c_str(), from_zarr(type)->netcdf, count_,
                                values_as(type).value().data());
    };
    // Rounded as the elements are, or it would mask nothing.
    if (name_ == "missing_value" && is_real(owner_.type) && values_as(owner_.type))
      return put_as(owner_.type);
    if (type_ == ZARR_STRING || type_ == ZARR_STORED) return std::nullopt;

    std::vector<zarr_dtype> choices;
    for (const SharedType& type : number_types) {
      if (recorded == type.name && (count_ == 0 || is_real(type.zarr) == is_real(type_)))
        choices.push_back(type.zarr);
    }
    // The CF conventions want these in the variable's type.
    const Words typed = {"missing_value", "valid_min",   "valid_max",
                         "valid_range",   "flag_values", "flag_masks"};
    if (std::count(typed.begin(), typed.end(), name_) > 0 && from_zarr(owner_.type) != nullptr &&
        (is_real(owner_.type) || !is_real(type_)))
      choices.push_back(owner_.type);
    choices.insert(choices.end(), {type_ == ZARR_BOOL    ? ZARR_INT8
                                   : type_ == ZARR_INT64 ? ZARR_INT32
                                                         : type_,
                                   type_});
    for (const zarr_dtype type : choices) {
      if (type != ZARR_BOOL && fits_exactly(type)) return put_as(type);
    }
    return std::nullopt;
  }

  std::optional<int> put_strings() const {
    zarr_names* names = nullptr;
    if (type_ != ZARR_STRING || zarr_attrs_get_strings(attributes_, key_.c_str(), &names) != ZARR_OK)
      return std::nullopt;
    const Words texts = take(names);
    if (texts.size() == 1)
      return NETCDF(nc_put_att_text)(owner_.group, owner_.variable, name_.c_str(), texts[0].size(),
                                     texts[0].data());
    std::vector<const char*> pointers;
    for (const std::string& text : texts) pointers.push_back(text.c_str());
    return NETCDF(nc_put_att_string)(owner_.group, owner_.variable, name_.c_str(), texts.size(),
                                     pointers.data());
  }

  zarr_attrs* attributes_;
  std::string key_;
  std::string name_;
  const Owner& owner_;
  zarr_dtype type_ = ZARR_STORED;
  size_t count_ = 0;
};

}  // namespace

JsonObject::JsonObject(zarr_attrs* holder, const std::string& key) {
  const Store store(get<zarr_store*>(zarr_store_open, "memory://", "w", nullptr));
  group_.reset(get<zarr_group*>(zarr_group_create, store.get(), "", 3));
  if (!has_attribute(holder, key)) return;
  const std::string json = take(get<char*>(zarr_attrs_get_json, holder, key.c_str()));
  if (json.starts_with('{')) check(zarr_attrs_set_json(members(), nullptr, json.c_str()));
}

std::optional<std::string> find_string(zarr_attrs* attributes, const std::string& key) {
  char* text = nullptr;
  if (!has_attribute(attributes, key) || zarr_attrs_get_string(attributes, key.c_str(), &text) != ZARR_OK)
    return std::nullopt;
  return take(text);
}

bool has_attribute(zarr_attrs* attributes, const std::string& key) {
  zarr_dtype type = ZARR_STORED;
  size_t count = 0;
  return zarr_attrs_describe(attributes, key.c_str(), &type, &count) == ZARR_OK;
}

GroupRecords::GroupRecords(zarr_attrs* attributes)
    : types(attributes, attribute_types_record),
      digits(attributes, digits_record),
      enumerations(attributes, enumerations_record) {}

void export_attributes(zarr_attrs* attributes, const GroupRecords& records, const Owner& owner) {
  for (const std::string& key : take(get<zarr_names*>(zarr_attrs_keys, attributes))) {
    const bool is_hidden = key.starts_with("_nc_") || key.starts_with("_nczarr") ||
                           key.starts_with("_NCZARR") || key == "_NCProperties" || key == "_ARRAY_DIMENSIONS";
    if (is_hidden || (key == "_FillValue" && owner.variable != NC_GLOBAL)) continue;
    AttributeExport(attributes, key, key, owner).put(records.types);
  }
  if (has_attribute(records.digits.members(), owner.name))
    AttributeExport(records.digits.members(), owner.name, digits_attribute, owner).put(records.types);
}

void put_text(const Owner& owner, const char* name, const std::string& text) {
  require(NETCDF(nc_put_att_text)(owner.group, owner.variable, name, text.size(), text.data()), owner.label);
}

}  // namespace zarrctl::netcdf
