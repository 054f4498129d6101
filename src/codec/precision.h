// How much precision reals must keep, and the filter that drops the rest.
#pragma once

#include "base/elements/data_type.h"
#include "metadata/codec_spec.h"

namespace zarr::core {

class CodecConfig;
struct ChunkInfo;

struct Precision {
  enum class Measure { keep_bits, absolute_error, relative_error };
  static constexpr Measure measures[] = {Measure::keep_bits, Measure::absolute_error,
                                         Measure::relative_error};

  // The setting that asks for it.
  static const char* key_of(Measure measure);
  // These throw Kind::invalid_argument.
  static Precision of(Measure measure, double amount);
  static Precision parse(Measure measure, std::string_view amount);

  const char* key() const { return key_of(measure); }
  bool is_error_bound() const { return measure != Measure::keep_bits; }
  // With no more bits than the type has.
  Precision limited_to(const DataType& type) const {
    return {measure, is_error_bound() ? amount : std::min<double>(amount, type.mantissa_bits())};
  }

  Measure measure;
  double amount;
};

// Throws Kind::invalid_argument if `precision` has another measure already.
void set_precision(std::optional<Precision>& precision, Precision wanted);

// The JobSetting of a job with a member `precision`.
template <Precision::Measure Measure, class Job>
void set_precision_of(Job& job, std::string_view value) {
  set_precision(job.precision, Precision::parse(Measure, value));
}

inline bool can_be_rounded(const DataType& type) { return type.is_real() && type.small == nullptr; }

// A relative error is a number of bits. An absolute one is not, since the largest value is unknown until the
// last is written; it is a spacing, which the filter quantize takes as a number of decimal places.
int64_t bits_for_relative_error(double error);
int64_t digits_for_absolute_error(double error);
// The power of two by which quantize multiplies, before it rounds to a whole number.
double quantize_scale(int64_t digits);

// The error that the shorthand gives a filter in place of its setting `replaced_key`. It is never stored.
std::optional<double> typed_error(CodecConfig& config, const ChunkInfo& chunk, Precision::Measure measure,
                                  std::string_view replaced_key);

// Puts the filter for `precision` among `codecs`, unless the type has nothing to spare. An error is meant in
// the units that `attributes` unpack to. Throws Kind::invalid_argument if another codec would add its own.
void add_rounding(std::vector<CodecSpec>& codecs, Precision precision, const DataType& type,
                  const Json& attributes);

struct LargestErrors {
  double absolute = 0;
  double relative = 0;

  void add(const LargestErrors& other) {
    absolute = std::max(absolute, other.absolute);
    relative = std::max(relative, other.relative);
  }
};

// For numbers. An error is infinite where NaN or infinity has come or gone, and a relative one where zero
// has.
LargestErrors largest_errors(const DataType& type, Bytes exact, Bytes rounded);

}  // namespace zarr::core
