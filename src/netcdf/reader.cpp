#include "netcdf/reader.h"

#include <algorithm>
#include <cmath>

#include "cli/failure.h"

namespace zarrctl::netcdf {
namespace {

bool are_same_values(zarr_dtype type, const std::vector<char>& one, const std::vector<char>& other) {
  if (one == other || !is_real(type)) return one == other;
  for (size_t i = 0; i < one.size() / zarr_dtype_bytes(type); ++i) {
    const Number a = number_at(type, one.data(), i);
    const Number b = number_at(type, other.data(), i);
    if (a != b && !(std::isnan(a) && std::isnan(b))) return false;
  }
  return true;
}

// Where a variable is shorter than an unlimited dimension, libnetcdf packs the values that exist at the front
// of the buffer, and adds some fill values. That is right only along the first axis.
class StoredValues {
 public:
  StoredValues(const File& file, const Part& part, std::string action)
      : part_(part), group_(file.groups().at(part.group)), action_(std::move(action)) {}

  void read(const Box& box, char* out) const {
    if (part_.unlimited_axes.empty()) return read_at_once(box, out);
    const bool holds_strings = part_.encoding->type == ZARR_STRING;
    std::string fill(
        holds_strings ? sizeof(char*) : std::max<size_t>(zarr_dtype_bytes(part_.encoding->type), 1), '\0');
    if (!holds_strings) {
      require(NETCDF(nc_inq_var_fill)(group_, part_.id, nullptr, fill.data()), action_);
      read_over(fill, box, out);
      if (reaches_the_end(box, out, fill.size())) return;
    }
    read_by_slices(fill, box, out);
  }

 private:
  void read_at_once(const Box& box, char* out) const {
    require(
        NETCDF(nc_get_vara)(group_, part_.id, as_sizes(box.start).data(), as_sizes(box.count).data(), out),
        action_);
  }

  void read_over(const std::string& fill, const Box& box, char* out) const {
    for (size_t i = 0, count = box.elements(); i < count; ++i) fill.copy(out + i * fill.size(), fill.size());
    read_at_once(box, out);
  }

  // A short variable would leave at least one slice's worth of equal elements at the end.
  bool reaches_the_end(const Box& box, const char* values, size_t width) const {
    int64_t longest = 1;
    for (const size_t axis : part_.unlimited_axes) longest = std::max(longest, box.count[axis]);
    const size_t slice = box.elements() / static_cast<size_t>(longest);
    const char* tail = values + (box.elements() - slice) * width;
    return std::memcmp(tail, tail + width, (slice - 1) * width) != 0;
  }

  // Each slice either exists or does not.
  void read_by_slices(const std::string& fill, const Box& box, char* out) const {
    const size_t width = fill.size();
    Shape grid(box.count.size(), 1);
    Box slice = box;
    for (const size_t axis : part_.unlimited_axes) std::swap(grid[axis], slice.count[axis]);
    std::vector<char> values(slice.elements() * width);
    set_cache(2 * std::max(part_.chunk_bytes, box.elements() * width));
    Shape index(grid.size());
    do {
      for (const size_t axis : part_.unlimited_axes) slice.start[axis] = box.start[axis] + index[axis];
      read_over(fill, slice, values.data());
      for_each_run(slice, box, [&](size_t from, size_t to, size_t length) {
        std::memcpy(out + to * width, &values[from * width], length * width);
      });
    } while (advance(index, grid));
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

void Reader::read(size_t variable, const Box& box, char* out) {
  const size_t width = join_.header.variables[variable].element_bytes();
  const auto lock = lock_library();
  for (const Piece& piece : pieces_of(variable, box)) {
    if (piece.in_whole.count == box.count) return read_values(variable, piece.file, piece.in_file, out);
    std::vector<char> values(piece.in_file.elements() * width);
    read_values(variable, piece.file, piece.in_file, values.data());
    for_each_run(piece.in_whole, box, [&](size_t from, size_t to, size_t length) {
      std::memcpy(out + to * width, &values[from * width], length * width);
    });
  }
}

Words Reader::read_strings(size_t variable, const Box& box) {
  Words all(box.elements());
  const auto lock = lock_library();
  for (const Piece& piece : pieces_of(variable, box)) {
    Words texts = read_texts(variable, piece.file, piece.in_file);
    for_each_run(piece.in_whole, box, [&](size_t from, size_t to, size_t length) {
      std::move(texts.data() + from, texts.data() + from + length, all.data() + to);
    });
  }
  return all;
}

void Reader::require_same_everywhere(size_t variable, const Shape& chunks) {
  const Variable& described = join_.header.variables[variable];
  const Shape shape = join_.header.shape_of(described);
  if (join_.paths.size() == 1 || element_count(shape) == 0) return;
  const auto lock = lock_library();
  const auto read_chunk = [&](size_t file, const Box& box) {
    std::vector<char> values(box.elements() * described.element_bytes());
    if (described.type == ZARR_STRING) return std::pair(values, read_texts(variable, file, box));
    read_values(variable, file, box, values.data());
    return std::pair(std::move(values), Words());
  };
  Shape index(shape.size());
  do {
    const Box box = chunk_at(index, chunks).within(shape);
    const auto first = read_chunk(0, box);
    for (size_t file = 1; file < join_.paths.size(); ++file) {
      const auto other = read_chunk(file, box);
      if (!are_same_values(described.type, first.first, other.first) || first.second != other.second)
        throw Failure(join_.paths[0] + " and " + join_.paths[file] + ": " + described.path +
                      " has different values, but no time to join them along");
    }
  } while (advance(index, grid_of(shape, chunks)));
}

std::vector<Reader::Piece> Reader::pieces_of(size_t variable, const Box& box) const {
  const Variable& described = join_.header.variables[variable];
  if (!described.fault.empty()) throw Failure(described.fault);
  const Box inside = box.within(join_.header.shape_of(described));
  if (!join_.sources[variable].axis) return {{0, inside, inside}};
  const size_t axis = *join_.sources[variable].axis;
  const Shape& starts = join_.starts;
  const int64_t end = inside.start[axis] + inside.count[axis];
  std::vector<Piece> pieces;
  for (int64_t at = inside.start[axis]; at < end;) {
    const auto file =
        static_cast<size_t>(std::upper_bound(starts.begin(), starts.end(), at) - starts.begin() - 1);
    Piece& piece = pieces.emplace_back(Piece{file, inside, inside});
    piece.in_file.start[axis] = at - starts[file];
    piece.in_whole.start[axis] = at;
    at += piece.in_file.count[axis] = piece.in_whole.count[axis] = std::min(end, starts[file + 1]) - at;
  }
  return pieces;
}

void Reader::read_stored(size_t variable, size_t file, const Box& box, void* out) {
  const Part& part = join_.sources[variable].parts[file];
  const File& opened = open(file);
  StoredValues(opened, part, "cannot read " + join_.header.variables[variable].path + " in " + opened.name())
      .read(box, static_cast<char*>(out));
}

void Reader::read_values(size_t variable, size_t file, const Box& box, char* out) {
  const Sources& sources = join_.sources[variable];
  if (!sources.common) return read_stored(variable, file, box, out);
  const Encoding& from = *sources.parts[file].encoding;
  std::vector<char> stored(box.elements() * zarr_dtype_bytes(from.type));
  read_stored(variable, file, box, stored.data());
  try {
    recode(from, stored.data(), box.elements(), *sources.common, out);
  } catch (const Failure& failure) {
    throw Failure(join_.paths[file] + ": " + join_.header.variables[variable].path + ": " + failure.what());
  }
}

Words Reader::read_texts(size_t variable, size_t file, const Box& box) {
  std::vector<char*> strings(box.elements());
  read_stored(variable, file, box, strings.data());
  return take_strings(strings.data(), strings.size());
}

const File& Reader::open(size_t file) {
  constexpr size_t most_open = 3;  // HDF5 keeps megabytes for each
  const std::string& path = join_.paths[file];
  const auto found =
      std::find_if(open_.begin(), open_.end(), [&](const File& one) { return one.name() == path; });
  if (found != open_.end()) {
    open_.splice(open_.begin(), open_, found);
  } else {
    if (open_.size() == most_open) open_.pop_back();
    open_.emplace_front(path, File::Access::read, path);
  }
  return open_.front();
}

}  // namespace zarrctl::netcdf
