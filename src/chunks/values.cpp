#include "chunks/values.h"

#include <algorithm>

#include "metadata/fixed_text.h"

namespace zarr::core {
namespace {

DataType memory_type(std::optional<Type> wanted, const DataType& stored) {
  if (stored.is_variable()) {
    throw Error(Kind::invalid_argument, "elements of the type ", stored.name(),
                " have no fixed size; use the functions for strings");
  }
  return !wanted || wanted == stored.code ? stored : DataType(*wanted);
}

// Converts only to see whether that throws.
class Trial final : public Converter {
 public:
  explicit Trial(const Converter& tried) : Converter(tried.from_bytes, 0), tried_(tried) {}

  void convert(const Byte* from, Byte*, size_t count) const override {
    constexpr size_t batch = 512;
    Byte discarded[batch * 16];
    for (size_t done = 0; done < count; done += batch)
      tried_.convert(from + done * from_bytes, discarded, std::min(batch, count - done));
  }

 private:
  const Converter& tried_;
};

void try_all(const Converter& converter, const Byte* buffer, const Selection& layout, Team& team) {
  if (layout.count() == 0) return;
  std::vector<Stride> axes;
  for (const Axis& axis : layout.axes) {
    if (axis.count > 1 && axis.stride != 0) axes.push_back({axis.count, axis.stride, 0});
  }
  if (axes.empty()) axes.push_back({1, 0, 0});
  const Trial trial(converter);
  const int64_t slices = std::clamp<int64_t>(layout.count() >> 18, 1, axes[0].count);
  const int64_t length = divide_up(axes[0].count, slices);
  team.for_each(divide_up(axes[0].count, length), [&](size_t slice) {
    const int64_t begin = static_cast<int64_t>(slice) * length;
    std::vector<Stride> part = axes;
    part[0].count = std::min(length, axes[0].count - begin);
    Byte unused = 0;
    StridedCopy(part, converter.from_bytes, &trial)
        .run(buffer + layout.offset + begin * axes[0].from, &unused);
  });
}

size_t count_strings(const DataType& stored, const Query& query, const Bounds& bounds) {
  if (!stored.is_text())
    throw Error(Kind::invalid_argument, "elements of the type ", stored.name(), " are not strings");
  if (query.strides) throw Error(Kind::invalid_argument, "strings cannot have memory strides");
  const Shape shape = result_shape(query, bounds);
  return byte_count(shape, stored.size) / stored.size;
}

}  // namespace

void require_values_fit(const Converter& converter, const Byte* values, size_t count) {
  Trial(converter).convert(values, nullptr, count);
}

Bound<Target> BufferDestination::bind(const DataType& stored, const Query& query, const Bounds& bounds) {
  const DataType type = memory_type(type_, stored);
  if (!converter_ && type.code != stored.code) converter_ = make_numeric_converter(stored, type);
  resolved_.emplace(query, bounds, type.size, buffer_.size(), Direction::read);
  return {resolved_->selection(), resolved_->layout(), {buffer_.data(), converter_.get()}};
}

Bound<Origin> BufferInput::bind(const DataType& stored, const Query& query, const Bounds& bounds,
                                Team& team) {
  const DataType type = memory_type(type_, stored);
  if (!converter_ && type.code != stored.code) converter_ = make_numeric_converter(type, stored);
  resolved_.emplace(query, bounds, type.size, buffer_.size(), Direction::write);
  if (converter_ && may_not_fit(type, stored))
    try_all(*converter_, buffer_.data(), resolved_->layout(), team);
  return {resolved_->selection(), resolved_->layout(), {buffer_.data(), converter_.get()}};
}

Strings Strings::of(std::span<const std::string> texts) {
  Strings strings{{0}, {}};
  for (const std::string& text : texts) strings.offsets.push_back(std::ssize(strings.data += text));
  return strings;
}

std::vector<std::string> Strings::split() const {
  std::vector<std::string> texts;
  for (size_t i = 1; i < offsets.size(); ++i)
    texts.push_back(data.substr(offsets[i - 1], offsets[i] - offsets[i - 1]));
  return texts;
}

Bound<Target> StringDestination::bind(const DataType& stored, const Query& query, const Bounds& bounds) {
  type_ = stored;
  elements_ = Buffer(count_strings(stored, query, bounds) * stored.size);
  resolved_.emplace(query, bounds, stored.size, elements_.size(), Direction::read);
  return {resolved_->selection(),
          resolved_->layout(),
          {elements_.data(), stored.is_variable() ? &keeper_ : nullptr}};
}

Strings StringDestination::strings() const {
  Strings result;
  result.offsets.reserve(elements_.size() / type_.size + 1);
  result.offsets.push_back(0);
  result.data.reserve(text_.held_bytes());
  for (size_t at = 0; at < elements_.size(); at += type_.size) {
    if (type_.is_variable()) {
      result.data += load<StringCell>(elements_.data() + at);
    } else {
      unpack_fixed_text(elements_.data() + at, type_, result.data);
    }
    result.offsets.push_back(static_cast<int64_t>(result.data.size()));
  }
  return result;
}

Bound<Origin> StringInput::bind(const DataType& stored, const Query& query, const Bounds& bounds, Team&) {
  const size_t count = count_strings(stored, query, bounds);
  if (count + 1 != offsets_.size())
    throw Error(Kind::invalid_argument, offsets_.size() - 1, " strings were given for ", count, " elements");
  if (offsets_[0] < 0 || !std::is_sorted(offsets_.begin(), offsets_.end()))
    throw Error(Kind::invalid_argument, "the strings' offsets must not be negative or fall");
  if (data_ == nullptr && offsets_.back() > 0)
    throw Error(Kind::invalid_argument, "the argument data is NULL");
  elements_ = Buffer(count * stored.size);
  for (size_t i = 0; i < count; ++i) {
    const StringCell text(data_ + offsets_[i], offsets_[i + 1] - offsets_[i]);
    if (stored.code == Type::string) require_utf8(text);
    Byte* const element = elements_.data() + i * stored.size;
    if (stored.is_variable()) {
      store(element, text);
    } else {
      pack_fixed_text(text, stored, element);
    }
  }
  resolved_.emplace(query, bounds, stored.size, elements_.size(), Direction::write);
  return {resolved_->selection(), resolved_->layout(), {elements_.data()}};
}

}  // namespace zarr::core
