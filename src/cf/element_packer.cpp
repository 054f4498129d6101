#include "cf/element_packer.h"

#include "chunks/values.h"

namespace zarr::core {

ElementPacker::ElementPacker(DataType stored, const std::optional<Packing>& packing,
                             std::optional<Type> memory, Direction direction)
    : stored_(std::move(stored)) {
  if (stored_.is_variable())
    throw Error(Kind::invalid_argument, "elements of the type ", stored_.name(), " have no fixed size");
  const bool packs = direction == Direction::write;
  if (packing) converter_ = packs ? packing->packer(memory) : packing->unpacker(memory);
  may_fail_ = converter_ != nullptr;
  if (converter_ || !memory || memory == stored_.code) return;
  converter_ = packs ? make_numeric_converter(*memory, stored_) : make_numeric_converter(stored_, *memory);
  may_fail_ = converter_ && may_not_fit(*memory, stored_);
}

void ElementPacker::convert(const Byte* from, Byte* to, size_t count) const {
  if (converter_) return converter_->convert(from, to, count);
  copy_bytes({from, count * stored_.size}, to);
}

void ElementPacker::check(const Byte* values, size_t count) const {
  if (may_fail_) require_values_fit(*converter_, values, count);
}

}  // namespace zarr::core
