// zarrctl info: describes one array or group.
#include <algorithm>

#include "cli/commands/summary.h"
#include "cli/escape.h"
#include "cli/formats/element_text.h"
#include "cli/formats/json_text.h"
#include "cli/formats/real_text.h"
#include "cli/formats/values.h"

namespace zarrctl {
namespace {

// One fact in both forms, so that neither falls behind. It is left out of the text if `text` is empty.
struct Fact {
  const char* key;
  std::string json;
  const char* label;
  std::string text;
};

using Facts = std::vector<Fact>;

Fact plain_fact(const char* key, const char* label, const std::string& value) {
  return {key, json_string(value), label, printable(value)};
}

Fact count_fact(const char* key, const char* label, std::optional<int64_t> count) {
  return {key, count ? std::to_string(*count) : "null", label, count ? std::to_string(*count) : "unknown"};
}

Fact size_fact(const char* key, const char* label, std::optional<int64_t> bytes) {
  Fact fact = count_fact(key, label, bytes);
  if (bytes && *bytes >= 1024) fact.text += " (" + size_text(static_cast<double>(*bytes)) + ')';
  return fact;
}

// The library gives 0 or -1 for an axis whose chunks differ in length.
Fact block_fact(const char* key, const char* label, const Shape& lengths) {
  Words json;
  Words text;
  for (const int64_t length : lengths) {
    json.push_back(length > 0 ? std::to_string(length) : "null");
    text.push_back(length > 0 ? std::to_string(length) : "varying");
  }
  return {key, '[' + join(json) + ']', label, '(' + join(text) + ')'};
}

Fact dimensions_fact(const Words& names) {
  Words json;
  Words text;
  for (const std::string& name : names) {
    json.push_back(name.empty() ? "null" : json_string(name));
    text.push_back(name.empty() ? "-" : printable(name));
  }
  const bool has_any = names != Words(names.size());
  return {"dimension_names", '[' + join(json) + ']', "Dimensions", has_any ? '(' + join(text) + ')' : ""};
}

Fact fill_fact(zarr_array* array) {
  if (get<int32_t>(zarr_array_has_fill_value, array) == 0)
    return {"fill_value", "null", "Fill value", "none"};
  const ElementType type = element_type_of(array);
  std::string element(type.bytes, '\0');
  if (type.is_variable()) {
    element = Slab::of(get<zarr_strings*>(zarr_array_fill_string, array)).at(0);
  } else {
    check(zarr_array_fill_value(array, ZARR_STORED, element.data(), element.size()));
  }
  return {"fill_value", json_element(type, element), "Fill value", readable_element(type, element)};
}

Fact ratio_fact(std::optional<double> ratio) {
  return {"compression_ratio", ratio ? real_text(*ratio) : "null", "Compression ratio",
          ratio ? fixed_text(*ratio, 2) : ""};
}

Fact attributes_fact(zarr_attrs* attrs) {
  return {"attributes", take(get<char*>(zarr_attrs_get_json, attrs, nullptr)), "Attributes",
          printable(join(take(get<zarr_names*>(zarr_attrs_keys, attrs))))};
}

Facts array_facts(zarr_array* array, const ArraySummary& summary) {
  const Shape shards = per_axis(zarr_array_shards, array);
  const bool is_sharded = shards != Shape(shards.size());
  return {
      plain_fact("node_type", "Node", "array"),
      count_fact("zarr_format", "Zarr format", get<int32_t>(zarr_array_format, array)),
      plain_fact("data_type", "Type", summary.data_type),
      {"shape", '[' + join(summary.shape) + ']', "Shape", '(' + join(summary.shape) + ')'},
      dimensions_fact(summary.dimension_names),
      block_fact("chunks", "Chunks", per_axis(zarr_array_chunks, array)),
      is_sharded ? block_fact("shards", "Shards", shards) : Fact{"shards", "null", "Shards", ""},
      plain_fact("codec", "Codec", take(get<char*>(zarr_array_codec, array))),
      fill_fact(array),
      count_fact("chunk_count", is_sharded ? "Shards in all" : "Chunks in all",
                 get<int64_t>(zarr_array_chunk_count, array)),
      count_fact("stored_chunks", is_sharded ? "Shards stored" : "Chunks stored", summary.stored_chunks),
      size_fact("memory_bytes", "Bytes in memory", summary.memory_bytes),
      size_fact("stored_bytes", "Bytes stored", summary.stored_bytes),
      ratio_fact(compression_ratio(array, summary)),
      attributes_fact(zarr_array_attrs(array)),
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
  Words json;
  Words text;
  for (const NodeSummary& member : group.members) {
    json.push_back(json_string(member.name));
    if (text.size() < most_shown) text.push_back(printable(member.name));
  }
  if (json.size() > most_shown) text.push_back("and " + std::to_string(json.size() - most_shown) + " more");
  return {"members", '[' + join(json) + ']', "Members", join(text)};
}

Facts group_facts(zarr_group* group, const NodeSummary& summary) {
  Totals totals;
  totals.add_members(summary);
  Fact unreadable = count_fact("unreadable", "Unreadable below", totals.unreadable);
  if (totals.unreadable == 0) unreadable.text.clear();
  return {
      plain_fact("node_type", "Node", "group"),
      count_fact("zarr_format", "Zarr format", get<int32_t>(zarr_group_format, group)),
      members_fact(summary),
      count_fact("arrays", "Arrays below", totals.arrays),
      count_fact("groups", "Groups below", totals.groups),
      unreadable,
      size_fact("memory_bytes", "Bytes in memory", totals.memory_bytes),
      size_fact("stored_bytes", "Bytes stored", totals.stored_bytes),
      attributes_fact(zarr_group_attrs(group)),
  };
}

int run_info(const Arguments& arguments, Output& out) {
  const Store store = open_store(arguments);
  const NodeSummary node = summarise(store.get(), arguments.node);
  const Facts facts = node.array ? array_facts(open_array(store.get(), arguments.node).get(), *node.array)
                                 : group_facts(open_group(store.get(), arguments.node).get(), node);
  Words members;
  std::vector<Words> rows;
  for (const Fact& fact : facts) {
    members.push_back(json_string(fact.key) + ':' + fact.json);
    if (!fact.text.empty()) rows.push_back({fact.label, fact.text});
  }
  out << (arguments.has("json") ? one_member_per_line('{' + join(members) + '}') : columns(rows));
  out.flush();
  return report_faults(node);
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
