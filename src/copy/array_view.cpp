#include "copy/array_view.h"

#include <cmath>

#include "chunks/stored_set.h"
#include "copy/computed_chunk.h"

namespace zarr::core {
namespace {

using AxisCuts = std::vector<std::shared_ptr<const DimensionCut>>;  // null for a whole axis

AxisCuts by_axis(const Cut& cut, const ArrayMetadata& array) {
  AxisCuts axes;
  axes.reserve(array.rank());
  for (const std::string& name : array.dimension_names)
    axes.push_back(cut.contains(name) ? cut.at(name) : nullptr);
  return axes;
}

// One chunk for each run of positions in one of the origin's.
ChunkEdges edges_of_runs(const Shape& positions, const GridAxis& chunks) {
  ChunkEdges edges;
  for (size_t start = 0, end = 0; start < positions.size(); start = end) {
    const int64_t chunk = chunks.chunk_at(positions[start]);
    while (end < positions.size() && chunks.chunk_at(positions[end]) == chunk) ++end;
    add_edge_run(edges, {static_cast<int64_t>(end - start), 1});
  }
  return edges;
}

std::shared_ptr<const Layout> layout_of_view(const Layout& origin, const AxisCuts& axes) {
  ArrayMetadata view = origin.metadata;
  view.type = view.type.with_byte_order(false);
  view.type.small = nullptr;  // Its chunks hold the elements as they lie in memory.
  view.keys = {false, '.'};
  view.codecs = {{view.type.code == Type::string  ? "vlen-utf8"
                  : view.type.code == Type::bytes ? "vlen-bytes"
                                                  : "bytes"}};
  if (!view.type.is_variable()) view.codecs[0].configuration = Json::Object{{"endian", "little"}};
  const Grid units = origin.unit_grid();
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    if (origin.has_inner_chunks()) view.edges[axis] = {{units.axis(axis).length(0), 1}};
    if (!axes[axis]) continue;
    view.shape[axis] = std::ssize(axes[axis]->positions);
    view.edges[axis] = edges_of_runs(axes[axis]->positions, units.axis(axis));
  }
  return std::make_shared<const Layout>(std::move(view), SIZE_MAX);
}

StoreTraits traits_of_view(const ArraySnapshot& origin) {
  const StoreTraits& traits = origin.store().traits();
  return {.writable = false,
          .any_thread = traits.any_thread && origin.layout->runs_on_any_thread(),
          .requests_in_flight = traits.requests_in_flight};
}

void turn_longitude(Byte* element, const Packing& packing, int64_t turns) {
  const DataType& type = packing.stored;
  const double stored = Number::load_one(type.code, element).real();
  const double turned = stored + 360 * static_cast<double>(turns) / packing.scale;
  // A scale such as 0.01 is itself rounded.
  const double rounded = type.is_real() ? turned : std::round(turned);
  if (!Number::of_real(rounded).store(type.code, element) && !type.is_real())
    throw Error(Kind::out_of_range, type.name(), " cannot hold the longitude ",
                turned * packing.scale + packing.offset, "; give the range in the grid's own degrees");
}

}  // namespace

class ArrayView::ViewStore final : public Store {
 public:
  ViewStore(ArraySnapshot array, const Json& attributes, const Cut& cut)
      : Store(array.store().name(), unique_identity(), traits_of_view(array)),
        origin(std::move(array)),
        axes(by_axis(cut, origin.layout->metadata)),
        layout(layout_of_view(*origin.layout, axes)) {
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      if (!axes[axis] || !is_turned(*axes[axis], origin.path)) continue;
      turned_axis_ = axis;
      packing_ = origin.with_error_context([&] { return Packing::of(origin.layout->metadata, attributes); });
    }
  }

  Box box_in_origin(Box box) const {
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      if (!axes[axis] || box.count[axis] == 0) continue;
      const auto first = axes[axis]->positions.begin() + box.start[axis];
      const auto [least, most] = std::minmax_element(first, first + box.count[axis]);
      box.start[axis] = *least;
      box.count[axis] = *most - *least + 1;
    }
    return box;
  }

  const ArraySnapshot origin;
  const AxisCuts axes;
  const std::shared_ptr<const Layout> layout;

 private:
  Query::AxisQuery positions_in_origin(size_t axis, int64_t start, int64_t count) const {
    if (!axes[axis]) return Range{start, count};
    const auto first = axes[axis]->positions.begin() + start;
    FoundPositions part{Shape(first, first + count)};
    if (part.is_contiguous()) return Range{*first, count};
    return std::move(part.positions);
  }

  // `block` gets the whole chunk, with zeros past the view's edge.
  void read_block(const Shape& index, MutableBytes block, const Converter* keeper) const {
    const size_t element_bytes = layout->metadata.type.size;
    const Box box = layout->box_of_chunk(index);
    const Shape shape = layout->grid.chunk_shape(index);
    if (shape != box.count) std::memset(block.data(), 0, block.size());
    Query query{{}, {}, Query::Strides{c_strides(shape, element_bytes), 0}};
    for (size_t axis = 0; axis < axes.size(); ++axis)
      query.axes.push_back(positions_in_origin(axis, box.start[axis], box.count[axis]));
    const Resolved resolved(query, origin.layout->bounds(), element_bytes, block.size(), Direction::read);
    Team alone(1);
    origin.io->read(origin, resolved.selection(), {block.data(), keeper},
                    {.uses_cache = false, .team = &alone});
    if (!packing_) return;
    origin.with_error_context([&] {
      visit_box({Shape(shape.size()), box.count}, [&](const Shape& at) {
        if (const int64_t turns = axes[turned_axis_]->turns[box.start[turned_axis_] + at[turned_axis_]])
          turn_longitude(&block[flatten_index(at, shape) * element_bytes], *packing_, turns);
      });
    });
  }

  size_t block_bytes(const Shape& index) const {
    return byte_count(layout->grid.chunk_shape(index), layout->metadata.type.size);
  }

  std::unique_ptr<Value> encode_strings(const Shape& index) const {
    std::vector<Byte> cells(block_bytes(index));
    Arena text;
    const StringKeeper keeper(text);
    read_block(index, cells, &keeper);
    return open_chunk_of_strings(*layout, index, cells);
  }

  std::unique_ptr<Value> do_open(const std::string& key, FirstRead) override {
    const auto index = parse_chunk_key(relative_to(key, origin.path), axes.size());
    if (!index) return nullptr;
    if (layout->metadata.type.is_variable()) return encode_strings(*index);
    return open_computed_chunk(block_bytes(*index),
                               [this, at = *index](MutableBytes block) { read_block(at, block, nullptr); });
  }

  // For each of the origin's stored chunks along an axis, the chunks of the view that lie in it.
  std::map<int64_t, Shape> chunks_by_origin(size_t axis) const {
    std::map<int64_t, Shape> chunks;
    const GridAxis& own = layout->grid.axis(axis);
    for (int64_t i = 0; i < own.chunks_covering(layout->metadata.shape[axis]); ++i)
      chunks[origin.layout->grid.axis(axis).chunk_at(axes[axis]->positions[own.start(i)])].push_back(i);
    return chunks;
  }

  void do_walk(const std::string&, bool with_sizes,
               FunctionRef<void(const std::string&, int64_t)> visit) override {
    const Tiling whole{layout->grid, {Shape(axes.size()), layout->metadata.shape}};
    const auto add = [&](const Shape& index) {
      const std::string key = join_key(origin.path, print_chunk_key(index, layout->metadata.keys));
      const bool must_open = with_sizes && layout->metadata.type.is_variable();
      visit(key, static_cast<int64_t>(must_open ? encode_strings(index)->size() : block_bytes(index)));
    };
    // A turn changes the fill value too.
    if (packing_) return visit_box(whole.all_chunks(), add);
    std::vector<std::map<int64_t, Shape>> by_origin(axes.size());
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      if (axes[axis]) by_origin[axis] = chunks_by_origin(axis);
    }
    find_stored_chunks(origin, box_in_origin(whole.window)).chunks.for_each([&](const Shape& stored) {
      Box part = origin.layout->box_of_chunk(stored);
      for (size_t axis = 0; axis < axes.size(); ++axis) {
        if (axes[axis]) std::tie(part.start[axis], part.count[axis]) = std::pair(0, 1);
      }
      Box places = whole.chunks_touching(part);
      for (size_t axis = 0; axis < axes.size(); ++axis) {
        if (axes[axis]) places.count[axis] = std::ssize(by_origin[axis][stored[axis]]);
      }
      visit_box(places, [&](Shape index) {
        for (size_t axis = 0; axis < axes.size(); ++axis) {
          if (axes[axis]) index[axis] = by_origin[axis][stored[axis]][index[axis]];
        }
        add(index);
      });
    });
  }

  // Jobs only walk it, and Store refuses changes before they get here.
  std::vector<Entry> do_list(const std::string&, bool) override { return {}; }
  void do_put(const std::string&, Pieces) override {}
  void do_erase(const std::string&) override {}

  std::optional<Packing> packing_;  // of a longitude that is turned
  size_t turned_axis_ = 0;
};

ArrayView::ArrayView(ArraySnapshot origin, const Json& attributes, const Cut& cut)
    : store_(std::make_unique<ViewStore>(std::move(origin), attributes, cut)),
      io_(std::make_unique<ChunkIO>(*store_, store_->origin.io->settings())),
      snapshot_{io_.get(), store_->origin.path, store_->layout, store_->layout->metadata.keys} {}

ArrayView::~ArrayView() = default;

const ArraySnapshot& ArrayView::origin() const { return store_->origin; }

Box ArrayView::box_in_origin(Box box) const { return store_->box_in_origin(std::move(box)); }

std::string ArrayView::positions_text() const {
  std::string text;
  for (const auto& axis : store_->axes) text += axis ? concat(axis->positions, axis->turns) : ":";
  return text;
}

}  // namespace zarr::core
