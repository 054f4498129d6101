// Reads a codec's settings generously, and notes them in the strict form that is written.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>

#include "base/elements/data_type.h"
#include "codec/context.h"
#include "metadata/codec_spec.h"

namespace zarr::core {

class CodecConfig {
 public:
  struct Bounds {
    std::optional<int64_t> absent;  // empty: the setting is required
    int64_t min = 0;
    int64_t max = INT64_MAX;
  };

  CodecConfig(std::string name, const Json& given, Strictness strictness)
      : given_(given), spec_{std::move(name)}, rigour_(strictness) {}

  int64_t integer(std::string_view key, Bounds bounds);
  bool flag(std::string_view key, bool absent);
  // One of `choices`; the first if absent.
  std::string choice(std::string_view key, std::initializer_list<std::string_view> choices);
  // For settings that decoding does not need. In a stored array, a bad one counts as absent.
  int64_t encoding_integer(std::string_view key, Bounds bounds);
  std::string encoding_choice(std::string_view key, std::initializer_list<std::string_view> choices);
  // A NumPy type, as numcodecs spells it.
  DataType numpy_type(std::string_view key, const DataType& absent);

  bool has(std::string_view key) const { return !given_.get(key).is_null(); }
  // For a setting that the codec reads itself. It is null if absent, and is not noted.
  const Json& raw(std::string_view key);
  void note(std::string_view key, Json value) { spec_.configuration.set(key, std::move(value)); }
  // For a codec whose settings we do not know.
  const Json& note_all();
  void rename(std::string name) { spec_.name = std::move(name); }

  // Throws if a setting was given that the codec never asked for.
  void require_all_known() const;
  const CodecSpec& strict_spec() const { return spec_; }

 private:
  template <class Value, class Read>
  Value forgiving(std::string_view key, Value absent, const Read& read);

  const Json& given_;
  CodecSpec spec_;
  Strictness rigour_;
  std::vector<std::string> known_;
};

}  // namespace zarr::core
