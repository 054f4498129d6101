// delta of numcodecs ("numcodecs.delta" in format 3): the first element, then the differences.
// numcodecs stores what it cannot give back, as after a NaN or in too narrow a type. We refuse that.
#include "codec/arithmetic.h"
#include "codec/codec_type.h"

namespace zarr::core {
namespace {

// In T, where integers wrap around.
template <class T>
T add(T a, T b, int sign) {
  T result{};
  if constexpr (std::is_integral_v<T>) {
    result =
        static_cast<T>(static_cast<uint64_t>(+a) + static_cast<uint64_t>(sign) * static_cast<uint64_t>(+b));
  } else {
    cast_number(sign > 0 ? widen(a) + widen(b) : widen(a) - widen(b), result);
  }
  return result;
}

// Between integer types, keeps the low bits.
void wrap_integers(const Byte* from, const DataType& from_type, Byte* to, size_t to_bytes, size_t count) {
  visit_number(from_type.code, [&](auto zero) {
    using T = decltype(zero);
    if constexpr (std::is_integral_v<T>) {
      with_element_size(to_bytes, [&](auto size) {
        for (size_t i = 0; i < count; ++i) {
          const auto wide = static_cast<uint64_t>(+load<T>(from + i * sizeof(T)));
          std::memcpy(to + i * size, &wide, std::min<size_t>(size, sizeof wide));
        }
      });
    }
  });
}

int fewest_digits(const DataType& a, const DataType& b) {
  const auto digits = [](const DataType& type) { return type.is_real() ? type.mantissa_bits() : 64; };
  return std::min(digits(a), digits(b));
}

class Delta final : public Filter {
 public:
  Delta(const DataType& decoded, const DataType& encoded)
      : Filter(decoded, encoded, Reach::whole_chunk),
        integers_(!decoded.is_real() && !encoded.is_real()),
        drowning_(std::ldexp(1, fewest_digits(decoded, encoded))),
        // NumPy sums in the wider of the two.
        sum_type_(!integers_ && encoded.is_real() && (!decoded.is_real() || encoded.size > decoded.size)
                      ? encoded
                      : decoded),
        to_encoded_(decoded, encoded),
        to_sum_(encoded, sum_type_),
        to_decoded_(sum_type_, decoded) {}

  void encode(const Byte* from, Byte* to, size_t count) const override {
    const Buffer differences(count * decoded_type.size);
    bool has_huge = false;
    visit_number(decoded_type.code, [&](auto previous) {
      using T = decltype(previous);
      for (size_t i = 0; i < count; ++i) {
        const T value = load<T>(from + i * sizeof(T));
        const auto before = static_cast<double>(widen(previous));
        if (!std::isfinite(before) && !std::isnan(static_cast<double>(widen(value)))) fail_after(before);
        has_huge = has_huge || std::abs(before) >= drowning_;
        store(differences.data() + i * sizeof(T), add(value, previous, -1));
        previous = value;
      }
    });
    if (!integers_) {
      to_encoded_(differences.data(), to, count);
      if (!has_huge) return;
      decode(to, differences.data(), count);
      return require_none_drowned(from, differences.data(), count);
    }
    wrap_integers(differences.data(), decoded_type, to, encoded_type.size, count);
    if (encoded_type.size >= decoded_type.size) return;
    decode(to, differences.data(), count);
    if (std::memcmp(differences.data(), from, differences.size()) != 0) {
      throw Error(Kind::out_of_range, "the first value or a difference does not fit ", encoded_type.name());
    }
  }

  void decode(const Byte* from, Byte* to, size_t count) const override {
    const Buffer sums(count * sum_type_.size);
    if (integers_) {
      wrap_integers(from, encoded_type, sums.data(), sum_type_.size, count);
    } else {
      to_sum_(from, sums.data(), count);
    }
    visit_number(sum_type_.code, [&](auto sum) {
      using T = decltype(sum);
      for (size_t i = 0; i < count; ++i) {
        const T difference = load<T>(sums.data() + i * sizeof(T));
        sum = i == 0 ? difference : add(sum, difference, 1);
        store(sums.data() + i * sizeof(T), sum);
      }
    });
    to_decoded_(sums.data(), to, count);
  }

  // A narrower integer may fit a difference, and not the same value at the start of another chunk.
  Loss loss() const override {
    return integers_ && encoded_type.size >= decoded_type.size ? Loss::none : Loss::each_time;
  }

  // Each difference is taken from the sum that decoding will have, so that no rounding shifts what follows.
  void keep_unchanged(const Byte* from, const Byte* old, Byte* to, size_t count) const override {
    if (!decoded_type.is_real() || !encoded_type.is_real()) return;
    visit_real(decoded_type.code, [&](auto decoded) {
      visit_real(encoded_type.code, [&](auto encoded) {
        follow_sum<decltype(decoded), decltype(encoded)>(from, old, to, count);
      });
    });
  }

 private:
  template <class Decoded, class Stored>
  static void follow_sum(const Byte* from, const Byte* old, Byte* to, size_t count) {
    using Sum = std::conditional_t<(sizeof(Stored) > sizeof(Decoded)), Stored, Decoded>;
    double sum = -0.0;
    for (size_t i = 0; i < count; ++i) {
      const double wanted = widen(load<Decoded>(from + i * sizeof(Decoded)));
      auto difference = load<Stored>(old + i * sizeof(Stored));
      const auto next_sum = [&]() -> double { return rounded_to<Sum>(sum + widen(difference)); };
      if (rounded_to<Decoded>(next_sum()) != wanted) cast_number(wanted - sum, difference);
      store(to + i * sizeof(Stored), difference);
      sum = next_sum();
    }
  }

  [[noreturn]] static void fail_after(double before) {
    throw Error(Kind::out_of_range, "a value after ", before, " cannot be stored as a difference");
  }

  // Losing half its digits to the one before, such as 1e20 for a gap, would shift all that follow.
  void require_none_drowned(const Byte* written, const Byte* read, size_t count) const {
    visit_number(decoded_type.code, [&](auto zero) {
      const auto at = [](const Byte* elements, size_t i) {
        return static_cast<double>(widen(load<decltype(zero)>(elements + i * sizeof zero)));
      };
      for (size_t i = 1; i < count; ++i) {
        const double before = at(written, i - 1), wanted = at(written, i);
        if (std::abs(before) >= drowning_ &&
            std::abs(at(read, i) - wanted) > std::abs(wanted) / std::sqrt(drowning_))
          fail_after(before);
      }
    });
  }

  bool integers_;
  double drowning_;
  DataType sum_type_;
  Cast to_encoded_;
  Cast to_sum_;
  Cast to_decoded_;
};

Codec make_delta(CodecConfig& config, const ChunkInfo& chunk) {
  // NumPy cannot sum times, so they count as their ticks.
  const DataType usual =
      chunk.type.is_time() ? DataType(Type::int64).with_byte_order(chunk.type.big_endian) : chunk.type;
  const DataType decoded = require_number(config.numpy_type("dtype", usual));
  return std::make_unique<Delta>(decoded, require_number(config.numpy_type("astype", decoded)));
}

}  // namespace

extern constexpr CodecType delta_codec{
    .name = "numcodecs.delta",
    .stage = Stage::array,
    .make = make_delta,
    .v2 = {V2Place::filter},
};

}  // namespace zarr::core
