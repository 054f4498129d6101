#include "inspect/value_diff.h"

#include <complex>

#include "base/elements/numeric.h"
#include "cf/number.h"
#include "metadata/fixed_text.h"

namespace zarr::core {
namespace {

constexpr double no_distance = std::numeric_limits<double>::quiet_NaN();

std::string_view text_in(const Byte* element, const DataType& type, std::string& room) {
  if (type.is_variable()) return load<StringCell>(element);
  room.clear();
  unpack_fixed_text(element, type, room);
  return room;
}

// Reals, complex numbers and packed values, as doubles. `Value` is a double or a pair of them.
template <class Value>
class RealComparer final : public ValueComparer {
 public:
  RealComparer(const Packing& first, const Packing& second, Tolerance tolerance)
      : ValueComparer(first, second, tolerance), wideners_{widener(first), widener(second)} {}

 private:
  static std::unique_ptr<Converter> widener(const Packing& packing) {
    if (!std::is_same_v<Value, double>) return make_numeric_converter(packing.stored, Type::complex128);
    auto unpacker = packing.is_scaled() ? packing.unpacker(Type::float64) : nullptr;
    return unpacker ? std::move(unpacker) : make_numeric_converter(packing.stored, Type::float64);
  }

  void compare_batch(const Byte* first, const Byte* second, size_t count, NoteGap note) const override {
    const Byte* const stored[] = {first, second};
    Value values[2][batch];
    for (size_t side = 0; side < 2; ++side) {
      auto* const to = reinterpret_cast<Byte*>(values[side]);
      if (wideners_[side]) {
        wideners_[side]->convert(stored[side], to, count);
      } else {
        copy_bytes({stored[side], count * sizeof(Value)}, to);
      }
    }
    const auto is_void = [&](size_t side, size_t i) {
      return std::isnan(std::real(values[side][i])) || std::isnan(std::imag(values[side][i])) ||
             is_missing(side, stored[side] + i * sides_[side].stored.size);
    };
    for (size_t i = 0; i < count; ++i) {
      const bool is_same = values[0][i] == values[1][i];
      if (is_same && masks_agree_) continue;
      const int voids = static_cast<int>(is_void(0, i)) + static_cast<int>(is_void(1, i));
      if (voids == 1 || (voids == 0 && !is_same))
        note(i, gap_of(voids == 0 ? std::abs(values[0][i] - values[1][i]) : no_distance,
                       std::abs(values[1][i])));
    }
  }

  std::array<std::unique_ptr<Converter>, 2> wideners_;
};

// For integers that a double cannot hold.
class ExactComparer final : public ValueComparer {
 public:
  ExactComparer(const Packing& first, const Packing& second, Tolerance tolerance)
      : ValueComparer(first, second, tolerance) {}

 private:
  void compare_batch(const Byte* first, const Byte* second, size_t count, NoteGap note) const override {
    const Byte* const stored[] = {first, second};
    std::vector<Number> values[2];
    for (size_t side = 0; side < 2; ++side) {
      const DataType& type = sides_[side].stored;
      values[side] = Number::load_all(type.code == Type::boolean ? Type::uint8 : type.code,
                                      {stored[side], count * type.size});
    }
    const auto is_void = [&](size_t side, size_t i) {
      return values[side][i].is_nan() || is_missing(side, stored[side] + i * sides_[side].stored.size);
    };
    for (size_t i = 0; i < count; ++i) {
      const Number& a = values[0][i];
      const Number& b = values[1][i];
      const bool is_same = a.is_whole() == b.is_whole() && a == b;
      if (is_same && masks_agree_) continue;
      const int voids = static_cast<int>(is_void(0, i)) + static_cast<int>(is_void(1, i));
      if (voids == 1 || (voids == 0 && !is_same))
        note(i, gap_of(voids == 0 ? a.distance_to(b).real() : no_distance, std::abs(b.real())));
    }
  }
};

// Text of any form, and raw bytes.
class TextComparer final : public ValueComparer {
 public:
  TextComparer(const Packing& first, const Packing& second) : ValueComparer(first, second, {}) {}

 private:
  void compare_batch(const Byte* first, const Byte* second, size_t count, NoteGap note) const override {
    const DataType& a = sides_[0].stored;
    const DataType& b = sides_[1].stored;
    std::string room[2];
    for (size_t i = 0; i < count; ++i, first += a.size, second += b.size) {
      const bool same = a == b && !a.is_variable()
                            ? std::memcmp(first, second, a.size) == 0
                            : text_in(first, a, room[0]) == text_in(second, b, room[1]);
      if (!same) note(i, {no_distance, true});
    }
  }
};

// Both sides have one type.
class StructComparer final : public ValueComparer {
 public:
  StructComparer(const Packing& both, Tolerance tolerance)
      : ValueComparer(both, both, tolerance), fields_(flat_fields(both.stored)) {
    for (const Field& field : fields_) comparers_.push_back(make({field.type}, {field.type}, tolerance));
  }

 private:
  void compare_batch(const Byte* first, const Byte* second, size_t count, NoteGap note) const override {
    for (size_t i = 0; i < count; ++i) {
      Gap gap{no_distance, false};
      bool tolerated = false;
      size_t at = i * sides_[0].stored.size;
      for (size_t field = 0; field < fields_.size(); at += fields_[field++].size()) {
        const auto found =
            comparers_[field]->compare(first + at, second + at, element_count(fields_[field].shape));
        gap = {found.largest ? std::fmax(gap.distance, found.distance) : gap.distance,
               gap.counts || found.count > 0};
        tolerated = tolerated || found.tolerated > 0;
      }
      if (gap.counts || tolerated) note(i, gap);
    }
  }

  std::vector<Field> fields_;
  std::vector<std::unique_ptr<ValueComparer>> comparers_;
};

}  // namespace

std::string element_text(const Byte* element, const DataType& type) {
  std::string room;
  if (type.is_text()) return quote(text_in(element, type, room));
  if (type.code == Type::boolean) return *element != 0 ? "true" : "false";
  if (type.is_time() && load<int64_t>(element) == INT64_MIN) return "NaT";
  if (type.is_numeric()) {
    room = visit_numeric(type.code, [&](auto zero) { return number_text(load<decltype(zero)>(element)); });
    return room == "-nan" ? "nan" : room;
  }
  if (type.code != Type::structured) return quote(as_text({element, type.size}));
  std::vector<std::string> parts;
  for (const Field& field : flat_fields(type)) {
    for (int64_t i = 0; i < element_count(field.shape); ++i, element += field.type.size)
      parts.push_back(element_text(element, field.type));
  }
  return concat('(', join(parts, ", "), ')');
}

std::unique_ptr<ValueComparer> ValueComparer::make(const Packing& first, const Packing& second,
                                                   Tolerance tolerance) {
  const DataType& a = first.stored;
  const DataType& b = second.stored;
  if (a.is_text() && b.is_text()) return std::make_unique<TextComparer>(first, second);
  const bool are_numbers = a.is_numeric() && b.is_numeric() && !a.is_time() && !b.is_time();
  if (!are_numbers && a != b) return nullptr;
  if (a.code == Type::structured) return std::make_unique<StructComparer>(first, tolerance);
  if (a.code == Type::raw) return std::make_unique<TextComparer>(first, second);
  if (a.is_complex() || b.is_complex())
    return std::make_unique<RealComparer<std::complex<double>>>(first, second, tolerance);
  const auto is_wide = [](const DataType& type) { return type.size == 8 && !type.is_real(); };
  if ((is_wide(a) || is_wide(b)) && !first.is_scaled() && !second.is_scaled())
    return std::make_unique<ExactComparer>(first, second, tolerance);
  return std::make_unique<RealComparer<double>>(first, second, tolerance);
}

ValueComparer::ValueComparer(const Packing& first, const Packing& second, Tolerance tolerance)
    : sides_{first, second},
      masks_agree_(first.missing == second.missing &&
                   (first.missing.empty() || first.stored == second.stored)),
      tolerance_(tolerance),
      same_bytes_are_equal_(masks_agree_ && first.stored == second.stored && first.scale == second.scale &&
                            first.offset == second.offset) {}

RunDifferences ValueComparer::compare(const Byte* first, const Byte* second, size_t count) const {
  RunDifferences found;
  for (size_t done = 0; done < count; done += batch) {
    const size_t now = std::min(batch, count - done);
    const Byte* const a = first + done * sides_[0].stored.size;
    const Byte* const b = second + done * sides_[1].stored.size;
    if (same_bytes_are_equal_ && std::memcmp(a, b, now * sides_[0].stored.size) == 0) continue;
    compare_batch(a, b, now, [&](size_t i, Gap gap) {
      if (!gap.counts) return void(++found.tolerated);
      if (found.count++ == 0) found.first = done + i;
      if (!(gap.distance > found.distance)) return;
      found.largest = done + i;
      found.distance = gap.distance;
    });
  }
  return found;
}

std::string ValueComparer::text(size_t side, const Byte* element) const {
  const Packing& packing = sides_[side];
  const auto unpacker = packing.is_scaled() ? packing.unpacker(Type::float64) : nullptr;
  const bool looks_real = !packing.stored.is_time() && is_missing(side, element);
  if (!unpacker) return element_text(element, packing.stored) + (looks_real ? " (missing)" : "");
  Byte unpacked[sizeof(double)];
  unpacker->convert(element, unpacked, 1);
  return element_text(unpacked, Type::float64);
}

ValueComparer::Gap ValueComparer::gap_of(double distance, double second_size) const {
  const double allowed = tolerance_.absolute + tolerance_.relative * second_size;
  return {distance, !(std::isfinite(distance) && allowed > 0 && distance <= allowed)};
}

bool ValueComparer::is_missing(size_t side, const Byte* element) const {
  const auto& missing = sides_[side].missing;
  return std::any_of(missing.begin(), missing.end(), [&](const std::string& value) {
    return std::memcmp(value.data(), element, value.size()) == 0;
  });
}

}  // namespace zarr::core
