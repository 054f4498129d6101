#include "dropin/storage/new_array.h"

#include "base/scope_exit.h"
#include "codec/registry.h"
#include "dataset/describe.h"
#include "index/box.h"
#include "metadata/element_json.h"
#include "metadata/missing_value.h"
#include "netcdf/mapping/encodings.h"
#include "netcdf/mapping/filter_ids.h"
#include "netcdf/mapping/to_zarr.h"
#include "tree/create.h"
#include "tree/missing_attribute.h"

namespace zarr::core::dropin {
namespace {

// Up to this size, records share a chunk. Alone, each would cost a reader more than its values are worth.
constexpr size_t tiny_record_bytes = 128;
// Such a chunk is stored again at each commit.
constexpr size_t shared_chunk_bytes = 16 << 10;
constexpr size_t most_shared_records = 512;
// For a fixed dimension that a program writes along as if it were time. Larger chunks of many variables would
// not fit the write buffer, and each sync would store them again.
constexpr size_t stepped_chunk_bytes = 256 << 10;

// So that its chunks do not depend on how many records there are by now.
netcdf::MappedVariable map_without_records(netcdf::Header& header, netcdf::Variable& variable) {
  const Shape shape = header.shape_of(variable);
  const ScopeExit restore([&] {
    for (size_t axis = 0; axis < shape.size(); ++axis)
      header.dimensions[variable.dimensions[axis]].length = shape[axis];
    variable.notes.clear();
  });
  for (const size_t place : variable.dimensions) {
    if (header.dimensions[place].unlimited) header.dimensions[place].length = 0;
  }
  return netcdf::map_variable(header, variable, std::nullopt);
}

// With only unlimited dimensions netCDF chooses many MiB, however few the values.
void shrink_for_commits(Shape& chunks, size_t element_bytes) {
  while (byte_count(chunks, element_bytes) > stepped_chunk_bytes) {
    int64_t& longest = *std::max_element(chunks.begin(), chunks.end());
    longest = divide_up(longest, int64_t{2});
  }
}

// How far along the first axis each write is likely to reach. 0 if that is unknown.
int64_t steps_per_write(const netcdf::Header& header, const netcdf::Variable& variable,
                        const NewArray& wanted) {
  if (!wanted.first_write.empty()) return wanted.first_write[0];
  const std::string name = lower_case(header.dimensions[variable.dimensions[0]].name);
  return name == "t" || name.starts_with("time") ? 1 : 0;
}

Shape chunks_for(const netcdf::Header& header, const netcdf::Variable& variable, const ArrayMetadata& mapped,
                 const NewArray& wanted) {
  Shape chunks;
  for (const ChunkEdges& edges : mapped.edges) chunks.push_back(edges[0].length);
  size_t unlimited_axes = 0;
  for (size_t axis = chunks.size(); axis-- > 0;) {
    if (!header.dimensions[variable.dimensions[axis]].unlimited) continue;
    ++unlimited_axes;
    const size_t bytes = byte_count(chunks, mapped.type.size);
    if (chunks[axis] == 1 && (axis != wanted.record_axis || bytes <= tiny_record_bytes))
      chunks[axis] =
          static_cast<int64_t>(std::clamp<size_t>(shared_chunk_bytes / bytes, 1, most_shared_records));
  }
  if (chunks.size() < 2) return chunks;
  if (unlimited_axes == chunks.size()) shrink_for_commits(chunks, mapped.type.size);
  const int64_t written = steps_per_write(header, variable, wanted);
  if (unlimited_axes > 0 || !variable.chunks.empty() || written == 0) return chunks;
  const size_t step_bytes = byte_count(ShapeView(chunks).subspan(1), mapped.type.size);
  const auto steps = static_cast<int64_t>(stepped_chunk_bytes / step_bytes);
  chunks[0] = std::min(chunks[0], written * std::max<int64_t>(steps / written, 1));
  return chunks;
}

CodecSpec blosc_with(std::string_view compressor, int64_t level, std::string_view shuffle) {
  return {"blosc", Json::Object{{"cname", compressor}, {"clevel", level}, {"shuffle", shuffle}}};
}

// With the shuffle a compressor runs inside blosc, since that is how every Zarr library reads the pair.
CodecSpec compressor_for(const netcdf::Filter& filter, bool shuffles, int format) {
  const auto parameter = [&](size_t at, int least, int most) {
    return std::clamp(at < filter.parameters.size() ? static_cast<int>(filter.parameters[at]) : 1, least,
                      most);
  };
  if (filter.id == netcdf::deflate_filter) {
    if (shuffles) return blosc_with("zlib", parameter(0, 1, 9), "shuffle");
    return {format == 3 ? "gzip" : "numcodecs.zlib", Json::Object{{"level", parameter(0, 1, 9)}}};
  }
  if (filter.id == netcdf::zstd_filter) {
    // Blosc's level n is zstd's 2n - 1.
    if (shuffles) return blosc_with("zstd", (parameter(0, 1, 17) + 1) / 2, "shuffle");
    return {"zstd", Json::Object{{"level", parameter(0, -131072, 22)}}};
  }
  if (filter.id == netcdf::blosc_filter) {
    constexpr const char* compressors[] = {"blosclz", "lz4",  "lz4hc",
                                           "lz4",     "zlib", "zstd"};  // few read snappy
    constexpr const char* orders[] = {"noshuffle", "shuffle", "bitshuffle"};
    return blosc_with(compressors[parameter(6, 0, 5)], parameter(4, 0, 9), orders[parameter(5, 0, 2)]);
  }
  return {"blosc"};
}

std::vector<CodecSpec> codecs_for(const netcdf::Variable& variable, int format) {
  const auto has = [&](unsigned id) {
    return std::any_of(variable.filters.begin(), variable.filters.end(),
                       [&](const netcdf::Filter& filter) { return filter.id == id; });
  };
  std::vector<CodecSpec> codecs;
  for (const netcdf::Filter& filter : variable.filters) {
    if (codecs.empty() && filter.id != netcdf::shuffle_filter && filter.id != netcdf::checksum_filter)
      codecs.push_back(compressor_for(filter, has(netcdf::shuffle_filter), format));
  }
  if (has(netcdf::checksum_filter)) codecs.push_back({format == 3 ? "crc32c" : "numcodecs.fletcher32"});
  return codecs;
}

Json in_stored_form(netcdf::MappedVariable mapped, const DataType& type, int format) {
  // An array keeps its type, even if the attribute that makes booleans of bytes comes later.
  if (mapped.metadata.type.code == Type::boolean && type.code != Type::boolean)
    mapped.attributes.set("dtype", "bool");
  if (type.is_integer() || type.is_real()) spell_missing_value(mapped.attributes, type, format);
  return std::move(mapped.attributes);
}

}  // namespace

NodeRecord describe_array(const Hierarchy& hierarchy, netcdf::Header& header, size_t place,
                          const NewArray& wanted) {
  netcdf::Variable& variable = header.variables[place];
  netcdf::MappedVariable mapped = map_without_records(header, variable);
  const DataType type = mapped.metadata.type;

  // A dataset's rules choose the shards, and tell which codecs suit what.
  DeclaredVariable declared{type, mapped.metadata.dimension_names, wanted.must_be_exact};
  declared.chunks = chunks_for(header, variable, mapped.metadata, wanted);
  // An error bound is meant for the unpacked values.
  for (const char* key : {"scale_factor", "add_offset"}) {
    if (type.is_real() && mapped.attributes.get(key).is_number())
      declared.attributes.set(key, mapped.attributes.get(key));
  }
  Surroundings around{wanted.format, {}, wanted.overrides, {}, {}, hierarchy.store().traits().is_folder};
  if (!around.inherited.codecs) around.inherited.codecs = codecs_for(variable, wanted.format);
  for (size_t axis = 0; axis < wanted.shape.size(); ++axis)
    around.dimensions.push_back({(*declared.chunks)[axis], axis == wanted.record_axis});
  ArrayBuilder builder = describe_variable(declared, around);

  builder.shape = wanted.shape;
  builder.fill = {std::nullopt, array_fill(variable, type, wanted.format)};
  builder.attributes = in_stored_form(std::move(mapped), type, wanted.format);
  return builder_record(hierarchy, builder, wanted.format);
}

Json array_attributes(netcdf::Header& header, size_t variable, const DataType& type, int format) {
  return in_stored_form(map_without_records(header, header.variables[variable]), type, format);
}

std::optional<std::string> array_fill(const netcdf::Variable& variable, const DataType& type, int format) {
  // In format 2 xarray masks the fill value, which it must not do with netCDF's default one.
  const bool is_declared =
      variable.attributes.find(missing_attribute) != nullptr && type.code != Type::fixed_bytes;
  if (type == variable.type && (format == 3 || is_declared)) return netcdf::fill_element(variable);
  return format == 3 ? missing_element(type).value_or(zero_element(type)) : missing_element(type);
}

}  // namespace zarr::core::dropin
