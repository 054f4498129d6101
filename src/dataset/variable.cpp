#include "dataset/variable.h"

#include "cf/conventions.h"
#include "cf/references.h"
#include "dataset/overwritten.h"
#include "metadata/element_json.h"
#include "tree/attributes.h"
#include "tree/group_records.h"
#include "tree/read.h"

namespace zarr::core {
namespace {

constexpr std::string_view no_time = "NaT";

// A supply that owns what it gives.
class OwnedElements final : public WriteInput {
 public:
  explicit OwnedElements(std::string elements) : elements_(std::move(elements)) {}
  Bound<Origin> bind(const DataType& stored, const Query& query, const Bounds& bounds, Team& team) override {
    const size_t wanted = element_count(result_shape(query, bounds));
    if (elements_.size() / stored.size != wanted)
      throw Error(Kind::invalid_argument, elements_.size() / stored.size, " dates were given for ", wanted,
                  " elements");
    return input_.bind(stored, query, bounds, team);
  }

 private:
  std::string elements_;
  BufferInput input_{std::nullopt, as_bytes(elements_)};
};

class OwnedStrings final : public WriteInput {
 public:
  explicit OwnedStrings(std::span<const std::string> texts) : strings_(Strings::of(texts)) {}
  Bound<Origin> bind(const DataType& stored, const Query& query, const Bounds& bounds, Team& team) override {
    return input_.bind(stored, query, bounds, team);
  }

 private:
  Strings strings_;
  StringInput input_{strings_.offsets, strings_.data.c_str()};
};

bool same_element(std::string_view a, std::string_view b, const DataType& type) {
  if (a == b || !type.is_real()) return a == b;
  const Number first = Number::load_all(type.code, as_bytes(a))[0];
  const Number second = Number::load_all(type.code, as_bytes(b))[0];
  return first == second || (first.is_nan() && second.is_nan());
}

}  // namespace

std::optional<size_t> Variable::axis_of(std::string_view dimension) {
  const auto layout = array_.layout();
  const auto& names = layout->metadata.dimension_names;
  const auto found = std::find(names.begin(), names.end(), dimension);
  return found == names.end() ? std::nullopt : std::optional<size_t>(found - names.begin());
}

bool Variable::is_index() { return array_.layout()->metadata.rank() == 1 && axis_of(name()); }

void Variable::set_bounded(std::function<Json()> coordinate) {
  const std::lock_guard lock(mutex_);
  bounded_.swap(coordinate);
  is_bounds_ = bounded_ != nullptr;
}

Json Variable::bounded() {
  if (!is_bounds_) return {};
  std::unique_lock lock(mutex_);
  const auto coordinate = bounded_;
  lock.unlock();
  return coordinate ? coordinate() : Json();
}

std::shared_ptr<const Json> Variable::time_attributes() {
  return is_bounds_ ? std::make_shared<const Json>(with_inherited(*attributes(), bounded())) : attributes();
}

bool Variable::holds_times() { return TimeCode::describes(type(), *time_attributes()); }

TimeCode Variable::time_code() {
  return with_error_context([&] {
    if (!holds_times())
      throw Error(Kind::invalid_argument, "it holds ", type().name(),
                  " without units of time, so neither strings nor dates");
    return TimeCode::of(type(), *time_attributes());
  });
}

std::optional<DurationCode> Variable::duration_code() {
  const Packing rule = packing();
  return DurationCode::of(rule.is_scaled() ? DataType(Type::float64) : rule.stored, *time_attributes());
}

bool Variable::needs_cftime() {
  try {
    return holds_times() && time_code().needs_cftime();
  } catch (const Error&) {
    return false;  // units that we cannot read
  }
}

Packing Variable::packing() {
  Packing packing = with_error_context([&] { return Packing::of(array_.layout()->metadata, *attributes()); });
  packing.must_be_exact = holds_times() || (is_index() && packing.stored.is_integer());
  // Format 2 stores often have the fill value 0, which must not hide a label.
  if (is_index() && !packing.stored.is_time()) packing.missing.clear();
  return packing;
}

std::optional<std::string> Variable::missing_mark() {
  const auto layout = array_.layout();
  const ArrayMetadata& metadata = layout->metadata;
  if (metadata.missing.empty() || is_index()) return std::nullopt;
  const std::string fill = metadata.absent_element();
  const auto is_fill = [&](const std::string& element) { return same_element(element, fill, metadata.type); };
  const auto always_missing = missing_element(metadata.type);
  if (std::any_of(metadata.missing.begin(), metadata.missing.end(), is_fill) ||
      (always_missing && is_fill(*always_missing)))
    return std::nullopt;
  return metadata.missing[0];
}

std::vector<Number> Variable::read_numbers(const Query& query) {
  const Packing rule = packing();
  const Type memory = rule.is_scaled() ? Type::float64 : rule.stored.code;
  const size_t size = implied_size(memory);
  if (!rule.stored.is_integer() && !rule.stored.is_real() && !rule.stored.is_time())
    array_.store().fail(Kind::unsupported, path(), "elements of the type ", rule.stored.name(),
                        " cannot be labels");
  const Buffer elements(
      with_error_context([&] { return byte_count(result_shape(query, array_.layout()->bounds()), size); }));
  read_array(array_, &query,
             *destination(rule.is_scaled() ? std::optional(memory) : std::nullopt, elements.span(), false));
  std::vector<Number> numbers = Number::load_all(memory, elements.span());
  for (size_t i = 0; i < numbers.size() && !rule.is_scaled(); ++i) {
    const std::string_view element = as_text(elements.span().subspan(i * size, size));
    if (std::find(rule.missing.begin(), rule.missing.end(), element) != rule.missing.end())
      numbers[i] = Number::of_real(std::numeric_limits<double>::quiet_NaN());
  }
  return numbers;
}

std::vector<std::optional<Duration>> Variable::read_durations(const Query& query) {
  const auto code = duration_code();
  if (!code)
    array_.store().fail(Kind::invalid_argument, path(), "it holds ", type().name(),
                        R"( without units such as "hours", so no durations)");
  std::vector<std::optional<Duration>> durations;
  for (const Number& number : read_numbers(query)) {
    std::optional<Duration>& duration = durations.emplace_back();
    if (!number.is_nan() && number != Number::of_whole(INT64_MIN))
      duration = with_error_context([&] { return code->duration(number); });
  }
  return durations;
}

std::vector<std::string> Variable::read_texts(const Query& query) {
  if (type().is_text()) {
    StringDestination strings;
    read_array(array_, &query, strings);
    return strings.strings().split();
  }
  if (const auto code = duration_code()) {
    std::vector<std::string> texts;
    for (const auto& duration : read_durations(query))
      texts.push_back(duration ? print_duration(*duration, code->unit()) : std::string(no_time));
    return texts;
  }
  const TimeCode time = time_code();
  std::vector<std::string> dates;
  for (const Number& number : read_numbers(query)) {
    // xarray writes not-a-time as the lowest int64, and does not say so.
    const bool is_missing = number.is_nan() || number == Number::of_whole(INT64_MIN);
    dates.push_back(is_missing ? std::string(no_time)
                               : with_error_context([&] { return print_date(time.date(number)); }));
  }
  return dates;
}

std::unique_ptr<Destination> Variable::destination(std::optional<Type> memory, MutableBytes buffer,
                                                   bool raw) {
  return std::make_unique<BufferDestination>(memory, buffer,
                                             raw || !memory ? nullptr : packing().unpacker(memory));
}

std::unique_ptr<WriteInput> Variable::input(std::optional<Type> memory, Bytes buffer, bool raw) {
  return std::make_unique<BufferInput>(memory, buffer, raw || !memory ? nullptr : packing().packer(memory));
}

std::unique_ptr<WriteInput> Variable::input(std::span<const std::string> texts) {
  if (type().is_text()) return std::make_unique<OwnedStrings>(texts);
  const auto durations = duration_code();
  const auto time = durations ? std::nullopt : std::optional(time_code());
  const Packing rule = packing();
  const Type code = rule.stored.code;
  std::string elements;
  with_error_context([&] {
    if (rule.is_scaled()) throw Error(Kind::unsupported, "packed times cannot be given as dates");
    for (const std::string& text : texts) {
      std::string element = !rule.missing.empty()
                                ? rule.missing[0]
                                : missing_element(code == Type::int64 ? Type::datetime : code).value_or("");
      if (text != no_time || element.empty()) {
        element.resize(rule.stored.size);
        (durations ? durations->exactly(parse_duration(text))
                   : time->exactly(parse_date(text, time->calendar()).begin, code))
            .store(code, reinterpret_cast<Byte*>(element.data()));
      }
      elements += element;
    }
  });
  return std::make_unique<OwnedElements>(std::move(elements));
}

Variable::Likeness Variable::compare(const Query& query, WriteInput& values) {
  const auto layout = array_.layout();
  const DataType& stored = layout->metadata.type;
  Team alone(1);
  const auto bound = with_error_context([&] { return values.bind(stored, query, layout->bounds(), alone); });
  const Shape shape = result_shape(query, layout->bounds());
  const Buffer given(byte_count(shape, stored.size));
  if (given.size() == 0) return Likeness::same;
  copy_in(given.data(), shape, stored.size, bound.layout, bound.memory);

  const Query plain{query.axes, {}, {}};
  const std::vector<std::string> texts =
      stored.is_variable() ? read_texts(plain) : std::vector<std::string>();
  const Buffer elements(stored.is_variable() ? 0 : given.size());
  if (!stored.is_variable()) read_array(array_, &plain, *destination(std::nullopt, elements.span(), true));
  const std::string fill = layout->metadata.absent_element();
  bool same = true;
  bool unwritten = true;
  for (size_t at = 0; at < given.size(); at += stored.size) {
    const std::string_view theirs = stored.is_variable() ? load<StringCell>(given.data() + at)
                                                         : as_text(given.span().subspan(at, stored.size));
    const std::string_view ours =
        stored.is_variable() ? texts[at / stored.size] : as_text(elements.span().subspan(at, stored.size));
    same = same && same_element(theirs, ours, stored);
    unwritten = unwritten && ours == fill;
  }
  return same ? Likeness::same : unwritten ? Likeness::unwritten : Likeness::different;
}

void Variable::edit_attributes(FunctionRef<void(Json&)> edit) {
  const DataType stored = type();
  const Json coordinate = bounded();
  Json before;
  Json after;
  const auto edit_and_conform = [&](Json& attributes) {
    before = attributes;
    edit(attributes);
    conform_attributes(attributes, before, stored, coordinate);
    after = attributes;
  };
  if (is_follower_) return array_.edit_own_attributes(edit_and_conform);
  array_.edit_attributes(edit_and_conform);
  if (!overwrites(before, after)) return;
  edit_record_above(array_, overwritten_attribute,
                    [&](Json& record) { note_overwritten(record, name(), before, after); });
}

}  // namespace zarr::core
