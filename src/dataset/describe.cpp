#include "dataset/describe.h"

#include <bit>

#include "cf/conventions.h"
#include "cf/duration.h"
#include "cf/time_code.h"
#include "codec/registry.h"
#include "metadata/element_json.h"
#include "metadata/missing_value.h"
#include "metadata/v2.h"

namespace zarr::core {
namespace {

// A file for each number would be absurd, and each step rewrites the last chunk.
constexpr int64_t series_chunk_length = 512;
// Other libraries rewrite a whole shard to change it, and every reader fetches its index.
constexpr size_t default_shard_bytes = size_t{128} << 20;
constexpr size_t most_steps_in_default_shard = 1024;

class Describer {
 public:
  Describer(const DeclaredVariable& variable, const Surroundings& surroundings)
      : variable_(variable), around_(surroundings), type_(*variable.type) {
    builder_.type = type_;
    builder_.format = around_.format;
    builder_.dimension_names = variable.dimensions;
    builder_.attributes = variable.attributes;
    builder_.attributes.erase(v2_dimensions_attribute);
    for (const Dimension& dimension : around_.dimensions) builder_.shape.push_back(dimension.length);
  }

  ArrayBuilder describe() && {
    choose_chunks();
    choose_codecs();
    const auto missing = find_missing();
    choose_fill(missing);
    if (missing) builder_.attributes.set(missing_attribute, print_missing_value(*missing, type_));
    conform_attributes(builder_.attributes, {}, type_, around_.bounded);
    if (variable_.is_coordinate)
      mark_as_durations(builder_.attributes, type_, variable_.values && variable_.values->texts);
    if (!variable_.names_coordinates()) list_coordinates(builder_.attributes, around_.coordinates);
    return std::move(builder_);
  }

 private:
  bool is_data() const { return !variable_.is_coordinate && !around_.is_bounds(); }

  void choose_chunks() {
    const size_t rank = around_.dimensions.size();
    // Every reader loads labels whole, so they are not cut as the data is.
    const bool follows_dimensions = is_data() || (rank > 1 && !around_.is_bounds());
    Shape given(rank);
    Shape shards(rank);
    Shape room(rank);
    bool is_sharded = variable_.shards.has_value();
    bool wants_plain_chunks = false;
    std::optional<size_t> growing;
    for (size_t axis = 0; axis < rank; ++axis) {
      const Dimension& dimension = around_.dimensions[axis];
      const int64_t whole = std::max<int64_t>(dimension.length, 1);
      given[axis] = variable_.chunks ? (*variable_.chunks)[axis] : follows_dimensions ? dimension.chunk : 0;
      shards[axis] = variable_.shards ? (*variable_.shards)[axis]
                     : is_data()      ? std::max<int64_t>(dimension.shard, 0)
                                      : 0;
      wants_plain_chunks = wants_plain_chunks || dimension.shard == Dimension::no_shards;
      if (dimension.grows) growing = axis;
      if (dimension.grows && (given[axis] < 0 || shards[axis] < 0))
        throw Error(Kind::invalid_argument, "a chunk or shard cannot take all of ",
                    quote(variable_.dimensions[axis]), ", which grows");
      if (dimension.grows && given[axis] == 0)
        given[axis] = follows_dimensions && rank > 1 ? 1
                      : shards[axis] > 0             ? shards[axis]
                                                     : series_chunk_length;
      if (!dimension.grows && (given[axis] < 0 || (given[axis] > whole && shards[axis] <= 0)))
        given[axis] = whole;
      is_sharded = is_sharded || shards[axis] != 0;
      room[axis] = given[axis] > 0 ? given[axis] : shards[axis] > 0 ? shards[axis] : whole;
    }
    Shape chunks = default_chunks(room, type_.size, is_sharded);
    for (size_t axis = 0; axis < rank; ++axis) {
      if (given[axis] > 0) chunks[axis] = given[axis];
      if (shards[axis] == 0) shards[axis] = around_.dimensions[axis].grows ? chunks[axis] : -1;
    }
    builder_.chunks = chunks;
    if (is_sharded) builder_.shards = shards;
    if (!growing) return;
    builder_.grows = true;
    if (around_.is_in_folder) builder_.keys = KeyStyle{around_.format == 3, '.'};
    if (is_sharded && holds_one_chunk(shards, chunks)) builder_.shards.reset();
    if (!is_sharded && !wants_plain_chunks) choose_default_shards(chunks, *growing);
  }

  bool holds_one_chunk(const Shape& shards, const Shape& chunks) const {
    for (size_t axis = 0; axis < shards.size(); ++axis) {
      if (shards[axis] != chunks[axis] && (shards[axis] != -1 || chunks[axis] < builder_.shape[axis]))
        return false;
    }
    return true;
  }

  // They span time only, so that each has one writer in a step.
  void choose_default_shards(Shape shards, size_t growing) {
    if (!around_.is_in_folder || around_.format != 3 || shards[growing] != 1) return;
    const size_t steps = default_shard_bytes / std::max<size_t>(byte_count(shards, type_.size), 1);
    shards[growing] = static_cast<int64_t>(std::bit_floor(std::min(steps, most_steps_in_default_shard)));
    if (shards[growing] > 1) builder_.shards = shards;
  }

  void choose_codecs() {
    const bool may_lose =
        is_data() && type_.is_numeric() && !TimeCode::describes(type_, variable_.attributes);
    if (variable_.encoding.codecs) {
      builder_.codecs = *variable_.encoding.codecs;
    } else if (around_.inherited.codecs) {
      builder_.codecs = *around_.inherited.codecs;
      drop_codecs(builder_.codecs, [&](const CodecSpec& codec) {
        return may_lose ? rounds_reals(codec) && !can_be_rounded(type_) : works_on_values(codec);
      });
    }
    const bool may_round = may_lose && can_be_rounded(type_);
    std::optional<Precision> precision = variable_.encoding.precision;
    if (precision && !may_round)
      throw Error(Kind::invalid_argument, "bits can be dropped only from real data, not from ",
                  can_be_rounded(type_) ? "coordinates or times" : type_.name());
    const auto& inherited = around_.inherited.precision;
    if (!precision && may_round && inherited &&
        (inherited->is_error_bound() || inherited->amount < type_.mantissa_bits()))
      precision = inherited;
    if (precision) add_rounding(builder_.codecs, *precision, type_, variable_.attributes);
  }

  std::optional<std::string> find_missing() const {
    std::optional<std::string> missing;
    for (const Json* value : {&variable_.missing, &variable_.attributes.get(missing_attribute),
                              &variable_.attributes.get(older_missing_attribute)}) {
      if (value->is_null()) continue;
      if (!type_.is_integer() && !type_.component().is_real())
        throw Error(Kind::invalid_argument, type_.name(), " cannot have a missing value");
      const std::string element = in_context(
          "the missing value", [&] { return parse_missing_value(*value, type_, variable_.attributes); });
      if (missing && missing != element)
        throw Error(Kind::invalid_argument, "it has two missing values, ",
                    print_element(*missing, type_, 2).brief(), " and ", value->brief());
      missing = element;
    }
    return missing;
  }

  void choose_fill(const std::optional<std::string>& missing) {
    if (variable_.fill.is_null()) {
      if (missing) builder_.fill = {std::nullopt, missing};
      return;
    }
    const std::string fill = in_context("the fill value", [&] {
      return type_.is_integer() ? parse_missing_value(variable_.fill, type_, variable_.attributes)
                                : parse_element(variable_.fill, type_);
    });
    builder_.fill = {std::nullopt, fill};
    if (around_.format == 3 || fill == (missing ? missing : missing_element(type_))) return;
    if (missing || fill != zero_element(type_) || type_.is_time())
      throw Error(Kind::invalid_argument, "in format 2 xarray takes the fill value ", variable_.fill.brief(),
                  " for the missing value; set both to the same, or use format 3");
    builder_.fill = ArrayBuilder::Fill();  // null, which reads as zeros and masks none
  }

  const DeclaredVariable& variable_;
  const Surroundings& around_;
  const DataType& type_;
  ArrayBuilder builder_;
};

}  // namespace

ArrayBuilder describe_variable(const DeclaredVariable& variable, const Surroundings& surroundings) {
  if (!variable.type) throw Error(Kind::invalid_argument, "it has no type; call zarr_schema_set_data_type");
  return Describer(variable, surroundings).describe();
}

}  // namespace zarr::core
