#include "dropin/storage/elements.h"

#include "netcdf/mapping/from_zarr.h"
#include "netcdf/mapping/types.h"
#include "tree/read.h"

namespace zarr::core::dropin {
namespace {

Query query_of(const ArraySnapshot& array, const Slab& slab) {
  Query query;
  query.axes.reserve(slab.start.size());
  for (size_t axis = 0; axis < array.layout->metadata.rank(); ++axis)
    query.axes.emplace_back(Range{slab.start[axis], slab.count[axis], slab.stride[axis]});
  return query;
}

bool has_parts(const ArraySnapshot& array, const Slab& slab) {
  return slab.start.size() > array.layout->metadata.rank();
}

// The whole elements that the slab takes parts of.
class WholeElements {
 public:
  WholeElements(const ArraySnapshot& array, const DataType& part, const Slab& slab, const ReadPolicy& policy)
      : slab_(slab),
        part_bytes_(part.size),
        element_bytes_(array.layout->metadata.type.size),
        elements_(byte_count(ShapeView(slab.count).first(slab.count.size() - 1), element_bytes_)) {
    const Query query = query_of(array, slab);
    BufferDestination destination(std::nullopt, elements_.span());
    read_array(array, &query, destination, policy);
  }

  Bytes bytes() const { return elements_.span(); }

  // Calls visit(the part, its offset among the slab's values).
  void visit_parts(FunctionRef<void(MutableBytes, size_t)> visit) const {
    size_t offset = 0;
    for (size_t at = 0; at < elements_.size(); at += element_bytes_) {
      for (int64_t i = 0; i < slab_.count.back(); ++i, offset += part_bytes_) {
        const size_t part = slab_.start.back() + i * slab_.stride.back();
        visit(elements_.span().subspan(at + part * part_bytes_, part_bytes_), offset);
      }
    }
  }

 private:
  const Slab& slab_;
  const size_t part_bytes_;
  const size_t element_bytes_;
  const Buffer elements_;
};

std::optional<Type> memory_type(const ArraySnapshot& array, const DataType& type) {
  return array.layout->metadata.type.code == type.code ? std::nullopt : std::optional(type.code);
}

// The reverse of scale_times().
std::vector<Byte> in_units_of(const DataType& stored, Bytes times) {
  const int64_t factor = netcdf::time_factor(stored);
  std::vector<Byte> counts(times.begin(), times.end());
  for (size_t at = 0; at < counts.size(); at += sizeof(int64_t)) {
    const auto time = load<int64_t>(&counts[at]);
    if (time == INT64_MIN) continue;
    if (time % factor != 0)
      throw Error(Kind::out_of_range, "the time ", time, " is no whole ", stored.name());
    store(&counts[at], time / factor);
  }
  return counts;
}

}  // namespace

void read_values(const ArraySnapshot& array, const DataType& type, const Slab& slab, MutableBytes values,
                 const ReadPolicy& policy) {
  if (has_parts(array, slab)) {
    return WholeElements(array, type, slab, policy).visit_parts([&](MutableBytes part, size_t offset) {
      copy_bytes(part, &values[offset]);
    });
  }
  const Query query = query_of(array, slab);
  BufferDestination destination(memory_type(array, type), values);
  read_array(array, &query, destination, policy);
  if (const DataType& stored = array.layout->metadata.type; stored.is_time())
    array.with_error_context([&] { netcdf::scale_times(values, netcdf::time_factor(stored)); });
}

void write_values(const ArraySnapshot& array, const DataType& type, const Slab& slab, Bytes values,
                  const WritePolicy& policy) {
  const Query query = query_of(array, slab);
  const auto write = [&](std::optional<Type> given, Bytes elements) {
    BufferInput input(given, elements);
    write_array(array, &query, input, policy);
  };
  if (has_parts(array, slab)) {
    const WholeElements elements(array, type, slab, {.absent_is_fill = true});
    elements.visit_parts([&](MutableBytes part, size_t offset) {
      copy_bytes(values.subspan(offset, part.size()), part.data());
    });
    return write(std::nullopt, elements.bytes());
  }
  const DataType& stored = array.layout->metadata.type;
  if (stored.is_time())
    return write(std::nullopt, array.with_error_context([&] { return in_units_of(stored, values); }));
  write(memory_type(array, type), values);
}

std::vector<std::string> read_texts(const ArraySnapshot& array, const Slab& slab, const ReadPolicy& policy) {
  const Query query = query_of(array, slab);
  StringDestination destination;
  read_array(array, &query, destination, policy);
  return destination.strings().split();
}

void write_texts(const ArraySnapshot& array, const Slab& slab, std::span<const std::string> texts,
                 const WritePolicy& policy) {
  std::vector<std::string> unicode;
  unicode.reserve(texts.size());
  for (const std::string& text : texts) unicode.push_back(netcdf::as_utf8(text));
  const Strings strings = Strings::of(unicode);
  const Query query = query_of(array, slab);
  StringInput input(strings.offsets, strings.data.c_str());
  write_array(array, &query, input, policy);
}

void fill_box(const ArraySnapshot& array, const Box& box, std::string_view element,
              const WritePolicy& policy) {
  Query query = Query::box(box.start, box.count);
  query.strides = {Shape(box.start.size()), 0};
  BufferInput input(std::nullopt, as_bytes(element));
  write_array(array, &query, input, policy);
}

}  // namespace zarr::core::dropin
