// zarrctl info: describes one array or group.
#include "cli/commands/summary.h"
#include "cli/escape.h"
#include "cli/formats/element_text.h"
#include "cli/formats/real_text.h"
#include "codec/codec_text.h"
#include "metadata/type_names.h"
#include "tree/stored_chunks.h"

namespace zarrctl {
namespace {

// One fact in both forms, so that neither falls behind. It is left out of the text if `text` is empty.
struct Fact {
  const char* key;
  Json json;
  const char* label;
  std::string text;
};

using Facts = std::vector<Fact>;

Fact plain_fact(const char* key, const char* label, const std::string& value) {
  return {key, value, label, printable(value)};
}

Fact count_fact(const char* key, const char* label, std::optional<int64_t> count) {
  return {key, count ? Json(*count) : Json(), label, count ? concat(*count) : "unknown"};
}

Fact size_fact(const char* key, const char* label, std::optional<int64_t> bytes) {
  Fact fact = count_fact(key, label, bytes);
  if (bytes && *bytes >= 1024) fact.text += " (" + size_text(*bytes) + ')';
  return fact;
}

// One item for each axis. An empty name, or the length 0 of chunks that differ, is null in JSON, and
// `stand_in` in the text.
template <class Item>
Fact axes_fact(const char* key, const char* label, const std::vector<Item>& items, const char* stand_in) {
  Json::List json;
  Words text;
  for (const Item& item : items) {
    json.emplace_back();
    if (item != Item()) json.back() = item;
    text.push_back(item == Item() ? stand_in : printable(concat(item)));
  }
  return {key, json, label, '(' + join(text, ", ") + ')'};
}

Fact fill_fact(const DataType& type, const std::optional<std::string>& fill) {
  if (!fill) return {"fill_value", Json(), "Fill value", "none"};
  return {"fill_value", json_element(type, *fill), "Fill value", readable_element(type, *fill)};
}

// The bytes that the stored chunks hold, over the bytes that they take. Chunks that were never written, and
// the padding of edge chunks, do not count.
Fact ratio_fact(Array& array, const ArraySummary& summary) {
  const DataType& type = summary.metadata.type;
  const int64_t stored_bytes = summary.stored_bytes.value_or(0);
  std::optional<int64_t> elements;
  // Shards with a codec that this build lacks can still be described.
  if (!type.is_variable() && stored_bytes > 0)
    elements = unless_refused([&] { return count_stored_elements(array); }, Kind::unsupported);
  if (!elements) return {"compression_ratio", Json(), "Compression ratio", ""};
  const double ratio = static_cast<double>(*elements) * type.size / stored_bytes;
  return {"compression_ratio", Json::Number{real_text(ratio)}, "Compression ratio", fixed_text(ratio, 2)};
}

Fact attributes_fact(const Json& attributes) {
  Words keys;
  for (const auto& member : attributes.object()) keys.push_back(printable(member.first));
  return {"attributes", attributes, "Attributes", join(keys, ", ")};
}

Facts array_facts(Array& array, const ArraySummary& summary) {
  const auto layout = array.layout();
  const ArrayMetadata& metadata = layout->metadata;
  const Shape stored_shape = layout->stored_shape(0);
  const std::optional<Shape> inner_shape = layout->inner_shape();
  const bool is_sharded = inner_shape && metadata.rank() > 0;
  Fact dimensions = axes_fact("dimension_names", "Dimensions", metadata.dimension_names, "-");
  if (metadata.dimension_names == Words(metadata.rank())) dimensions.text.clear();
  return {
      plain_fact("node_type", "Node", "array"),
      count_fact("zarr_format", "Zarr format", metadata.format),
      plain_fact("data_type", "Type", print_type_text(metadata.type)),
      {"shape", Json::list_of(metadata.shape), "Shape", concat(metadata.shape)},
      dimensions,
      axes_fact("chunks", "Chunks", inner_shape.value_or(stored_shape), "varying"),
      is_sharded ? axes_fact("shards", "Shards", stored_shape, "varying")
                 : Fact{"shards", Json(), "Shards", ""},
      plain_fact("codec", "Codec", print_codec_text(layout->codecs())),
      fill_fact(metadata.type, metadata.fill),
      count_fact("chunk_count", is_sharded ? "Shards in all" : "Chunks in all",
                 element_count(layout->grid.counts(metadata.shape))),
      count_fact("stored_chunks", is_sharded ? "Shards stored" : "Chunks stored", summary.stored_chunks),
      size_fact("memory_bytes", "Bytes in memory", summary.memory_bytes),
      size_fact("stored_bytes", "Bytes stored", summary.stored_bytes),
      ratio_fact(array, summary),
      attributes_fact(*array.attributes()),
  };
}

// Of all nodes below a group. One unknown size makes its sum unknown.
struct Totals {
  int64_t arrays = 0;
  int64_t groups = 0;
  int64_t unreadable = 0;
  std::optional<int64_t> memory_bytes = 0;
  std::optional<int64_t> stored_bytes = 0;

  void add_members(const NodeSummary& group) {
    for (const NodeSummary& member : group.members) {
      if (member.array) {
        ++arrays;
        add(memory_bytes, member.array->memory_bytes);
        add(stored_bytes, member.array->stored_bytes);
      } else {
        ++(member.fault.empty() ? groups : unreadable);
        add_members(member);
      }
    }
  }

  static void add(std::optional<int64_t>& sum, std::optional<int64_t> more) {
    if (!sum || !more || __builtin_add_overflow(*sum, *more, &*sum)) sum.reset();
  }
};

Fact members_fact(const NodeSummary& group) {
  constexpr size_t most_shown = 12;
  Json::List json;
  Words text;
  for (const NodeSummary& member : group.members) {
    json.emplace_back(member.name);
    if (text.size() < most_shown) text.push_back(printable(member.name));
  }
  if (json.size() > most_shown) text.push_back(concat("and ", json.size() - most_shown, " more"));
  return {"members", json, "Members", join(text, ", ")};
}

Facts group_facts(Node& group, const NodeSummary& summary) {
  Totals totals;
  totals.add_members(summary);
  Fact unreadable = count_fact("unreadable", "Unreadable below", totals.unreadable);
  if (totals.unreadable == 0) unreadable.text.clear();
  return {
      plain_fact("node_type", "Node", "group"),
      count_fact("zarr_format", "Zarr format", group.record()->format),
      members_fact(summary),
      count_fact("arrays", "Arrays below", totals.arrays),
      count_fact("groups", "Groups below", totals.groups),
      unreadable,
      size_fact("memory_bytes", "Bytes in memory", totals.memory_bytes),
      size_fact("stored_bytes", "Bytes stored", totals.stored_bytes),
      attributes_fact(*group.attributes()),
  };
}

// Corrects the facts about the store that stands in for netCDF files.
void describe_files(Facts& facts, Node& node, netcdf::SourceStore& files) {
  const netcdf::FileStorage& storage = files.storage();
  const auto variable = storage.variables.find(node.path());
  const Json& attributes = files.attributes_of(node.path());
  for (Fact& fact : facts) {
    const std::string_view key = fact.key;
    if (key == "zarr_format") {
      fact = plain_fact("format", "Format", join(storage.formats, ", "));
    } else if (key == "attributes") {
      fact = attributes_fact(attributes);
    } else if (key == "stored_bytes" && node.path().empty()) {
      fact = size_fact("stored_bytes", "Bytes stored", storage.bytes);
    } else if (key == "chunks" && variable != storage.variables.end()) {
      const std::vector<Shape>& chunks = variable->second.chunks;
      fact = axes_fact("chunks", "Chunks", chunks[0], "");
      if (chunks.size() > 1 || chunks[0].empty())
        fact = {"chunks", Json(), "Chunks", chunks.size() > 1 ? "differ between the files" : "none"};
    } else if (key == "codec" && variable != storage.variables.end()) {
      fact = plain_fact("codec", "Codec", join(variable->second.filters, ", "));
    } else if (key == "fill_value") {
      const Json& fill = attributes.get("_FillValue");
      if (fill.is_null()) fact = {"fill_value", Json(), "Fill value", "netCDF's default"};
    } else if (key == "chunk_count" || key == "stored_chunks" || key == "stored_bytes") {
      fact = {fact.key, Json(), fact.label, ""};
    }
  }
  if (files.paths().size() > 1)
    facts.insert(facts.begin() + 2, count_fact("files", "Files", std::ssize(files.paths())));
}

int run_info(const Arguments& arguments, Output& out) {
  const auto node = open_node(open_hierarchy(arguments), arguments.node);
  const NodeSummary summary = summarise(*node);
  Facts facts = node->with_error_context([&] {
    return summary.array ? array_facts(dynamic_cast<Array&>(*node), *summary.array)
                         : group_facts(*node, summary);
  });
  if (netcdf::SourceStore* files = netcdf::files_of(node->hierarchy())) describe_files(facts, *node, *files);
  Json members;
  std::vector<Words> rows;
  for (const Fact& fact : facts) {
    members.set(fact.key, fact.json);
    if (!fact.text.empty()) rows.push_back({fact.label, fact.text});
  }
  out << (arguments.has("json") ? printable_json(members, 1) + '\n' : columns(rows));
  out.flush();
  return report_faults(summary);
}

}  // namespace

Command info_command() {
  return {"info",
          "Describe an array or group",
          "The compression ratio counts only the elements of stored chunks, so gaps do not raise it.",
          {{"json", nullptr, "print one JSON object"}},
          {"info climate.zarr temperature", "info climate.zarr --json"},
          run_info};
}

}  // namespace zarrctl
