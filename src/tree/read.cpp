#include "tree/read.h"

#include "base/memory/fresh_memory.h"
#include "index/split.h"

namespace zarr::core {
namespace {

constexpr size_t most_fetched_ahead = 128 << 20;

class Reader {
 public:
  Reader(ChunkWork& work, const Selection& selection, const Target& target, size_t chunks = 1)
      : work_(work),
        cache_(work.array.hierarchy->cache()),
        target_(target),
        element_bytes_(work.layout->metadata.type.size),
        whole_bytes_(most_fetched_ahead / std::max<size_t>(chunks, 1)) {
    if (cache_.capacity_bytes() == 0) return;
    if (work.chain.reads_inner_chunks_alone()) inner_shape_ = work.chain.inner_shape();
    const size_t unit_bytes =
        inner_shape_ ? byte_count(*inner_shape_, element_bytes_) : work.layout->largest_chunk_bytes;
    // A read larger than the cache would only push out what is of use.
    cached_ = unit_bytes < cache_.capacity_bytes() &&
              static_cast<size_t>(selection.count()) <= cache_.capacity_bytes() / element_bytes_;
  }

  void read(const Shape& index, const Selection& part) {
    const std::string key = work_.array.key_of(index);
    const Shape shape = work_.layout->grid.chunk_shape(index);
    const Shape extent = work_.layout->grid.chunk_extent(index, work_.layout->metadata.shape);
    work_.store.retry_if_replaced(key, [&] {
      if (work_.array.hierarchy->write_buffer().read(work_, key, part, target_)) return;
      if (cached_) return read_cached(key, shape, extent, part);
      const auto value = open(key, work_.chain.first_read(shape, part.covers(extent)));
      work_.read(value.get(), shape, part, target_);
    });
  }

  // Absent chunks mean the fill value only while the array is there.
  void check_array_exists() const {
    if (met_absent_) work_.array.check_exists();
  }

 private:
  std::unique_ptr<Value> open(const std::string& key, FirstRead first) {
    if (first.part == FirstRead::Part::whole) first.bytes = whole_bytes_;
    auto value = work_.store.open(key, first);
    if (value) return value;
    met_absent_ = true;
    work_.array.require_fill_value();
    return value;
  }

  // The cache holds whole units: inner chunks where they can be read alone, or else stored chunks.
  void read_cached(const std::string& key, const Shape& shape, const Shape& extent, const Selection& part) {
    const Shape& unit_shape = inner_shape_ ? *inner_shape_ : shape;
    const Grid units = Grid::regular(unit_shape);
    const Split split(units, part);
    // With the extent in the name, a longer shape is never filled from a chunk of the shorter one.
    const auto name_of_unit = [&](size_t number) {
      return concat(key, '\0', work_.layout->fingerprint, extent, split.index(number));
    };
    const auto serve = [&](const Cached& unit, size_t number) {
      if (unit.elements.size() == 0)
        return work_.chain.read_absent(split.part(number), target_, work_.context);
      copy_out(unit.elements.data(), unit_shape, element_bytes_, split.part(number), target_);
    };
    std::vector<size_t> misses;
    for (size_t number = 0; number < split.size(); ++number) {
      const auto unit = cache_.find(name_of_unit(number));
      unit ? serve(*unit, number) : misses.push_back(number);
    }
    if (misses.empty()) return;

    const Stamp stamp = work_.store.stamp(key);
    const auto value = open(key, work_.chain.first_read(shape, !inner_shape_));
    const auto index = value && inner_shape_
                           ? find_shard_index(key, *value, stamp, element_count(units.counts(shape)))
                           : nullptr;
    Context context = work_.context;
    if (index) context.shard_index = &index->shard_index;
    const auto load_and_serve = [&](size_t number) {
      const auto unit = std::make_shared<Cached>(stamp);
      if (value)
        decode_unit(*value, shape, units.chunk_start(split.index(number)), unit_shape, *unit, context);
      serve(*unit, number);
      cache_.insert(name_of_unit(number), unit, unit->elements.size() + unit->text.held_bytes());
    };
    load_and_serve(misses[0]);  // alone, so that the shard's index is fetched once
    work_.team.for_each(misses.size() - 1, [&](size_t i) { load_and_serve(misses[i + 1]); });
  }

  void decode_unit(Value& value, const Shape& shape, const Shape& start, const Shape& unit_shape,
                   Cached& unit, const Context& context) const {
    Selection box = Selection::whole(unit_shape, element_bytes_);
    for (size_t axis = 0; axis < start.size(); ++axis) box.axes[axis].first = start[axis];
    unit.elements = Buffer::exactly(byte_count(unit_shape, element_bytes_));
    const StringKeeper keeper(unit.text);
    const Target target{unit.elements.data(), work_.layout->metadata.type.is_variable() ? &keeper : nullptr};
    prepare_fresh(unit.elements.span());
    work_.chain.read(value, shape, box, target, context);
  }

  // An index is kept under the shard's version, so it is never applied to a shard that replaced it.
  std::shared_ptr<Cached> find_shard_index(const std::string& key, const Value& shard, const Stamp& stamp,
                                           size_t inner_chunks) {
    const std::string version = shard.version();
    if (version.empty()) return std::make_shared<Cached>(stamp);
    const std::string name = concat(key, '\0', work_.layout->fingerprint, " index ", version);
    if (auto index = cache_.find(name)) return index;
    auto index = std::make_shared<Cached>(stamp);
    cache_.insert(name, index, 2 * sizeof(uint64_t) * inner_chunks);
    return index;
  }

  ChunkWork& work_;
  ChunkCache& cache_;
  const Target target_;
  const size_t element_bytes_;
  const size_t whole_bytes_;  // each chunk's share of what a remote store may fetch ahead
  std::optional<Shape> inner_shape_;
  bool cached_ = false;
  std::atomic<bool> met_absent_{false};
};

// The memory from a result's first byte to its last. Empty if the result fills less than half of that.
MutableBytes filled_memory(const Bound<Target>& result, size_t stored_bytes) {
  if (result.layout.count() == 0) return {};
  const Converter* const converter = result.memory.converter;
  const auto element_bytes = static_cast<int64_t>(converter != nullptr ? converter->to_bytes : stored_bytes);
  int64_t begin = result.layout.offset;
  int64_t end = begin + element_bytes;
  for (const Axis& axis : result.layout.axes) (axis.stride < 0 ? begin : end) += axis.offset(axis.count - 1);
  if ((end - begin) / 2 > result.layout.count() * element_bytes) return {};
  return {result.memory.base + begin, result.memory.base + end};
}

}  // namespace

void read_array(Array& array, const Query* query, Destination& destination, const Progress& progress) {
  array.hierarchy().background().wait();
  ChunkWork work(array.snapshot(), Direction::read);
  const Layout& layout = *work.layout;
  const Query all = query == nullptr ? Query::all(layout.metadata.rank()) : Query();
  const auto bound = array.with_error_context([&] {
    return destination.bind(layout.metadata.type, query != nullptr ? *query : all, layout.bounds());
  });
  const Split split = array.with_error_context([&] { return Split(layout.grid, bound.selection); });
  Reader reader(work, bound.selection, bound.memory, split.size());
  const auto read_all = [&] {
    work.for_each(split.size(), progress,
                  [&](size_t number) { reader.read(split.index(number), split.part(number)); });
  };
  const MutableBytes filled = filled_memory(bound, layout.metadata.type.size);
  if (progress) {
    prepare_fresh(filled);
    read_all();
  } else {
    fill_fresh(filled, work.team, read_all);
  }
  reader.check_array_exists();
}

void read_chunk(Array& array, ShapeView index, Destination& destination) {
  array.hierarchy().background().wait();
  ChunkWork work(array.snapshot(), Direction::read);
  const auto bound = array.with_error_context([&] {
    work.layout->check_index(index);
    return destination.bind(work.layout->metadata.type, Query::all(index.size()),
                            {work.layout->grid.chunk_shape(index), {}});
  });
  Reader reader(work, bound.selection, bound.memory);
  fill_fresh(filled_memory(bound, work.layout->metadata.type.size), work.team,
             [&] { reader.read(Shape(index.begin(), index.end()), bound.selection); });
  reader.check_array_exists();
}

void read_fill_value(Array& array, Destination& destination) {
  const auto layout = array.layout();
  array.with_error_context([&] {
    const auto bound = destination.bind(layout->metadata.type, Query::all(0), {});
    fill_selection(layout->fill.bytes(), bound.selection, bound.memory);
  });
}

}  // namespace zarr::core
