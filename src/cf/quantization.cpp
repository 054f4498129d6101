#include "cf/quantization.h"

#include <cmath>

#include "codec/precision.h"
#include "codec/registry.h"
#include "tree/attributes.h"
#include "tree/record_names.h"

namespace zarr::core {
namespace {

constexpr std::string_view container_key = "quantization";
constexpr std::string_view kept_bits_key = "quantization_nsb";
constexpr std::string_view kept_digits_key = "quantization_nsd";
constexpr std::string_view netcdf_bits_key = "_QuantizeBitRoundNumberOfSignificantBits";
constexpr std::string_view decimal_places_key = "least_significant_digit";
constexpr std::string_view quantization_keys[] = {container_key,
                                                  kept_bits_key,
                                                  kept_digits_key,
                                                  netcdf_bits_key,
                                                  "_QuantizeBitGroomNumberOfSignificantDigits",
                                                  "_QuantizeGranularBitRoundNumberOfSignificantDigits",
                                                  decimal_places_key};
constexpr std::string_view own_implementation = "libzarr version ";

// The lesser of `count` and what the attribute says.
int64_t at_most_attribute(int64_t count, const Json& attributes, std::string_view key) {
  const Json& said = only_item(attributes.get(key));
  return std::min(count, unless_refused([&] { return said.integer(); }).value_or(count));
}

// Whether CF's attributes already tell of a rounding that is no finer.
bool tells_of_fewer(const Json& attributes, int64_t bits) {
  const auto digits = static_cast<int64_t>(static_cast<double>(bits - 1) / std::log2(10.0));
  return attributes.get(container_key).is_string() &&
         (at_most_attribute(bits + 1, attributes, kept_bits_key) <= bits ||
          at_most_attribute(digits + 1, attributes, kept_digits_key) <= digits);
}

void erase_quantization(Json& attributes) {
  for (const std::string_view key : quantization_keys) attributes.erase(key);
}

void describe_bit_rounding(Json& attributes, const DataType& type, int64_t bits,
                           FunctionRef<std::string()> container) {
  if (bits >= type.mantissa_bits() || tells_of_fewer(attributes, bits)) return;
  bits = at_most_attribute(bits, attributes, netcdf_bits_key);
  erase_quantization(attributes);
  const std::string name = bits >= 1 && type.size >= sizeof(float) ? container() : "";
  if (name.empty()) return;
  attributes.set(container_key, name);
  attributes.set(kept_bits_key, bits);
}

}  // namespace

void describe_rounding(Json& attributes, const ArrayMetadata& array, FunctionRef<std::string()> container) {
  const std::vector<CodecSpec> lossy = lossy_codecs(array.codecs);
  if (lossy.empty() || !can_be_rounded(array.type)) return;
  const std::string_view only = lossy.size() == 1 ? id_of_name(lossy[0].name) : "";
  const Json& settings = lossy[0].configuration;
  if (only == "bitround")
    return describe_bit_rounding(attributes, array.type, loose_number(settings.at("keepbits")).integer(),
                                 container);
  const Json before = attributes;
  erase_quantization(attributes);
  if (only == "quantize" && settings.get("astype") == settings.get("dtype"))
    attributes.set(decimal_places_key, at_most_attribute(loose_number(settings.at("digits")).integer(),
                                                         before, decimal_places_key));
}

void describe_rounding(NodeRecord& record, FunctionRef<std::string()> container) {
  describe_rounding(record.attributes, parse_array(record.document, record.attributes), container);
  if (record.format == 3) record.document.set("attributes", record.attributes);
}

bool forbids_quantization(const Reference& reference) {
  return reference.locates || reference.attribute == "formula_terms" ||
         reference.attribute == "cell_measures";
}

void take_recorded_digits(NodeRecord& group, std::string_view name, Json& attributes) {
  Json record = group.attributes.get(digits_record);
  if (record.find(name) == nullptr) return;
  attributes.set(decimal_places_key, record.at(name));
  record.erase(name);
  if (record.object().empty()) {
    group.attributes.erase(digits_record);
  } else {
    group.attributes.set(digits_record, record);
  }
  if (group.format == 3) group.document.set("attributes", group.attributes);
}

bool is_quantization_attribute(std::string_view name) {
  return name == digits_record || std::find(std::begin(quantization_keys), std::end(quantization_keys),
                                            name) != std::end(quantization_keys);
}

bool is_quantization_container(const Json& attributes) {
  const Json& algorithm = attributes.get("algorithm");
  return attributes.get("implementation").is_string() &&
         (algorithm == "bitround" || algorithm == "bitgroom" || algorithm == "digitround" ||
          algorithm == "granular_bitround");
}

Json quantization_container_attributes() {
  return Json::Object{{"algorithm", "bitround"},
                      {"implementation", concat(own_implementation, ZARR_VERSION_TEXT)}};
}

ContainerChoice choose_quantization_container(FunctionRef<std::optional<Json>(const std::string&)> find) {
  for (int number = 0;; ++number) {
    std::string name = number == 0 ? "quantization_bitround" : concat("quantization_bitround_", number);
    const auto there = find(name);
    if (!there || (is_quantization_container(*there) && there->at("algorithm") == "bitround" &&
                   there->at("implementation").string().starts_with(own_implementation)))
      return {std::move(name), !there};
  }
}

}  // namespace zarr::core
