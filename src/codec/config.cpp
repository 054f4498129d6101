#include "codec/config.h"

#include <algorithm>

#include "metadata/type_names.h"

namespace zarr::core {

const Json& CodecConfig::raw(std::string_view key) {
  if (std::find(known_.begin(), known_.end(), key) == known_.end()) known_.emplace_back(key);
  return given_.get(key);
}

const Json& CodecConfig::note_all() {
  for (const auto& [key, value] : given_.object()) note(key, raw(key));
  return given_;
}

int64_t CodecConfig::integer(std::string_view key, Bounds bounds) {
  const Json& given = raw(key);
  if (given.is_null() && !bounds.absent)
    throw Error(Kind::corrupt, "the setting ", quote(key), " is missing");
  const int64_t value =
      given.is_null() ? *bounds.absent : in_context(key, [&] { return loose_number(given).integer(); });
  if (value < bounds.min || value > bounds.max)
    throw Error(Kind::corrupt, key, " is ", value, ", outside ", bounds.min, " to ", bounds.max);
  note(key, value);
  return value;
}

bool CodecConfig::flag(std::string_view key, bool absent) {
  const Json given = loose_number(raw(key));
  const bool value = given.is_null()     ? absent
                     : given.is_number() ? given != 0
                                         : in_context(key, [&] { return given.boolean(); });
  note(key, value);
  return value;
}

std::string CodecConfig::choice(std::string_view key, std::initializer_list<std::string_view> choices) {
  const Json& given = raw(key);
  std::string value = given.is_null()     ? std::string(*choices.begin())
                      : given.is_string() ? lower_case(given.string())
                                          : given.brief();
  if (std::find(choices.begin(), choices.end(), value) == choices.end()) {
    throw Error(Kind::corrupt, "unknown ", key, ' ', quote(value),
                suggest(value, std::vector<std::string>(choices.begin(), choices.end())));
  }
  note(key, value);
  return value;
}

template <class Value, class Read>
Value CodecConfig::forgiving(std::string_view key, Value absent, const Read& read) {
  try {
    return read();
  } catch (const Error&) {
    if (rigour_ != Strictness::stored) throw;
    note(key, absent);
    return absent;
  }
}

int64_t CodecConfig::encoding_integer(std::string_view key, Bounds bounds) {
  return forgiving(key, bounds.absent.value_or(0), [&] { return integer(key, bounds); });
}

std::string CodecConfig::encoding_choice(std::string_view key,
                                         std::initializer_list<std::string_view> choices) {
  return forgiving(key, std::string(*choices.begin()), [&] { return choice(key, choices); });
}

DataType CodecConfig::numpy_type(std::string_view key, const DataType& absent) {
  const Json& given = raw(key);
  DataType type = given.is_null() ? absent : in_context(key, [&] { return parse_v2_type(given); });
  if (type.small != nullptr) throw Error(Kind::unsupported, "it cannot work on ", type.name());
  note(key, print_v2_type(type));
  return type;
}

void CodecConfig::require_all_known() const {
  for (const auto& [key, value] : given_.object()) {
    if (std::find(known_.begin(), known_.end(), key) == known_.end())
      throw Error(Kind::corrupt, "unknown setting ", quote(key), suggest(key, known_));
  }
}

}  // namespace zarr::core
