#include "tree/create.h"

#include <algorithm>

#include "chunks/layout.h"
#include "codec/registry.h"
#include "metadata/element_json.h"
#include "metadata/v2.h"
#include "tree/missing_attribute.h"
#include "tree/tree.h"

namespace zarr::core {
namespace {

// The chain also takes filters after the serializer, since format 2 has them there.
void check_v3_order(const std::vector<CodecSpec>& codecs) {
  Stage reached = Stage::array;
  for (const CodecSpec& codec : codecs) {
    const Stage stage = find_codec(codec.name).stage;
    if (stage < reached)
      throw Error(Kind::invalid_argument, "in format 3, codec ", quote(codec.name),
                  " must come before those that work on bytes");
    reached = stage;
    if (codec.name == sharding_name) check_v3_order(parse_codec_list(codec.configuration.at("codecs")));
  }
}

void require_alike(Hierarchy& hierarchy, const std::string& path, const NodeRecord& found,
                   const ArrayBuilder& builder) {
  if (found.kind != NodeKind::array) return;  // opening it says so
  hierarchy.store().with_error_context(path, [&] {
    const ArrayMetadata existing = parse_array(found.document, found.attributes);
    const ArrayMetadata wanted = from_caller([&] { return builder.describe(found.format); });
    if (existing.type == wanted.type && existing.rank() == wanted.rank()) return;
    throw Error(Kind::exists, "an array of ", existing.type.name(), ' ', existing.shape,
                " already exists, but ", wanted.type.name(), ' ', wanted.shape, " was asked for");
  });
}

[[noreturn]] void fail_exists(Hierarchy& hierarchy, const std::string& path) {
  hierarchy.store().fail(Kind::exists, path, "an array or group already exists here");
}

}  // namespace

NodeRecord strict_record(const Hierarchy& hierarchy, ArrayMetadata metadata, Json document,
                         Strictness strictness) {
  if (!metadata.fill_fault.empty()) throw Error(Kind::corrupt, metadata.fill_fault);
  // What needs format 3 is the first thing to say.
  if (metadata.format == 2) print_array(metadata, {}, v2_form_of);
  const Layout layout(metadata, hierarchy.settings().max_chunk_bytes, strictness);
  metadata.codecs = layout.codecs();
  if (metadata.format == 3 && layout.has_chain()) check_v3_order(metadata.codecs);
  NodeRecord record{NodeKind::array, metadata.format, print_array(metadata, std::move(document), v2_form_of)};
  if (metadata.format == 3)
    record.attributes = in_context("attributes", [&] { return record.document.at("attributes").object(); });
  return record;
}

NodeRecord builder_record(const Hierarchy& hierarchy, const ArrayBuilder& builder, int format) {
  ArrayMetadata metadata = builder.describe(format);
  Json attributes = builder.attributes;
  if (const auto missing = spell_missing_value(attributes, metadata.type, format)) {
    if (!builder.fill || !builder.fill->bytes) metadata.fill = missing;
    if (format == 2 && metadata.fill != missing)
      throw Error(Kind::invalid_argument,
                  "in format 2 the attribute _FillValue is the fill value, but they are ",
                  print_element(*missing, metadata.type, 2).brief(), " and ",
                  print_element(metadata.absent_element(), metadata.type, 2).brief(),
                  "; set only one, or use format 3");
  }
  if (!builder.fill && metadata.fill) {
    // Parts of chunks could not be written under a default that the filters cannot store.
    const ChunkInfo chunk{metadata.type, Element(metadata.type, *metadata.fill), metadata.rank(),
                          Strictness::builder};
    // A refusal that has another cause comes again below.
    if (unless_refused([&] { return Chain(metadata.codecs, chunk).stores_fill(); }) != true)
      metadata.fill.reset();
  }
  NodeRecord record = strict_record(hierarchy, metadata, {}, Strictness::builder);
  record.attributes = attributes;
  if (format == 3) record.document.set("attributes", attributes);
  if (format == 2 && builder.dimension_names) {
    const auto& names = *builder.dimension_names;
    if (std::find(names.begin(), names.end(), "") != names.end())
      throw Error(Kind::invalid_argument, "format 2 needs a name for every axis, or for none");
    record.attributes.set(v2_dimensions_attribute, Json::list_of(names));
  }
  return record;
}

void create_root(Hierarchy& hierarchy, int format) {
  Store& store = hierarchy.store();
  if (hierarchy.settings().consolidated == false || Catalog(store).format_at_or_below("", 1) != 0) return;
  NodeRecord root = NodeRecord::new_group(format);
  Json holder;
  print_consolidated({{std::string(root.metadata_file_name()), root.document}}, format,
                     format == 3 ? root.document : holder);
  if (format == 2) store.put(std::string(v2_consolidated_file), as_bytes(print_metadata_file(holder)));
  create_metadata_files(hierarchy, "", root);
}

void create_group(Hierarchy& hierarchy, const std::string& path, int format, IfExists if_exists) {
  if (if_exists == IfExists::keep && hierarchy.catalog().find_declared(path)) return;
  const bool created =
      create_node(hierarchy, path, NodeRecord::new_group(choose_format(hierarchy, path, format)));
  if (!created && if_exists == IfExists::fail) fail_exists(hierarchy, path);
}

void create_array(Hierarchy& hierarchy, const std::string& path, const ArrayBuilder& builder,
                  IfExists if_exists) {
  auto found = if_exists == IfExists::keep ? hierarchy.catalog().find_declared(path) : std::nullopt;
  if (!found) {
    const int format = choose_format(hierarchy, path, builder.format);
    const NodeRecord record = hierarchy.store().with_error_context(
        path, [&] { return from_caller([&] { return builder_record(hierarchy, builder, format); }); });
    if (create_node(hierarchy, path, record)) return;
    if (if_exists == IfExists::keep) found = hierarchy.catalog().find(path);
  }
  if (!found) fail_exists(hierarchy, path);
  require_alike(hierarchy, path, *found, builder);
}

void create_array(Hierarchy& hierarchy, const std::string& path, const Json& document) {
  const NodeRecord record = hierarchy.store().with_error_context(path, [&] {
    return from_caller([&] {
      const ArrayMetadata metadata = parse_array(document, {});
      NodeRecord strict = strict_record(hierarchy, metadata, document, Strictness::document);
      if (strict.format == 3) {
        spell_missing_value(strict.attributes, metadata.type, strict.format);
        strict.document.set("attributes", strict.attributes);
      }
      return strict;
    });
  });
  if (!create_node(hierarchy, path, record)) fail_exists(hierarchy, path);
}

}  // namespace zarr::core
