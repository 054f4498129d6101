#include "chunks/internal/units.h"

#include "base/memory/fresh_memory.h"

namespace zarr::core {
namespace {

std::string version_or_absence(const Value* value) { return value != nullptr ? value->version() : "absent"; }

void append_numbers(std::string& name, ShapeView numbers) {
  name.append(reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes());
}

}  // namespace

// With the extent in the name, a longer shape is never filled from a chunk of the shorter one.
Units::Units(const ArraySnapshot& array, const Shape& index, const Shape& unit_shape)
    : key(array.key_of(index)),
      shape(array.layout->grid.chunk_shape(index)),
      grid(Grid::regular(unit_shape)),
      name_start_(concat(key, '\0', array.layout->fingerprint, ' ')) {
  append_numbers(name_start_, array.layout->grid.chunk_extent(index, array.layout->metadata.shape));
  append_numbers(name_start_, unit_shape);
}

std::string Units::name_of(ShapeView unit) const {
  std::string name;
  name.reserve(name_start_.size() + unit.size_bytes());
  append_numbers(name.append(name_start_), unit);
  return name;
}

UnitSource::UnitSource(const ChunkWork& work, const Units& units, ChunkCache& cache, size_t fetched_bytes)
    : work_(work), units_(units), cache_(cache), stamp_(work.store.stamp(units.key)) {
  const bool wants_all =
      !work.layout.has_inner_chunks() && element_count(units.grid.counts(units.shape)) == 1;
  value_ = work.open(units.key, units.shape, wants_all, fetched_bytes);
  version_ = version_or_absence(value_.get());
}

std::shared_ptr<Cached> UnitSource::new_unit(ShapeView unit) const {
  auto made = std::make_shared<Cached>(stamp_);
  made->version = version_;
  made->checked_at = made->opened_at = opened_at_;
  if (!value_) return made;
  made->elements = cache_.make_room(byte_count(units_.shape_of(unit), work_.layout.metadata.type.size));
  prepare_fresh(made->elements.span());
  return made;
}

void UnitSource::decode(std::span<const Shape> wanted, Take take) {
  const DataType& type = work_.layout.metadata.type;
  const auto index = value_ && work_.layout.has_inner_chunks() ? find_shard_index() : nullptr;
  Context context = work_.context;
  if (index) context.shard_index = &index->shard_index;
  if (index && decode_as_one_box(wanted, context, take)) return;
  const auto decode_one = [&](size_t i) {
    const auto unit = new_unit(wanted[i]);
    if (value_) {
      const StringKeeper keeper(unit->text);
      work_.chain.read(
          *value_, units_.shape,
          select_box({units_.grid.chunk_start(wanted[i]), units_.shape_of(wanted[i])}, type.size),
          {unit->elements.data(), type.is_variable() ? &keeper : nullptr}, context);
    }
    take(i, unit);
  };
  // The first goes alone, so that a shard's index is fetched once. Only a shard may be shared by threads.
  const size_t alone = index ? 1 : wanted.size();
  for (size_t i = 0; i < alone; ++i) decode_one(i);
  work_.team.for_each(wanted.size() - alone, [&](size_t i) { decode_one(alone + i); });
}

// A remote shard serves small neighbours with one request, if it is asked for them together.
bool UnitSource::decode_as_one_box(std::span<const Shape> wanted, const Context& context, Take take) const {
  const DataType& type = work_.layout.metadata.type;
  if (!work_.is_remote() || wanted.size() < 2 || type.is_variable()) return false;
  Shape first = wanted[0];
  Shape last = wanted[0];
  for (const Shape& unit : wanted) {
    for (size_t axis = 0; axis < unit.size(); ++axis) {
      first[axis] = std::min(first[axis], unit[axis]);
      last[axis] = std::max(last[axis], unit[axis]);
    }
  }
  const Shape unit_shape = units_.shape_of(first);
  Box box{units_.grid.chunk_start(first), unit_shape};
  for (size_t axis = 0; axis < first.size(); ++axis) box.count[axis] *= last[axis] - first[axis] + 1;
  if (element_count(box.count) != static_cast<int64_t>(wanted.size()) * element_count(unit_shape))
    return false;

  const Buffer all = Buffer::exactly(byte_count(box.count, type.size));
  work_.chain.read(*value_, units_.shape, select_box(box, type.size), {all.data()}, context);
  for (size_t i = 0; i < wanted.size(); ++i) {
    Box inside{units_.grid.chunk_start(wanted[i]), unit_shape};
    for (size_t axis = 0; axis < first.size(); ++axis) inside.start[axis] -= box.start[axis];
    const auto unit = new_unit(wanted[i]);
    copy_out(all.data(), box.count, type.size, select_box(inside, type.size), {unit->elements.data()});
    take(i, unit);
  }
  return true;
}

// An index is kept under the shard's version, so it is never applied to a shard that replaced it.
std::shared_ptr<Cached> UnitSource::find_shard_index() const {
  if (version_.empty()) return std::make_shared<Cached>(stamp_);
  const std::string name = concat(units_.key, '\0', work_.layout.fingerprint, "/index ", version_);
  if (auto index = cache_.find(name)) return index;
  auto index = std::make_shared<Cached>(stamp_);
  const int64_t entries = element_count(Grid::regular(*work_.layout.inner_shape()).counts(units_.shape));
  cache_.insert(name, index, 2 * sizeof(uint64_t) * entries);
  return index;
}

bool VersionCheck::passes(Cached& unit) {
  // A chunk that is older than the handle's metadata may belong to an array that was replaced.
  const Cached::Clock::time_point checked_at = unit.checked_at;
  if (work_.is_remote() && checked_at >= work_.array.known_since &&
      Cached::Clock::now() - checked_at < longest_lag)
    return true;
  if (unit.version.empty()) return false;
  if (!found_) {
    asked_at_ = Cached::Clock::now();
    found_ = work_.store.still_has(key_, unit.version)
                 ? unit.version
                 : version_or_absence(work_.store.open(key_, size_only).get());
  }
  if (*found_ != unit.version) return false;
  unit.checked_at = asked_at_;
  return true;
}

}  // namespace zarr::core
