#include "cf/packing.h"

#include <cmath>

#include "base/memory/strided_copy.h"
#include "base/vectorise.h"
#include "cf/number.h"
#include "metadata/codec_spec.h"
#include "metadata/element_json.h"
#include "metadata/missing_value.h"
#include "tree/attributes.h"

namespace zarr::core {
namespace {

constexpr size_t batch = 512;

// Converts in batches, through float64.
class ThroughReals : public Converter {
 public:
  ThroughReals(Packing packing, const DataType& from, const DataType& to)
      : Converter(from.size, to.size),
        packing_(std::move(packing)),
        widener_(make_numeric_converter(from, Type::float64)),
        narrower_(make_numeric_converter(Type::float64, to)) {}

  void convert(const Byte* from, Byte* to, size_t count) const final {
    double values[batch];
    for (size_t done = 0; done < count; done += batch) {
      const size_t now = std::min(batch, count - done);
      run(widener_.get(), from + done * from_bytes, reinterpret_cast<Byte*>(values), now);
      finish({values, now}, from + done * from_bytes, to + done * to_bytes);
    }
  }

 protected:
  virtual void finish(std::span<double> values, const Byte* from, Byte* to) const = 0;

  void narrow(std::span<const double> values, Byte* to) const {
    run(narrower_.get(), reinterpret_cast<const Byte*>(values.data()), to, values.size());
  }

  template <class Visit>
  void visit_missing(const Byte* elements, size_t count, const Visit& visit) const {
    for (const std::string& missing : packing_.missing) {
      with_element_size(missing.size(), [&](auto size) {
        for (size_t i = 0; i < count; ++i) {
          if (std::memcmp(elements + i * size, missing.data(), size) == 0) visit(i);
        }
      });
    }
  }

  const Packing packing_;

 private:
  static void run(const Converter* converter, const Byte* from, Byte* to, size_t count) {
    converter != nullptr ? converter->convert(from, to, count)
                         : copy_bytes({from, count * sizeof(double)}, to);
  }

  std::unique_ptr<Converter> widener_;
  std::unique_ptr<Converter> narrower_;
};

class Unpacker final : public ThroughReals {
 public:
  Unpacker(const Packing& packing, Type memory) : ThroughReals(packing, packing.stored, memory) {}

 private:
  void finish(std::span<double> values, const Byte* from, Byte* to) const override {
    if (const auto& range = packing_.valid_range) {
      for (double& value : values) {
        if (std::isless(value, range->first) || std::isgreater(value, range->second))
          value = std::numeric_limits<double>::quiet_NaN();
      }
    }
    if (packing_.is_scaled()) {
      for (double& value : values) value = value * packing_.scale + packing_.offset;
    }
    visit_missing(from, values.size(),
                  [&](size_t i) { values[i] = std::numeric_limits<double>::quiet_NaN(); });
    narrow(values, to);
  }
};

ZARR_VECTORISED void scale_for_storage(std::span<const double> values, const Packing& packing,
                                       double* __restrict packed) {
  const bool is_scaled = packing.is_scaled();
  const bool has_missing = !packing.missing.empty();
  const bool rounds = !packing.stored.is_real();
  const double offset = packing.offset;
  const double scale = packing.scale;
  const size_t count = values.size();
  for (size_t i = 0; i < count; ++i) packed[i] = is_scaled ? (values[i] - offset) / scale : values[i];
  for (size_t i = 0; rounds && i < count; ++i) packed[i] = std::nearbyint(packed[i]);
  for (size_t i = 0; has_missing && i < count; ++i) packed[i] = std::isnan(packed[i]) ? 0 : packed[i];
}

class Packer final : public ThroughReals {
 public:
  Packer(const Packing& packing, Type memory) : ThroughReals(packing, memory, packing.stored) {}

 private:
  void finish(std::span<double> values, const Byte*, Byte* to) const override {
    double packed[batch];
    const bool has_missing = !packing_.missing.empty();
    scale_for_storage(values, packing_, packed);
    try {
      narrow({packed, values.size()}, to);
    } catch (Error& error) {
      if (packing_.is_scaled())
        error.append(concat(" (after packing with scale_factor ", packing_.scale, " and add_offset ",
                            packing_.offset, ')'));
      throw;
    }
    check(values, to);
    for (size_t i = 0; has_missing && i < values.size(); ++i) {
      if (std::isnan(values[i])) copy_bytes(as_bytes(packing_.missing[0]), to + i * to_bytes);
    }
  }

  void check(std::span<const double> values, const Byte* stored) const {
    // Without a scale, whoever writes the missing value itself means it.
    visit_missing(stored, values.size(), [&](size_t i) {
      const bool is_meant =
          !packing_.is_scaled() && (packing_.stored.is_real() || values[i] == std::trunc(values[i]));
      if (!is_meant && !std::isnan(values[i]))
        throw Error(Kind::out_of_range, "the value ", values[i], " would be stored as the missing value");
    });
    if (!packing_.must_be_exact || packing_.is_scaled()) return;
    const auto held = Number::load_all(packing_.stored.code, {stored, values.size() * to_bytes});
    for (size_t i = 0; i < values.size(); ++i) {
      if (held[i].real() != values[i] && !std::isnan(values[i]))
        throw Error(Kind::out_of_range, packing_.stored.name(), " cannot hold ", values[i], " exactly");
    }
  }
};

// Between integers, where the array's type stands for the one of the other sign.
class UnsignedConverter final : public Converter {
 public:
  UnsignedConverter(const DataType& from, const DataType& to)
      : Converter(from.size, to.size), numeric_(make_numeric_converter(from, to)) {}

  void convert(const Byte* from, Byte* to, size_t count) const override {
    if (numeric_) {
      numeric_->convert(from, to, count);
    } else {
      copy_bytes({from, count * from_bytes}, to);
    }
  }

 private:
  std::unique_ptr<Converter> numeric_;
};

// From integers to real times, which must not be rounded.
class ExactReals final : public Converter {
 public:
  ExactReals(const DataType& from, const DataType& to)
      : Converter(from.size, to.size), from_(from.code), to_(to.code) {}

  void convert(const Byte* from, Byte* to, size_t count) const override {
    for (const Number& number : Number::load_all(from_, {from, count * from_bytes})) {
      if (!number.store(to_, to))
        throw Error(Kind::out_of_range, DataType(to_).name(), " cannot hold ", number.text(), " exactly");
      to += to_bytes;
    }
  }

 private:
  Type from_;
  Type to_;
};

bool only_reinterprets(const Packing& packing, std::optional<Type> memory) {
  return packing.has_other_sign && !packing.is_scaled() && memory && DataType(*memory).is_integer();
}

double real_attribute(const Json& attributes, std::string_view key, double absent) {
  const Json& value = attributes.get(key);
  return value.is_null() ? absent : in_context(key, [&] { return loose_number(only_item(value)).real(); });
}

// Between integers the missing value is a number like any other.
bool applies(const Packing& packing, std::optional<Type> memory) {
  const DataType& stored = packing.stored;
  if (!memory || !(stored.is_integer() || stored.is_real() || stored.is_time())) return false;
  return DataType(*memory).is_real() || (DataType(*memory).is_integer() && packing.is_scaled());
}

}  // namespace

Packing Packing::of(const ArrayMetadata& metadata, const Json& attributes) {
  Packing packing{metadata.type};
  if (!metadata.type.is_numeric()) return packing;
  packing.scale = real_attribute(attributes, "scale_factor", 1);
  packing.offset = real_attribute(attributes, "add_offset", 0);
  packing.missing = metadata.missing;
  if (metadata.type.is_time()) packing.missing.push_back(*missing_element(metadata.type));
  if (metadata.type.is_real()) {
    std::erase_if(packing.missing, [&](const std::string& element) {
      return Number::load_all(metadata.type.code, as_bytes(element))[0].is_nan();
    });
    // xarray compares numbers, so either zero stands for both.
    std::string zero = zero_element(metadata.type), negative = zero;
    negative.back() = '\x80';
    const auto is_missing = [&](const std::string& element) {
      return std::find(packing.missing.begin(), packing.missing.end(), element) != packing.missing.end();
    };
    if (is_missing(zero) != is_missing(negative))
      packing.missing.push_back(is_missing(zero) ? negative : zero);
  }
  packing.stored = with_meant_sign(metadata.type, attributes);
  packing.has_other_sign = packing.stored.code != metadata.type.code;
  return packing;
}

Type Packing::unpacked_type() const {
  if (is_scaled() && (stored.is_integer() || stored.is_real())) return Type::float64;
  if (!stored.is_integer() || missing.empty()) return stored.code;
  return stored.size <= 2 ? Type::float32 : Type::float64;
}

std::unique_ptr<Converter> Packing::unpacker(std::optional<Type> memory) const {
  if (only_reinterprets(*this, memory)) return std::make_unique<UnsignedConverter>(stored, *memory);
  if (!applies(*this, memory) || (stored.is_real() && !is_scaled() && missing.empty() && !valid_range))
    return nullptr;
  return std::make_unique<Unpacker>(*this, *memory);
}

std::unique_ptr<Converter> Packing::packer(std::optional<Type> memory) const {
  if (only_reinterprets(*this, memory)) return std::make_unique<UnsignedConverter>(*memory, stored);
  if (must_be_exact && stored.is_real() && !is_scaled() && memory && DataType(*memory).is_integer())
    return std::make_unique<ExactReals>(*memory, stored);
  if (!applies(*this, memory) || (stored.is_real() && !is_scaled() && missing.empty() && !must_be_exact))
    return nullptr;
  return std::make_unique<Packer>(*this, *memory);
}

}  // namespace zarr::core
