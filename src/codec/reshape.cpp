// reshape: a registered extension of format 3. Gives a chunk other axes, and leaves its elements in order.
#include "codec/codec_type.h"
#include "metadata/array_metadata.h"

namespace zarr::core {
namespace {

// One axis of the result: a length, -1 for whatever is left, or the product of some of the chunk's axes.
using NewAxis = std::variant<int64_t, Shape>;

class Reshape final : public Filter {
 public:
  Reshape(const DataType& type, std::vector<NewAxis> axes)
      : Filter(type, type, Reach::whole_chunk), axes_(std::move(axes)) {}

  Loss loss() const override { return Loss::none; }
  bool keeps_shape() const override { return false; }
  std::optional<size_t> reshaped_rank() const override { return axes_.size(); }

  Shape encoded_shape(ShapeView shape) const override {
    Shape lengths;
    for (const NewAxis& axis : axes_) {
      const Shape* const merged = std::get_if<Shape>(&axis);
      lengths.push_back(merged != nullptr ? 1 : std::get<int64_t>(axis));
      for (const int64_t old : merged != nullptr ? *merged : Shape()) lengths.back() *= shape[old];
    }
    if (const auto rest = std::find(lengths.begin(), lengths.end(), -1); rest != lengths.end()) {
      *rest = 1;
      *rest = element_count(shape) / std::max<int64_t>(element_count(lengths), 1);
    }
    if (element_count(lengths) != element_count(shape) || !merges_in_place(shape, lengths))
      throw Error(Kind::corrupt, "reshape: its shape does not suit a chunk of shape ", shape);
    return lengths;
  }

  void encode(const Byte* from, Byte* to, size_t count) const override { decode(from, to, count); }
  void decode(const Byte* from, Byte* to, size_t count) const override {
    copy_bytes({from, count * decoded_type.size}, to);
  }

 private:
  // Axes that are merged must have as many elements before and after them as they had.
  bool merges_in_place(ShapeView shape, ShapeView lengths) const {
    for (size_t i = 0; i < axes_.size(); ++i) {
      const Shape* const merged = std::get_if<Shape>(&axes_[i]);
      if (merged == nullptr || merged->empty()) continue;
      if (element_count(lengths.first(i)) != element_count(shape.first(merged->front())) ||
          element_count(lengths.subspan(i + 1)) != element_count(shape.subspan(merged->back() + 1)))
        return false;
    }
    return true;
  }

  std::vector<NewAxis> axes_;
};

std::vector<NewAxis> parse_new_axes(const Json& list, size_t rank) {
  std::vector<NewAxis> axes;
  int64_t last_merged = -1;
  bool has_rest = false;
  for (const Json& item : list.list()) {
    if (!item.is_list()) {
      const int64_t length = item.integer();
      if (length < 1 && (length != -1 || std::exchange(has_rest, true)))
        throw Error(Kind::corrupt, "a length must be at least 1, and only one may be -1");
      axes.emplace_back(length);
      continue;
    }
    const Shape merged = parse_shape(item);
    for (const int64_t axis : merged) {
      if (axis <= std::exchange(last_merged, axis) || std::cmp_greater_equal(axis, rank))
        throw Error(Kind::corrupt, "the axes must rise, and lie below the rank of ", rank);
    }
    axes.emplace_back(merged);
  }
  if (axes.size() > max_rank)
    throw Error(Kind::limit, "rank ", axes.size(), " is past the limit of ", max_rank);
  return axes;
}

Codec make_reshape(CodecConfig& config, const ChunkInfo& chunk) {
  const Json& shape = config.raw("shape");
  auto axes = in_context("shape", [&] { return parse_new_axes(shape, chunk.rank); });
  config.note("shape", shape);
  return std::make_unique<Reshape>(chunk.type, std::move(axes));
}

}  // namespace

extern constexpr CodecType reshape_codec{
    .name = "reshape",
    .stage = Stage::array,
    .make = make_reshape,
    .v2 = {V2Place::nowhere},
};

}  // namespace zarr::core
