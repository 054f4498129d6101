#include "cli/formats/unpacked_values.h"

#include "cli/formats/element_text.h"
#include "cli/formats/real_text.h"
#include "inspect/shown_values.h"

namespace zarrctl {
namespace {

// Empty if it is missing. As in xarray, what only lies outside the valid range is not.
std::optional<Number> unpacked_number(const Encoding& encoding, const Byte* element) {
  const Number stored = Number::load_one(encoding.type().code, element);
  const Encoding::State state = encoding.state_of(element, stored);
  // netCDF's default fill value is no date.
  if (state == Encoding::State::missing || (encoding.time && state == Encoding::State::invalid))
    return std::nullopt;
  return encoding.unpack(stored);
}

// The stored elements go through, so an integer that is only masked keeps every digit.
class SpelledValues final : public Values {
 public:
  SpelledValues(const Values& stored, Encoding encoding) : stored_(stored), encoding_(std::move(encoding)) {}

  const DataType& type() const override { return encoding_.type(); }
  Shape shape() const override { return stored_.shape(); }
  void stream(FunctionRef<void(const Slab&)> visit) const override { stored_.stream(visit); }
  std::vector<std::string> pick(const std::vector<Shape>& positions) const override {
    return stored_.pick(positions);
  }

  std::optional<std::string> spell(std::string_view element, Notation notation) const override {
    const auto number = unpacked_number(encoding_, as_bytes(element).data());
    if (!number) {
      if (notation != Notation::text) return notation == Notation::json ? "null" : "";
      return encoding_.time || type().is_time() ? "NaT" : "nan";
    }
    const auto& time = encoding_.time;
    if (const auto date =
            time && !type().is_time() ? date_of(time->instant(*number), time->calendar()) : std::nullopt)
      return notation == Notation::json ? '"' + print_date(*date) + '"' : print_date(*date);
    if (!encoding_.packing.is_scaled()) return std::nullopt;
    const double real = number->real();
    if (notation != Notation::json) return real_text(real);
    return json_element(Type::float64, {reinterpret_cast<const char*>(&real), sizeof real}).compact();
  }

 private:
  const Values& stored_;
  const Encoding encoding_;
};

// In the type that xarray gives them.
class ConvertedValues final : public Values {
 public:
  ConvertedValues(const Values& stored, Encoding encoding)
      : stored_(stored), encoding_(std::move(encoding)), type_(encoding_.packing.unpacked_type()) {
    const auto& time = encoding_.time;
    if (!time) return;
    if (time->calendar() != Calendar::standard && time->calendar() != Calendar::proleptic_gregorian)
      throw usage_error("datetime64 cannot hold the dates of the ", calendar_name(time->calendar()),
                        " calendar; use --format csv or json, or leave out --unpack");
    const bool is_fine = time->unit() % 1000 != 0 || time->reference() % 1000 != 0;
    type_ = Type::datetime;
    type_.unit = is_fine ? "ns" : "us";
    ticks_ = TimeCode::of(type_, {});
  }

  const DataType& type() const override { return type_; }
  Shape shape() const override { return stored_.shape(); }

  void stream(FunctionRef<void(const Slab&)> visit) const override {
    constexpr size_t batch = size_t{1} << 16;
    const size_t stored_bytes = encoding_.type().size;
    Slab converted;
    stored_.stream([&](const Slab& slab) {
      for (size_t done = 0; done < slab.count(); done += batch) {
        const size_t count = std::min(batch, slab.count() - done);
        convert(as_bytes(slab.bytes()).subspan(done * stored_bytes, count * stored_bytes),
                converted.resize(type_, count).data());
        visit(converted);
      }
    });
  }

  std::vector<std::string> pick(const std::vector<Shape>& positions) const override {
    std::vector<std::string> elements = stored_.pick(positions);
    for (std::string& element : elements) {
      const std::string stored = std::exchange(element, std::string(type_.size, '\0'));
      convert(as_bytes(stored), reinterpret_cast<Byte*>(element.data()));
    }
    return elements;
  }

 private:
  void convert(Bytes elements, Byte* to) const {
    const Number none = ticks_ ? Number::of_whole(INT64_MIN) : Number::of_real(std::nan(""));
    for (size_t at = 0; at < elements.size(); at += encoding_.type().size, to += type_.size) {
      const auto number = unpacked_number(encoding_, &elements[at]);
      const bool is_date = number && ticks_ && encoding_.time;
      const Number value =
          is_date ? ticks_->nearest(encoding_.time->instant(*number)) : number.value_or(none);
      if (!value.store(type_.code, to) && !value.is_nan())
        throw Error(Kind::out_of_range, type_.name(), " cannot hold the value ", number.value_or(none).text(),
                    " exactly; use --format csv or json, or leave out --unpack");
    }
  }

  const Values& stored_;
  const Encoding encoding_;
  DataType type_;
  std::optional<TimeCode> ticks_;  // of `type_`, if that is a datetime
};

}  // namespace

std::unique_ptr<Values> unpack_values(const Values& stored, Array& array, bool is_binary) {
  const DataType& type = stored.type();
  if (!type.is_integer() && !type.is_real() && (is_binary || !type.is_time())) return nullptr;
  const auto record = array.record();
  const auto layout = array.layout();
  const DescribedNode described{*record, layout.get()};
  const Encoding encoding =
      array.with_error_context([&] { return encoding_as_shown(described, role_in_group(array)); });
  const Packing& packing = encoding.packing;
  const bool changes_numbers = !type.is_time() && (packing.is_scaled() || packing.has_other_sign ||
                                                   !packing.missing.empty() || encoding.time);
  if (is_binary) return changes_numbers ? std::make_unique<ConvertedValues>(stored, encoding) : nullptr;
  // NaN stands for a missing value in a variable, but in a plain array it is a number like any other.
  const bool may_be_missing = !type.is_integer() && has_dimension_names(described);
  return changes_numbers || may_be_missing ? std::make_unique<SpelledValues>(stored, encoding) : nullptr;
}

}  // namespace zarrctl
