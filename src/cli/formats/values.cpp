#include "cli/formats/values.h"

namespace zarrctl {

void Slab::load(const DataType& type, int64_t count, FunctionRef<void(Destination&)> read) {
  if (!type.is_variable()) {
    BufferDestination destination(std::nullopt, resize(type, count));
    return read(destination);
  }
  count_ = count;
  strings_.reset();
  StringDestination destination;
  read(destination);
  strings_ = destination.strings();
}

MutableBytes Slab::resize(const DataType& type, size_t count) {
  count_ = count;
  strings_.reset();
  if (const size_t bytes = checked_multiply(count_, type.size); bytes != buffer_.size()) {
    buffer_ = {};  // so that the old and the new one are never held together
    buffer_ = Buffer(bytes);
  }
  return buffer_.span();
}

std::string_view Slab::bytes() const { return strings_ ? strings_->data : as_text(buffer_.span()); }

std::string_view Slab::at(size_t index) const {
  if (strings_)
    return bytes().substr(strings_->offsets[index], strings_->offsets[index + 1] - strings_->offsets[index]);
  const size_t element_bytes = buffer_.size() / count_;
  return bytes().substr(index * element_bytes, element_bytes);
}

size_t advance(Shape& position, const Shape& shape) {
  size_t wrapped = 0;
  for (size_t axis = shape.size(); axis-- > 0 && ++position[axis] == shape[axis]; ++wrapped)
    position[axis] = 0;
  return wrapped;
}

}  // namespace zarrctl
