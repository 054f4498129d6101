// Converters between every two numeric types.
#include "base/elements/converter.h"
#include "base/elements/numeric.h"
#include "base/vectorise.h"

namespace zarr::core {
namespace {

// Returns the index of the first value that does not fit, or `count`.
template <class From, class To>
ZARR_VECTORISED size_t cast_run(const Byte* __restrict from, Byte* __restrict to, size_t count) {
  unsigned misfits = 0;
  for (size_t i = 0; i < count; ++i) {
    To value{};
    misfits |= cast_number(load<From>(from + i * sizeof(From)), value) ? 0 : 1;
    store(to + i * sizeof(To), value);
  }
  if (misfits == 0) return count;
  size_t first = 0;
  for (To value{}; cast_number(load<From>(from + first * sizeof(From)), value);) ++first;
  return first;
}

using CastRun = size_t (*)(const Byte*, Byte*, size_t);

CastRun find_cast(Type from, Type to) {
  return visit_numeric(from, [&](auto source) {
    return visit_numeric(to,
                         [](auto target) -> CastRun { return cast_run<decltype(source), decltype(target)>; });
  });
}

class NumericConverter final : public Converter {
 public:
  NumericConverter(const DataType& from, const DataType& to)
      : Converter(from.size, to.size), from_(from.code), to_(to.code), run_(find_cast(from_, to_)) {}

  void convert(const Byte* from, Byte* to, size_t count) const override {
    const size_t misfit = run_(from, to, count);
    if (misfit == count) return;
    const std::string value = visit_numeric(
        from_, [&](auto type) { return number_text(load<decltype(type)>(from + misfit * from_bytes)); });
    throw Error(Kind::out_of_range, "the value ", value, " does not fit ", DataType(to_).name());
  }

 private:
  Type from_;
  Type to_;
  CastRun run_;
};

Type as_number(const DataType& type) { return type.is_time() ? Type::int64 : type.code; }

}  // namespace

std::unique_ptr<Converter> make_numeric_converter(const DataType& from, const DataType& to) {
  if (!from.is_numeric() || !to.is_numeric()) {
    throw Error(Kind::invalid_argument, "cannot convert ", from.name(), " to ", to.name());
  }
  if (as_number(from) == as_number(to)) return nullptr;
  return std::make_unique<NumericConverter>(from, to);
}

bool may_not_fit(const DataType& from, const DataType& to) {
  if (as_number(from) == as_number(to) || from.code == Type::boolean) return false;
  if (from.is_complex() && !to.is_complex()) return true;
  const Type part = to.component().code;
  if (part == Type::float64) return false;
  if (part == Type::float32) return from.component().code == Type::float64;
  return true;
}

}  // namespace zarr::core
