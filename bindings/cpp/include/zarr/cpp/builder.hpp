// Describing a new array without JSON.
#ifndef ZARR_CPP_BUILDER_HPP
#define ZARR_CPP_BUILDER_HPP

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "zarr/cpp/dtype.hpp"
#include "zarr/cpp/indices.hpp"
#include "zarr/cpp/memory.hpp"
#include "zarr/cpp/text.hpp"

namespace zarr {

// A plain value that can create any number of arrays. It is checked when one is created, and
// zarr/builder.h has the defaults.
class ArrayBuilder {
 public:
  ArrayBuilder(DType dtype, const Indices& shape) : dtype_(dtype), shape_(shape.values()) {}

  // With the type by name, such as "datetime64[s]", "S8", or the fields of a struct as JSON.
  ArrayBuilder(std::string_view data_type, const Indices& shape) : ArrayBuilder(DType::stored, shape) {
    data_type_ = detail::terminated(data_type);
  }

  // The blocks that are coded on their own, and the stored objects that hold them. -1 takes a whole axis.
  ArrayBuilder& chunks(const Indices& shape) { return keep(chunks_, shape.values()); }
  ArrayBuilder& shards(const Indices& shape) { return keep(shards_, shape.values()); }

  // Gives the stored chunks along one axis lengths of their own, such as the days of each month.
  ArrayBuilder& chunk_lengths(int axis, const Indices& lengths) {
    return keep(lengths_[axis], lengths.values());
  }

  // Such as "none", "zstd:3" or "shuffle+zlib:4+crc32c".
  ArrayBuilder& codec(std::string_view chain) { return keep(codec_, detail::terminated(chain)); }

  // What unwritten elements read as: one number or string.
  ArrayBuilder& fill_value(const Values& value) {
    const auto memory = detail::Access::memory(value).contiguous();
    if (detail::Access::is_strings(value) && !detail::Access::is_single(value)) {
      detail::refuse("a fill value is one string, not a list");
    }
    if (memory.data == nullptr) detail::refuse("the fill value is empty");
    const auto* first = static_cast<const char*>(memory.data);
    return keep(fill_, Fill{memory.type, std::string(first, first + memory.bytes)});
  }
  ArrayBuilder& no_fill_value() { return keep(fill_, Fill{ZARR_STORED, std::nullopt}); }

  ArrayBuilder& dimension_names(std::vector<std::string> names) { return keep(names_, std::move(names)); }

  // 2, 3, or 0 for that of the groups above, and otherwise 3.
  ArrayBuilder& format(int version) { return keep(format_, version); }

  // The key of chunk (0, 0): "c/0/0", "c.0.0", "0.0" or "0/0".
  ArrayBuilder& key_style(std::string_view example) { return keep(key_style_, detail::terminated(example)); }

  // The first attributes, as a JSON object.
  ArrayBuilder& attrs_json(std::string_view json) { return keep(attrs_, detail::terminated(json)); }

  // For calling the C API: a std::unique_ptr to a new zarr_builder.
  detail::Owned<zarr_builder, zarr_builder_free> to_c() const {
    using detail::rank_of;
    auto owned = detail::make<zarr_builder, zarr_builder_free>(zarr_builder_new, detail::code(dtype_),
                                                               rank_of(shape_), shape_.data());
    zarr_builder* out = owned.get();
    if (data_type_) check(zarr_builder_set_data_type(out, data_type_->c_str()));
    if (chunks_) check(zarr_builder_set_chunks(out, rank_of(*chunks_), chunks_->data()));
    if (shards_) check(zarr_builder_set_shards(out, rank_of(*shards_), shards_->data()));
    for (const auto& [axis, lengths] : lengths_) {
      check(zarr_builder_set_chunk_lengths(out, axis, lengths.size(), lengths.data()));
    }
    if (codec_) check(zarr_builder_set_codec(out, codec_->c_str()));
    if (fill_) {
      const auto& bytes = fill_->bytes;
      check(zarr_builder_set_fill_value(out, fill_->type, bytes ? bytes->data() : nullptr,
                                        bytes ? bytes->size() : 0));
    }
    if (names_)
      check(zarr_builder_set_dimension_names(out, rank_of(*names_), detail::c_texts(*names_).data()));
    check(zarr_builder_set_format(out, format_));
    if (key_style_) check(zarr_builder_set_key_style(out, key_style_->c_str()));
    if (attrs_) check(zarr_builder_set_attrs_json(out, attrs_->c_str()));
    return owned;
  }

 private:
  struct Fill {
    zarr_dtype type;
    std::optional<std::string> bytes;
  };

  template <class Member, class T>
  ArrayBuilder& keep(Member& member, T&& value) {
    member = std::forward<T>(value);
    return *this;
  }

  DType dtype_;
  int format_ = 0;
  Shape shape_;
  std::optional<Shape> chunks_, shards_;
  std::map<int, Shape> lengths_;
  std::optional<std::string> data_type_, codec_, key_style_, attrs_;
  std::optional<Fill> fill_;
  std::optional<std::vector<std::string>> names_;
};

}  // namespace zarr

#endif
