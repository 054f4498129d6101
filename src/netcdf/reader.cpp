#include "netcdf/reader.h"

#include "cf/recode.h"
#include "index/transfer.h"
#include "netcdf/mapping/types.h"

namespace zarr::core::netcdf {
namespace {

Box without_added_axis(const Part& part, Box box) {
  if (part.has_added_axis) {
    box.start.erase(box.start.begin());
    box.count.erase(box.count.begin());
  }
  return box;
}

// Reads a variable as one file stores it. Where it is shorter than an unlimited dimension, libnetcdf packs
// the values that exist at the front of the buffer, and adds some fill values. That is right only along the
// first axis, so along the others this reads slice by slice.
class StoredValues {
 public:
  StoredValues(const OpenFile& file, const Part& part, const std::string& path)
      : part_(part),
        group_(file.groups().at(part.group)),
        action_(concat("cannot read ", path, " in ", file.name())) {}

  void read(const Box& box, Byte* out) const {
    if (!part_.unwritten.empty())
      fill_elements({out, byte_count(box.count, part_.unwritten.size())}, as_bytes(part_.unwritten));
    if (part_.unlimited_axes.empty()) return read_at_once(box, out);
    const DataType& type = part_.encoding->type();
    std::vector<Byte> fill(type.is_variable() ? sizeof(char*) : type.size);
    if (!type.is_variable()) {
      copy_bytes(as_bytes(part_.unwritten), fill.data());
      require(NETCDF(nc_inq_var_fill)(group_, part_.id, nullptr, fill.data()), action_);
      read_over(fill, box, out);
      if (reaches_the_end(box, out, fill.size())) return;
    }
    read_by_slices(fill, box, out);
  }

 private:
  void read_at_once(const Box& box, Byte* out) const {
    require(
        NETCDF(nc_get_vara)(group_, part_.id, as_sizes(box.start).data(), as_sizes(box.count).data(), out),
        action_);
  }

  void read_over(Bytes fill, const Box& box, Byte* out) const {
    fill_elements({out, byte_count(box.count, fill.size())}, fill);
    read_at_once(box, out);
  }

  // A short variable would leave at least one slice's worth of equal elements at the end.
  bool reaches_the_end(const Box& box, const Byte* values, size_t width) const {
    int64_t longest = 1;
    for (const size_t axis : part_.unlimited_axes) longest = std::max(longest, box.count[axis]);
    const size_t bytes = byte_count(box.count, width);
    const size_t slice_bytes = bytes / static_cast<size_t>(longest);
    const Byte* tail = values + bytes - slice_bytes;
    return std::memcmp(tail, tail + width, slice_bytes - width) != 0;
  }

  // Each slice either exists or does not.
  void read_by_slices(Bytes fill, const Box& box, Byte* out) const {
    const size_t width = fill.size();
    Box corners{Shape(box.count.size()), Shape(box.count.size(), 1)};
    Shape slice = box.count;
    for (const size_t axis : part_.unlimited_axes) std::swap(corners.count[axis], slice[axis]);
    std::vector<Byte> values(byte_count(slice, width));
    set_cache(2 * std::max(part_.chunk_bytes, byte_count(box.count, width)));
    visit_box(corners, [&](const Shape& corner) {
      read_over(fill, {moved_by(box.start, corner), slice}, values.data());
      copy_in(out, box.count, width, select_box({corner, slice}, width), {values.data()});
    });
    set_cache(1);
  }

  void set_cache(size_t bytes) const {
    require(NETCDF(nc_set_var_chunk_cache)(group_, part_.id, bytes, 1009, 0), action_);
  }

  const Part& part_;
  int group_;
  std::string action_;
};

}  // namespace

void Reader::read(size_t variable, const Box& box, const Shape& shape, Byte* block, Arena& text) {
  const Variable& described = join_.header.variables[variable];
  if (!described.fault.empty()) throw BadVariable(Kind::unsupported, described.fault);
  const size_t width = described.type.size;
  Shape corner(shape.size());  // of the next piece in the block
  const auto read_piece = [&](size_t file, const Box& piece) {
    if (piece.count == shape) return read_from(file, variable, piece, block, text);
    std::vector<Byte> values(byte_count(piece.count, width));
    read_from(file, variable, piece, values.data(), text);
    copy_in(block, shape, width, select_box({corner, piece.count}, width), {values.data()});
  };
  if (!join_.sources[variable].axis) return read_piece(0, box);

  const size_t axis = *join_.sources[variable].axis;
  const Shape& starts = join_.files.starts.at(join_.sources[variable].along);
  for (Box piece = box; corner[axis] < box.count[axis]; corner[axis] += piece.count[axis]) {
    const int64_t at = box.start[axis] + corner[axis];
    const size_t file = std::upper_bound(starts.begin(), starts.end(), at) - starts.begin() - 1;
    piece.start[axis] = at - starts[file];
    piece.count[axis] = std::min(box.count[axis] - corner[axis], starts[file + 1] - at);
    read_piece(file, piece);
  }
}

void Reader::require_same_everywhere(size_t variable, const Grid& chunks) {
  const std::vector<std::string>& paths = join_.files.paths;
  const Sources& sources = join_.sources[variable];
  if (paths.size() == 1 || sources.is_grid_mapping) return;
  const Variable& described = join_.header.variables[variable];
  const Shape shape = join_.header.shape_of(described);
  const auto lock = lock_library();
  visit_box({Shape(shape.size()), chunks.counts(shape)}, [&](const Shape& index) {
    const Box box{chunks.chunk_start(index), chunks.chunk_extent(index, shape)};
    const auto stored_in = [&](size_t file, Arena& text) {
      std::vector<Byte> elements(byte_count(box.count, sources.parts[file].encoding->type().size));
      read_stored(file, variable, box, elements.data(), text);
      return elements;
    };
    Arena first_text;
    const std::vector<Byte> first = stored_in(0, first_text);
    for (size_t file = 1; file < paths.size(); ++file) {
      Arena text;
      if (are_same_values(*sources.parts[0].encoding, first, *sources.parts[file].encoding,
                          stored_in(file, text)))
        continue;
      throw Error(Kind::corrupt, disagreement(paths[0], paths[file], described.path,
                                              "different values, but no time to join them along"));
    }
  });
}

// `box` is in the file's own positions, and `out` gets the type of the joined variable.
void Reader::read_from(size_t file, size_t variable, const Box& box, Byte* out, Arena& text) {
  const Sources& sources = join_.sources[variable];
  const auto read_into = [&](Byte* values) {
    if (read_deflated(file, variable, box, values)) return;
    const Waiting waiting;
    const auto lock = lock_library();
    read_stored(file, variable, box, values, text);
  };
  if (!sources.common) return read_into(out);
  const Encoding& encoding = *sources.parts[file].encoding;
  std::vector<Byte> values(byte_count(box.count, encoding.type().size));
  read_into(values.data());
  in_context(place_of(join_.files.paths[file], join_.header.variables[variable].path),
             [&] { recode(encoding, values, *sources.common, out); });
}

// False leaves the box to libnetcdf, which also has the words for what is wrong with it.
bool Reader::read_deflated(size_t file, size_t variable, Box box, Byte* out) {
  const Part& part = join_.sources[variable].parts[file];
  if (part.chunk_bytes == 0 || !part.unlimited_axes.empty()) return false;
  // Another thread may close the file between two turns, and it is then opened again.
  const auto in_turn = [&](const auto& use) {
    const Waiting waiting;
    const auto lock = lock_library();
    const DeflatedChunks* chunks = deflated_chunks(file, variable);
    return chunks != nullptr ? use(*chunks) : decltype(use(*chunks))();
  };
  const auto coding = in_turn([](const DeflatedChunks& chunks) { return std::optional(chunks.coding()); });
  const auto fetch = [&](const Shape& start) {
    return in_turn([&](const DeflatedChunks& chunks) {
      return chunks.coding() == coding ? chunks.read(start) : Buffer();
    });
  };
  return coding && coding->inflate(without_added_axis(part, std::move(box)), fetch, out);
}

const DeflatedChunks* Reader::deflated_chunks(size_t file, size_t variable) {
  const Part& part = join_.sources[variable].parts[file];
  KeptFile& kept = open(file);
  const auto [entry, is_new] = kept.chunks.try_emplace(variable);
  if (is_new)
    entry->second = DeflatedChunks::open(kept.file, kept.file.groups().at(part.group), part.id,
                                         part.encoding->type().size);
  return entry->second.get();
}

void Reader::read_stored(size_t file, size_t variable, const Box& box, Byte* out, Arena& text) {
  const Part& part = join_.sources[variable].parts[file];
  const StoredValues stored(open(file).file, part, join_.header.variables[variable].path);
  if (!part.encoding->type().is_variable()) return stored.read(without_added_axis(part, box), out);
  std::vector<char*> strings(element_count(box.count));
  stored.read(without_added_axis(part, box), reinterpret_cast<Byte*>(strings.data()));
  for (const std::string& bytes : take_strings(std::move(strings))) {
    const std::string string = as_utf8(bytes);
    const MutableBytes kept = text.allocate(string.size());
    copy_bytes(as_bytes(string), kept.data());
    store(out, as_text(kept));
    out += sizeof(StringCell);
  }
}

Reader::KeptFile& Reader::open(size_t file) {
  constexpr size_t most_open = 3;  // HDF5 keeps megabytes for each
  const std::string& path = join_.files.paths[file];
  const auto found =
      std::find_if(open_.begin(), open_.end(), [&](const KeptFile& one) { return one.file.name() == path; });
  if (found != open_.end()) {
    open_.splice(open_.begin(), open_, found);
  } else {
    if (open_.size() == most_open) open_.pop_back();
    open_.emplace_front(path);
  }
  return open_.front();
}

}  // namespace zarr::core::netcdf
