#include "cf/recode.h"

#include <cmath>

#include "metadata/element_json.h"
#include "metadata/missing_value.h"

namespace zarr::core {
namespace {

using State = Encoding::State;

constexpr double infinity = std::numeric_limits<double>::infinity();

bool is_long_integer(const DataType& type) { return !type.is_real() && type.size == sizeof(int64_t); }

Number number_in(const DataType& type, const Byte* element) {
  return visit_number(type.code, [&](auto zero) {
    const auto value = widen(load<decltype(zero)>(element));
    if constexpr (std::is_integral_v<decltype(value)>) {
      return Number::of_whole(value);
    } else {
      return Number::of_real(value);
    }
  });
}

bool is_same_time(const Encoding& one, const Number& ours, const Encoding& other, const Number& theirs) {
  const Instant instant = one.time->instant(ours);
  // Before the reform of 1582 the two calendars give the same day different dates.
  if (one.time->calendar() != other.time->calendar() &&
      instant < instant_of({1582, 10, 15}, Calendar::proleptic_gregorian))
    return false;
  const Instant apart = instant - other.time->instant(theirs);
  if (apart == 0) return true;
  // Not even a float64 holds an hour exactly as a fraction of a day.
  constexpr Instant microsecond = 1000;
  const Instant rounding =
      one.time->rounding(ours, Type::float64) + other.time->rounding(theirs, Type::float64);
  return rounding > 0 && apart % microsecond == 0 && std::max(apart, -apart) <= rounding + microsecond;
}

std::string value_text(const Encoding& encoding, const Number& value) {
  const auto date = encoding.time ? unless_refused([&] { return encoding.time->date(value); }) : std::nullopt;
  return date ? "the time " + print_date(*date) : "the value " + value.text();
}

std::string form_text(const Encoding& encoding) {
  std::string text = encoding.type().name();
  if (encoding.packing.is_scaled())
    text +=
        concat(" with scale_factor ", encoding.packing.scale, " and add_offset ", encoding.packing.offset);
  if (encoding.time && !encoding.units.empty())
    text += concat(" in ", quote(encoding.units), " of the ", encoding.calendar, " calendar");
  return text;
}

// Stores the nearest element, and returns whether that has the value.
bool pack(const Encoding& from, const Number& value, const Encoding& to, Byte* out) {
  Number wanted = value;
  if (from.time && !from.time->means_the_same_as(*to.time))
    wanted = to.time->nearest(from.time->instant(value));
  if (to.packing.is_scaled())
    wanted = Number::of_real((wanted.real() - to.packing.offset) / to.packing.scale);
  if (!to.type().is_real() && !wanted.is_whole()) wanted = Number::of_real(std::nearbyint(wanted.real()));
  wanted.store(to.type().code, out);
  return is_same_value(from, value, to, to.unpack(number_in(to.type(), out)));
}

void recode_element(const Encoding& from, const Byte* element, const Encoding& to, Byte* out) {
  const Number stored = number_in(from.type(), element);
  const State state = from.state_of(element, stored);
  const Number value = from.unpack(stored);
  const bool is_exact = state != State::missing && pack(from, value, to, out);
  // A value outside the valid range may stay, but what was never written must not become a number.
  const auto is_unwritten = [](const Encoding& encoding, const Byte* bytes) {
    return std::count(encoding.invalid.begin(), encoding.invalid.end(),
                      as_text({bytes, encoding.type().size})) > 0;
  };
  if (is_exact && to.state_of(out, number_in(to.type(), out)) == state &&
      (!is_unwritten(from, element) || is_unwritten(to, out)))
    return;
  if (state == State::valid && is_exact)
    throw Error(Kind::out_of_range, value_text(from, value), " would be masked as missing or invalid");
  if (state == State::valid)
    throw Error(Kind::out_of_range, value_text(from, value), " cannot be stored exactly as ", form_text(to));
  auto mark = to.missing_mark();
  if (!mark && state == State::invalid && !to.invalid.empty()) mark = to.invalid[0];
  // An array need not say that netCDF's default fill value is none of its values.
  if (!mark && is_exact && as_text({out, to.type().size}) == netcdf_default_fill(to.type())) return;
  if (!mark)
    throw Error(Kind::out_of_range, "values are missing, but ", form_text(to), " has no missing value here");
  copy_bytes(as_bytes(*mark), out);
}

// The stored numbers that are valid, where a float64 holds each of them.
class ValidReals {
 public:
  explicit ValidReals(const Encoding& encoding)
      : lowest_(encoding.valid_min ? encoding.valid_min->real() : -infinity),
        highest_(encoding.valid_max ? encoding.valid_max->real() : infinity),
        missing_count_(encoding.packing.missing.size()) {
    for (const auto* elements : {&encoding.packing.missing, &encoding.invalid}) {
      for (const std::string& element : *elements)
        excluded_.push_back(number_in(encoding.type(), as_bytes(element).data()).real());
    }
  }

  bool contains(double stored) const {
    bool is_valid = stored >= lowest_ && stored <= highest_;
    for (const double excluded : excluded_) is_valid = is_valid && stored != excluded;
    return is_valid;
  }
  bool is_missing(double stored) const {
    return std::isnan(stored) || std::count(excluded_.data(), excluded_.data() + missing_count_, stored) > 0;
  }

 private:
  double lowest_;
  double highest_;
  size_t missing_count_;
  std::vector<double> excluded_;  // the missing ones come first
};

// Calls visit(the index, the stored number) for each element.
template <class Visit>
void visit_as_reals(const DataType& type, Bytes elements, const Visit& visit) {
  const auto widener = make_numeric_converter(type, Type::float64);
  constexpr size_t at_once = 1024;
  double reals[at_once];
  for (size_t done = 0, count = elements.size() / type.size; done < count; done += at_once) {
    const size_t now = std::min(at_once, count - done);
    if (widener) {
      widener->convert(&elements[done * type.size], reinterpret_cast<Byte*>(reals), now);
    } else {
      std::memcpy(reals, &elements[done * type.size], now * type.size);
    }
    for (size_t i = 0; i < now; ++i) visit(done + i, reals[i]);
  }
}

// Whole fields are converted in the next two ways, so their usual elements take a short cut.

void recode_masks(const Encoding& from, Bytes elements, const Encoding& to, Byte* out) {
  const ValidReals valid_before(from);
  const ValidReals valid_after(to);
  const auto mark = to.missing_mark();
  const size_t width = from.type().size;
  copy_bytes(elements, out);
  visit_as_reals(from.type(), elements, [&](size_t i, double stored) {
    if (valid_before.contains(stored) && valid_after.contains(stored)) return;
    if (mark && valid_before.is_missing(stored)) return copy_bytes(as_bytes(*mark), out + i * width);
    recode_element(from, &elements[i * width], to, out + i * width);
  });
}

template <class Real>
void recode_to_reals(const Encoding& from, Bytes elements, const Encoding& to, Byte* out) {
  const ValidReals valid_before(from);
  const ValidReals valid_after(to);
  const Real mark = load<Real>(to.missing_mark().value_or(zero_element(to.type())).data());
  visit_as_reals(from.type(), elements, [&](size_t i, double stored) {
    const double value = from.unpack(stored);
    Real result = 0;
    if (valid_before.contains(stored) && cast_number(value, result) && result == value &&
        valid_after.contains(value)) {
      store(out + i * sizeof result, result);
    } else if (valid_before.is_missing(stored)) {
      store(out + i * sizeof result, mark);
    } else {
      recode_element(from, &elements[i * from.type().size], to, out + i * sizeof result);
    }
  });
}

// The longest unit in which the units and the reference dates of all are whole numbers.
TimeCode common_time(std::span<const Encoding* const> all) {
  const TimeCode& first = *all[0]->time;
  const auto suits = [&](const TimeCode& code) {
    return std::all_of(all.begin(), all.end(), [&](const Encoding* one) {
      return one->time->unit() % code.unit() == 0 &&
             (one->time->reference() - code.reference()) % code.unit() == 0;
    });
  };
  if (suits(first)) return first;
  for (const char* unit : {"days", "hours", "minutes", "seconds", "milliseconds", "microseconds"}) {
    if (TimeCode code = first.counted_in(unit); suits(code)) return code;
  }
  return first.counted_in("nanoseconds");
}

// The range that holds the valid values of all, once they are unpacked.
void set_common_range(std::span<const Encoding* const> all, Encoding& common) {
  bool is_first = true;
  for (const Encoding* one : all) {
    auto lowest = one->valid_min ? std::optional(one->unpack(*one->valid_min)) : std::nullopt;
    auto highest = one->valid_max ? std::optional(one->unpack(*one->valid_max)) : std::nullopt;
    if (one->packing.scale < 0) std::swap(lowest, highest);
    if (is_first || !lowest || (common.valid_min && *lowest < *common.valid_min)) common.valid_min = lowest;
    if (is_first || !highest || (common.valid_max && *common.valid_max < *highest))
      common.valid_max = highest;
    is_first = false;
  }
  for (auto* limit : {&common.valid_min, &common.valid_max}) {
    Byte element[sizeof(double)];
    if (*limit && !(*limit)->store(common.type().code, element)) limit->reset();
  }
}

DataType common_type(std::span<const Encoding* const> all) {
  const auto each = [&](const auto& holds) {
    return std::all_of(all.begin(), all.end(), [&](const Encoding* one) { return holds(*one); });
  };
  const bool are_whole = each([](const Encoding& one) { return !one.type().is_real() && !one.is_packed; });
  // xarray turns integers with missing values into reals, which would round the long ones.
  const bool fit_reals = each([](const Encoding& one) { return !is_long_integer(one.type()) && !one.time; });
  const auto has_no_gaps = [](const Encoding& one) {
    return one.packing.missing.empty() && !one.valid_min && !one.valid_max;
  };
  if (are_whole && (!fit_reals || each(has_no_gaps))) {
    const bool is_unsigned = each([](const Encoding& one) { return one.type().name().starts_with('u'); });
    return is_unsigned && !fit_reals && !all[0]->time ? Type::uint64 : Type::int64;
  }
  return each([](const Encoding& one) { return one.is_single && !one.time; }) ? Type::float32 : Type::float64;
}

// A missing value that all have, or else one at the far end of the type, since it may be data in another.
std::string common_missing_value(std::span<const Encoding* const> all, const Encoding& common) {
  if (common.time) return missing_element(Type::datetime).value_or("");
  for (const std::string& element : all[0]->packing.missing) {
    const auto has_it = [&](const Encoding* one) {
      return one->type() == common.type() &&
             std::count(one->packing.missing.begin(), one->packing.missing.end(), element) > 0;
    };
    if (std::all_of(all.begin(), all.end(), has_it)) return element;
  }
  return netcdf_default_fill(common.type()).value_or("");
}

// Whether its values, or its scale and offset, may have been rounded to a float32.
bool may_be_single(const Encoding& encoding) {
  if (encoding.type().is_real() && encoding.type().size < sizeof(double)) return true;
  const auto fits = [](double factor) {
    float single = 0;
    return cast_number(factor, single) && single == factor;
  };
  return encoding.packing.is_scaled() && fits(encoding.packing.scale) && fits(encoding.packing.offset);
}

}  // namespace

// Packed values are known no better than their scale and offset.
bool is_same_value(const Encoding& one, const Number& ours, const Encoding& other, const Number& theirs) {
  if (one.time) return is_same_time(one, ours, other, theirs);
  if (ours == theirs) return true;
  double size = std::abs(ours.real());
  double step = infinity;
  for (const Packing* packing : {&one.packing, &other.packing}) {
    if (!packing->is_scaled()) continue;
    size += std::abs(packing->offset);
    step = std::min(step, std::abs(packing->scale));
  }
  if (step == infinity) return false;
  const double precision = may_be_single(one) || may_be_single(other) ? 0x1p-22 : 0x1p-40;
  return std::abs(ours.real() - theirs.real()) <= std::min(precision * size, step / 4);
}

void recode(const Encoding& from, Bytes elements, const Encoding& to, Byte* out) {
  if (from.stores_alike(to)) return copy_bytes(elements, out);
  const bool fits_reals = !from.time && !is_long_integer(from.type());
  if (fits_reals && from.type() == to.type() && from.packing.scale == to.packing.scale &&
      from.packing.offset == to.packing.offset)
    return recode_masks(from, elements, to, out);
  if (fits_reals && !to.packing.is_scaled()) {
    if (to.type().code == Type::float32) return recode_to_reals<float>(from, elements, to, out);
    if (to.type().code == Type::float64) return recode_to_reals<double>(from, elements, to, out);
  }
  for (size_t at = 0; at < elements.size(); at += from.type().size, out += to.type().size)
    recode_element(from, &elements[at], to, out);
}

bool are_same_values(const Encoding& one, Bytes ours, const Encoding& other, Bytes theirs) {
  const size_t count = ours.size() / one.type().size;
  if (count != theirs.size() / other.type().size) return false;
  if (one.stores_alike(other) && as_text(ours) == as_text(theirs)) return true;
  for (size_t i = 0; i < count; ++i) {
    const Byte* our_element = &ours[i * one.type().size];
    const Byte* their_element = &theirs[i * other.type().size];
    if (one.type().is_variable()) {
      if (load<StringCell>(our_element) != load<StringCell>(their_element)) return false;
      continue;
    }
    if (!one.holds_numbers()) return false;
    const Number our_number = number_in(one.type(), our_element);
    const Number their_number = number_in(other.type(), their_element);
    const bool is_ours_valid = one.state_of(our_element, our_number) == State::valid;
    if (is_ours_valid != (other.state_of(their_element, their_number) == State::valid)) return false;
    if (is_ours_valid && !is_same_value(one, one.unpack(our_number), other, other.unpack(their_number)))
      return false;
  }
  return true;
}

Encoding common_encoding(std::span<const Encoding* const> all, bool unpack) {
  const Encoding& first = *all[0];
  const auto any = [&](const auto& holds) {
    return std::any_of(all.begin(), all.end(), [&](const Encoding* one) { return holds(*one); });
  };
  if (!first.holds_numbers() ||
      !((unpack && first.is_packed) || any([&](const Encoding& one) { return !one.stores_alike(first); })))
    return first;

  Encoding common{.packing = {common_type(all)},
                  .units = first.units,
                  .calendar = first.calendar,
                  .description = first.description};
  common.is_single = common.type().code == Type::float32;
  if (first.time) {
    common.time = common_time(all);
    if (!common.time->means_the_same_as(*first.time)) common.units = common.time->units();
  }
  set_common_range(all, common);
  if (common.type().is_real()) return common;
  if (any([](const Encoding& one) { return !one.packing.missing.empty(); })) {
    common.packing.missing = {common_missing_value(all, common)};
  } else if (any([](const Encoding& one) {
               return !one.invalid.empty() || one.valid_min || one.valid_max;
             })) {
    common.invalid = {netcdf_default_fill(common.type()).value_or("")};
  }
  return common;
}

}  // namespace zarr::core
