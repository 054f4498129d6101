#include "metadata/v3.h"

#include <algorithm>

#include "metadata/element_json.h"
#include "metadata/type_names.h"

namespace zarr::core {
namespace {

void check_fields(const Json& document, std::initializer_list<std::string_view> known) {
  for (const auto& [field, value] : document.object()) {
    if (std::find(known.begin(), known.end(), field) != known.end() || value.is_null() ||
        value.get("must_understand") == false)
      continue;
    throw Error(Kind::unsupported, "the field ", quote(field),
                R"( is unknown, and not marked "must_understand": false)");
  }
}

std::vector<ChunkEdges> parse_grid(const Json& json, const Shape& shape) {
  const CodecSpec grid = parse_extension(json);
  const bool regular = grid.name == "regular";
  if (!regular && grid.name != "rectilinear" && grid.name != "rectangular")
    throw Error(Kind::unsupported, "the grid ", quote(grid.name), " is not supported");
  if (const Json& kind = grid.configuration.get("kind"); !kind.is_null() && kind != "inline") {
    throw Error(Kind::unsupported, "the kind ", kind.brief(), " is not supported");
  }
  // The first proposal for rectilinear grids called them rectangular, and kept the key chunk_shape.
  const Json::List axes =
      loose_lengths(grid.configuration.at(grid.name == "rectilinear" ? "chunk_shapes" : "chunk_shape"));
  require_rank(axes.size(), shape.size());
  std::vector<ChunkEdges> edges;
  for (size_t i = 0; i < shape.size(); ++i)
    edges.push_back((regular ? parse_regular_edges : parse_v3_edges)(axes[i], shape[i]));
  return edges;
}

KeyStyle parse_key_style(const Json& json) {
  if (json.is_null()) return {};
  const CodecSpec encoding = parse_extension(json);
  if (encoding.name != "default" && encoding.name != "v2")
    throw Error(Kind::unsupported, "the encoding ", quote(encoding.name), " is not supported");
  const bool prefixed = encoding.name == "default";
  return {prefixed, parse_separator(encoding.configuration.get("separator"), prefixed ? '/' : '.')};
}

Json print_edges(ChunkEdges edges, int64_t axis_length) {
  if (edges.size() == 1) return edges[0].length;
  int64_t rest = axis_length;
  for (const EdgeRun& run : edges) rest -= run.length * run.count;
  if (rest > 0) edges.back().count += divide_up(rest, edges.back().length);
  Json::List items;
  for (const EdgeRun& run : edges)
    items.push_back(run.count == 1 ? Json(run.length) : Json::List{run.length, run.count});
  return items;
}

}  // namespace

ChunkEdges parse_v3_edges(const Json& lengths, int64_t axis_length) {
  if (!lengths.is_list()) return parse_regular_edges(lengths, axis_length);
  ChunkEdges edges;
  int64_t covered = 0;
  for (const Json& item : lengths.list()) {
    const bool is_run = item.is_list() && item.list().size() == 2;
    const EdgeRun run{(is_run ? item.list()[0] : item).integer(), is_run ? item.list()[1].integer() : 1};
    if (run.length < 1 || run.count < 1)
      throw Error(Kind::corrupt, "chunk lengths and their counts must be at least 1, but found ",
                  item.brief());
    covered = checked_add(covered, checked_multiply(run.length, run.count));
    add_edge_run(edges, run);
  }
  if (covered < axis_length)
    throw Error(Kind::corrupt, "the chunk lengths add up to ", covered, " on an axis of length ",
                axis_length);
  return edges.empty() ? ChunkEdges{{1, 1}} : edges;
}

ArrayMetadata parse_v3_array(const Json& document) {
  if (document.at("node_type") != "array")
    throw Error(Kind::corrupt, R"(node_type: expected "array" but found )", document.at("node_type").brief());
  check_fields(document,
               {"zarr_format", "node_type", "shape", "data_type", "chunk_grid", "chunk_key_encoding",
                "fill_value", "codecs", "attributes", "dimension_names", "storage_transformers"});
  if (const Json& transformers = document.get("storage_transformers"); !transformers.is_null()) {
    for (const CodecSpec& transformer : parse_field(document, "storage_transformers", parse_codec_list)) {
      if (transformer.must_understand)
        throw Error(Kind::unsupported, "the storage transformer ", quote(transformer.name),
                    " is not supported");
    }
  }
  ArrayMetadata metadata;
  metadata.shape = parse_field(document, "shape", parse_shape);
  metadata.type = parse_field(document, "data_type", parse_v3_type);
  metadata.edges =
      parse_field(document, "chunk_grid", [&](const Json& grid) { return parse_grid(grid, metadata.shape); });
  metadata.keys =
      in_context("chunk_key_encoding", [&] { return parse_key_style(document.get("chunk_key_encoding")); });
  metadata.codecs = parse_field(document, "codecs", parse_codec_list);
  // The base64 fill value of an early struct is in the byte order of the chunks.
  const bool big = std::any_of(metadata.codecs.begin(), metadata.codecs.end(), [](const CodecSpec& codec) {
    return codec.configuration.get("endian") == "big";
  });
  metadata.fill = in_context("fill_value", [&] {
    return parse_element(document.get("fill_value"), metadata.type.with_byte_order(big));
  });
  if (!document.get("dimension_names").is_null()) {
    parse_field(document, "dimension_names", [&](const Json& json) {
      const Json::List names = json.is_string() ? Json::List{json} : json.list();
      require_rank(names.size(), metadata.rank());
      for (const Json& name : names) metadata.dimension_names.push_back(name.is_null() ? "" : name.string());
    });
  }
  return metadata;
}

Json print_v3_grid(const ArrayMetadata& metadata) {
  Json::List axes;
  for (size_t i = 0; i < metadata.rank(); ++i)
    axes.push_back(print_edges(metadata.edges[i], metadata.shape[i]));
  if (std::none_of(axes.begin(), axes.end(), [](const Json& axis) { return axis.is_list(); })) {
    return print_extension({"regular", Json::Object{{"chunk_shape", axes}}});
  }
  return print_extension({"rectilinear", Json::Object{{"kind", "inline"}, {"chunk_shapes", axes}}});
}

void print_v3_array(const ArrayMetadata& metadata, Json& document) {
  // Raw types have two spellings that different libraries know, so the author's choice stands.
  const bool is_r_type = metadata.type.code == Type::raw && document.get("data_type").is_string();
  const std::string fill = metadata.absent_element();
  document.set("zarr_format", 3);
  document.set("node_type", "array");
  document.set("shape", Json::list_of(metadata.shape));
  if (!is_r_type) document.set("data_type", print_v3_type(metadata.type));
  document.set("chunk_grid", print_v3_grid(metadata));
  document.set("chunk_key_encoding",
               print_extension({metadata.keys.prefixed ? "default" : "v2",
                                Json::Object{{"separator", std::string(1, metadata.keys.separator)}}}));
  document.set("fill_value",
               is_r_type ? Json::list_of(as_bytes(fill)) : print_element(fill, metadata.type, 3));
  document.set("codecs", print_codec_list(metadata.codecs));
  Json::List names(metadata.dimension_names.size());
  for (size_t i = 0; i < names.size(); ++i) {
    if (!metadata.dimension_names[i].empty()) names[i] = metadata.dimension_names[i];
  }
  if (std::any_of(names.begin(), names.end(), [](const Json& name) { return !name.is_null(); })) {
    document.set("dimension_names", names);
  } else {
    document.erase("dimension_names");
  }
  if (document.get("attributes").is_null()) document.set("attributes", Json::Object());
}

void check_v3_group(const Json& document) {
  check_fields(document, {"zarr_format", "node_type", "attributes", "consolidated_metadata"});
}

}  // namespace zarr::core
