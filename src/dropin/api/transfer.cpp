#include "dropin/api/transfer.h"

#include "base/memory/buffer.h"
#include "base/memory/strided_copy.h"
#include "dropin/api/conversion.h"

namespace zarr::core::dropin::api {
namespace {

// Bounds the memory of a conversion, and is large enough to keep the threads busy with whole chunks.
constexpr size_t most_piece_bytes = size_t{64} << 20;

// Calls visit(piece, first, count) for pieces of the slab that follow each other in memory.
void for_each_piece(const Slab& slab, size_t element_bytes,
                    FunctionRef<void(const Slab&, size_t, size_t)> visit) {
  const auto total = static_cast<size_t>(element_count(slab.count));
  const size_t most = most_piece_bytes / element_bytes;
  if (total <= most) return visit(slab, 0, total);

  // Pieces are whole along the axes after this one, and one thick along those before.
  size_t cut = 0;
  size_t row = total / static_cast<size_t>(slab.count[0]);
  while (row > most) row /= static_cast<size_t>(slab.count[++cut]);
  Slab piece = slab;
  for (size_t first = 0; first < total;) {
    auto rows_before = static_cast<int64_t>(first / row);
    for (size_t axis = cut + 1; axis-- > 0;) {
      const int64_t done = rows_before % slab.count[axis];
      rows_before /= slab.count[axis];
      piece.start[axis] = slab.start[axis] + done * slab.stride[axis];
      piece.count[axis] =
          axis < cut ? 1 : std::min(static_cast<int64_t>(most / row), slab.count[axis] - done);
    }
    const size_t count = static_cast<size_t>(piece.count[cut]) * row;
    visit(piece, first, count);
    first += count;
  }
}

size_t size_in_memory(const File& file, const OpenVariable& open, nc_type type) {
  return is_atomic(type) ? atomic_size(type) : file.header().variables[open.place].type.size;
}

// From mapped memory to C order.
std::vector<Stride> mapped_axes(const Slab& slab, const ptrdiff_t* map, size_t element_bytes) {
  std::vector<Stride> axes(slab.count.size());
  auto dense = static_cast<int64_t>(element_bytes);
  for (size_t axis = axes.size(); axis-- > 0; dense *= slab.count[axis])
    axes[axis] = {slab.count[axis], checked_multiply<int64_t>(map[axis], element_bytes), dense};
  return axes;
}

}  // namespace

bool write_slab(File& file, const OpenVariable& open, const Slab& slab, const void* values, nc_type type) {
  const netcdf::Variable& variable = file.header().variables[open.place];
  const auto* const memory = static_cast<const Byte*>(values);
  if (type == NC_STRING) {
    for_each_piece(slab, sizeof(std::string), [&](const Slab& piece, size_t first, size_t count) {
      file.storage().write_strings(open.place, piece, strings_from(memory + first * sizeof(char*), count));
    });
    return true;
  }
  if (Conversion::is_copy(file.format(), type, open.type) && open.quantization.mode == NC_NOQUANTIZE) {
    file.storage().write(open.place, slab, {memory, byte_count(slab.count, variable.type.size)});
    return true;
  }
  const Conversion conversion(file.format(), type, open.type, &variable);
  bool all_fit = true;
  for_each_piece(slab, variable.type.size, [&](const Slab& piece, size_t first, size_t count) {
    Buffer converted(count * variable.type.size);
    all_fit &= conversion.run(memory + first * atomic_size(type), converted.data(), count);
    open.quantization.apply(variable, converted.span(), first);
    file.storage().write(open.place, piece, converted.span());
  });
  return all_fit;
}

bool read_slab(File& file, const OpenVariable& open, const Slab& slab, void* values, nc_type type) {
  const size_t stored_bytes = file.header().variables[open.place].type.size;
  auto* const memory = static_cast<Byte*>(values);
  if (type == NC_STRING) {
    give_strings(values, file.storage().read_strings(open.place, slab));
    return true;
  }
  if (Conversion::is_copy(file.format(), open.type, type)) {
    file.storage().read(open.place, slab, {memory, byte_count(slab.count, stored_bytes)});
    return true;
  }
  const Conversion conversion(file.format(), open.type, type);
  bool all_fit = true;
  for_each_piece(slab, stored_bytes, [&](const Slab& piece, size_t first, size_t count) {
    Buffer stored(count * stored_bytes);
    file.storage().read(open.place, piece, stored.span());
    all_fit &= conversion.run(stored.data(), memory + first * atomic_size(type), count);
  });
  return all_fit;
}

bool write_mapped_slab(File& file, const OpenVariable& open, const Slab& slab, const ptrdiff_t* map,
                       const void* values, nc_type type) {
  const size_t element_bytes = size_in_memory(file, open, type);
  Buffer dense(byte_count(slab.count, element_bytes));
  StridedCopy(mapped_axes(slab, map, element_bytes), element_bytes, nullptr)
      .run(static_cast<const Byte*>(values), dense.data());
  return write_slab(file, open, slab, dense.data(), type);
}

bool read_mapped_slab(File& file, const OpenVariable& open, const Slab& slab, const ptrdiff_t* map,
                      void* values, nc_type type) {
  const size_t element_bytes = size_in_memory(file, open, type);
  Buffer dense(byte_count(slab.count, element_bytes));
  const bool all_fit = read_slab(file, open, slab, dense.data(), type);
  std::vector<Stride> axes = mapped_axes(slab, map, element_bytes);
  for (Stride& axis : axes) std::swap(axis.from, axis.to);
  StridedCopy(std::move(axes), element_bytes, nullptr).run(dense.data(), static_cast<Byte*>(values));
  return all_fit;
}

}  // namespace zarr::core::dropin::api
