// netCDF-4's settings of a variable, other than its filters.
#include "dropin/api/calls.h"
#include "dropin/api/chunking.h"
#include "dropin/api/conversion.h"

namespace zarr::core::dropin::api {
namespace {

constexpr size_t largest_compact_bytes = 65536;

void set_chunks(Group group, OpenVariable& open, const size_t* lengths) {
  const netcdf::Variable& variable = group.header().variables[open.place];
  Shape chunks;
  for (const size_t place : variable.dimensions) {
    const netcdf::Dimension& dimension = group.header().dimensions[place];
    const size_t length = lengths[chunks.size()];
    require(length <= (dimension.unlimited ? NC_MAX_UINT : static_cast<size_t>(dimension.length)),
            NC_EBADCHUNK);
    chunks.push_back(static_cast<int64_t>(length));
  }
  require(fits_in_a_chunk(chunks, element_bytes(variable)), NC_EBADCHUNK);
  open.chunks = std::move(chunks);
  choose_chunks(group, open);
}

}  // namespace

OpenVariable& new_variable(Group group, int id) {
  group.file.require_writable();
  OpenVariable& open = group.variable(id);
  require(group.file.is_new_variable(open.place), NC_ELATEDEF);
  return open;
}

void choose_chunks(Group group, OpenVariable& open) {
  if (std::ranges::count(open.chunks, 0) == 0) return;
  const netcdf::Variable& variable = group.header().variables[open.place];
  std::vector<netcdf::Dimension> dimensions;
  for (const size_t place : variable.dimensions) {
    dimensions.push_back(group.header().dimensions[place]);
    dimensions.back().length = group.file.known_lengths[place];
  }
  open.chunks = default_chunks(dimensions, element_bytes(variable), open.chunks);
}

void make_chunked(Group group, OpenVariable& open) {
  netcdf::Variable& variable = group.file.edit_variable(open.place);
  variable.chunks = open.chunks;
  variable.is_compact = false;
  open.cache = cache_for(variable, open.cache);
}

int layout_of(Group group, const netcdf::Variable& variable) {
  if (!group.file.is_classic() && !variable.chunks.empty()) return NC_CHUNKED;
  return variable.is_compact ? NC_COMPACT : NC_CONTIGUOUS;
}

void def_var_chunking(Group group, int id, int layout, const size_t* chunks) {
  OpenVariable& open = new_variable(group, id);
  netcdf::Variable& variable = group.file.edit_variable(open.place);
  if (layout == NC_CHUNKED) {
    require(!variable.dimensions.empty(), NC_EINVAL);
    // It stays chunked even if the lengths are refused.
    variable.chunks = open.chunks;
    variable.is_compact = false;
    if (chunks != nullptr) set_chunks(group, open, chunks);
    return make_chunked(group, open);
  }
  const auto is_unlimited = [&](size_t place) { return group.header().dimensions[place].unlimited; };
  require(variable.filters.empty() && std::ranges::none_of(variable.dimensions, is_unlimited), NC_EINVAL);
  if (layout != NC_CONTIGUOUS && layout != NC_COMPACT) return;
  require(layout == NC_CONTIGUOUS ||
              byte_count(group.header().shape_of(variable), element_bytes(variable)) <= largest_compact_bytes,
          NC_EVARSIZE);
  variable.chunks.clear();
  variable.is_compact = layout == NC_COMPACT;
}

void def_var_endian(Group group, int id, int endianness) {
  OpenVariable& open = new_variable(group, id);
  require(is_numeric(open.type) && endianness >= NC_ENDIAN_NATIVE && endianness <= NC_ENDIAN_BIG, NC_EINVAL);
  open.is_native = endianness == NC_ENDIAN_NATIVE;
  group.file.edit_variable(open.place).endianness = open.is_native ? NC_ENDIAN_LITTLE : endianness;
}

void def_var_quantize(Group group, int id, int mode, int digits) {
  OpenVariable& open = new_variable(group, id);
  const Quantization wanted{mode, mode == NC_NOQUANTIZE ? 0 : digits};
  require(wanted.suits(open.type), NC_EINVAL);
  open.quantization = wanted;
}

void inq_var_quantize(Group group, int id, int* mode, int* digits) {
  const Quantization& quantization = group.variable(id).quantization;
  give(mode, quantization.mode);
  give(digits, quantization.digits);
}

void set_var_chunk_cache(Group group, int id, size_t bytes, size_t slots, float preemption) {
  require(preemption >= 0 && preemption <= 1, NC_EINVAL);
  group.variable(id).cache = {bytes, slots, preemption};
}

void get_var_chunk_cache(Group group, int id, size_t* bytes, size_t* slots, float* preemption) {
  const ChunkCache& cache = group.variable(id).cache;
  give(bytes, cache.bytes);
  give(slots, cache.slots);
  give(preemption, cache.preemption);
}

}  // namespace zarr::core::dropin::api
