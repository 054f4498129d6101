// The header that a netCDF program sees in a store. Imports and exports are tested in tests/cli.
#include <gmock/gmock.h>

#include <cmath>

#include "netcdf/mapping/attributes.h"
#include "netcdf/mapping/encodings.h"
#include "netcdf/mapping/from_zarr.h"
#include "netcdf/mapping/to_zarr.h"
#include "tree/missing_attribute.h"
#include "tree/record_names.h"

namespace zarr::core::netcdf {
namespace {

using testing::ElementsAre;

// One line for each thing, so that a failure shows what differs.
std::string text_of(const Header& header) {
  std::string text = concat("format ", static_cast<int>(header.format), '\n');
  const auto add_node = [&](const Node& node) {
    text += concat('/', node.path, '\n');
    for (const auto& [name, value] : node.attributes.object()) {
      text += concat("  ", name, ' ', static_cast<int>(node.attribute_types.at(name)), ' ', value.compact());
      if (node.attribute_bytes.contains(name))
        text += " as " + testing::PrintToString(node.attribute_bytes.at(name));
      if (node.attribute_enumerations.contains(name))
        text += concat(" of ", node.attribute_enumerations.at(name));
      text += '\n';
    }
  };
  for (const Node& group : header.groups) add_node(group);
  for (const Dimension& one : header.dimensions)
    text += concat(header.path_of(one), '=', one.length, one.unlimited ? " unlimited\n" : "\n");
  for (const Enumeration& one : header.enumerations)
    text += concat(one.group, ' ', one.name, ' ', DataType(one.type).name(), ' ', join(one.labels, ","),
                   Json(one.values).compact(), '\n');
  for (const Variable& one : header.variables) {
    add_node(one);
    text += concat(
        "  group ", one.group, " id ", one.id, ' ', one.type.name(), Json::list_of(one.dimensions).compact(),
        " chunks ", one.chunks, one.is_compact ? " compact" : "", " endian ", one.endianness,
        one.is_prefilled ? "" : " no fill", one.enumeration ? concat(" of ", *one.enumeration) : "");
    for (const Filter& filter : one.filters)
      text += concat(" filter ", filter.id, Json::list_of(filter.parameters).compact());
    text += '\n';
  }
  return text;
}

class MappedStore {
 public:
  MappedStore() { nodes[""]; }

  MappedStore(Header header, int format) {
    for (size_t group = 0; group < header.groups.size(); ++group)
      nodes[header.groups[group].path] = {Json::parse(group_attributes(header, group).compact())};
    for (Variable& variable : header.variables) {
      auto [metadata, attributes] = map_variable(header, variable, std::nullopt);
      metadata.format = format;
      if (!spell_missing_value(attributes, metadata.type, format) && format == 2 && !metadata.type.is_real())
        metadata.fill.reset();
      nodes[variable.path] = {Json::parse(attributes.compact()), &(arrays_[variable.path] = metadata)};
    }
  }

  ArrayMetadata& add(const std::string& path, DataType type, std::vector<std::string> names, Shape shape) {
    ArrayMetadata& array = arrays_[path];
    array.type = std::move(type);
    array.dimension_names = std::move(names);
    array.shape = std::move(shape);
    array.edges.assign(array.rank(), {{4, 1}});
    nodes[path].array = &array;
    return array;
  }

  Header open() const { return map_hierarchy(nodes, "store", Purpose::open); }

  std::map<std::string, ZarrNode> nodes;

 private:
  std::map<std::string, ArrayMetadata> arrays_;
};

Variable& add_variable(Header& header, size_t group, const std::string& name, const DataType& type,
                       std::vector<size_t> dimensions) {
  const auto earlier = std::count_if(header.variables.begin(), header.variables.end(),
                                     [&](const Variable& one) { return one.group == group; });
  Variable& variable = header.variables.emplace_back();
  variable.path = join_key(header.groups[group].path, name);
  variable.group = group;
  variable.id = static_cast<int>(earlier);
  variable.type = type;
  variable.dimensions = std::move(dimensions);
  variable.endianness = type.is_text() || header.format == FileFormat::classic ? 0 : 1;
  return variable;
}

void set_text(Node& node, const std::string& name, std::string_view bytes) {
  set_attribute(node, name, char_text, as_bytes(bytes));
}

Header awkward_header() {
  using namespace std::string_view_literals;
  Header header;
  for (const char* path : {"", "z", "z/deep", "a"}) header.groups.emplace_back().path = path;
  header.dimensions = {{"x", 1, 3}, {"t", 0, 2, true}, {"x", 0, 3}, {"below", 0, 5}, {"s", 0, 0, true}};
  header.enumerations = {{"unused", 0, Type::int16, {"no"}, {-1}},
                         {"sky", 0, Type::uint8, {"clear", "grey"}, {0, 7}}};
  Node& root = header.groups[0];
  set_text(root, "title", "caf\xe9\0"sv);
  set_text(root, "_nc_dimensions", "mine");
  root.set_attribute("_FillValue", Type::int16, 3);
  root.set_attribute("none", Type::float32, Json::List());
  root.set_attribute("limits", Type::uint64, Json::List{0, UINT64_MAX});
  root.set_attribute("odd", Type::float32, Json::List{-0.0, NAN, -INFINITY});
  set_attribute(root, "one", std::vector<std::string>{"\xff"});
  set_attribute(root, "no_strings", std::vector<std::string>{});

  Variable& tas = add_variable(header, 0, "tas", Type::float32, {1, 2});
  tas.chunks = {512, 2};
  tas.filters = {{3, {}}, {2, {4}}, {1, {5}}};
  tas.endianness = 2;
  tas.set_attribute("least_significant_digit", Type::int64, 2);
  tas.set_attribute("missing_value", Type::float64, 1e20);
  tas.set_attribute("_FillValue", Type::float32, double{1e20F});
  set_text(tas, "_ARRAY_DIMENSIONS", "mine");
  add_variable(header, 0, "count", Type::int16, {2}).set_attribute("_FillValue", Type::int16, -9);
  Variable& flag = add_variable(header, 0, "flag", Type::int8, {2});
  flag.is_compact = true;
  set_text(flag, "dtype", "bool");
  set_text(flag, "note", "");
  set_text(add_variable(header, 0, "letter", {Type::fixed_bytes, 1}, {2}), "_FillValue", "\xb0");
  add_variable(header, 0, "word", Type::string, {}).set_attribute("_FillValue", Type::string, "?");
  add_variable(header, 0, "bare", Type::float64, {}).is_prefilled = false;
  add_variable(header, 1, "own", Type::uint8, {0, 3});
  add_variable(header, 1, "below", Type::int64, {3});
  Variable& cloud = add_variable(header, 2, "cloud", Type::uint8, {2});
  cloud.endianness = 0;
  cloud.enumeration = 1;
  cloud.set_attribute("_FillValue", Type::uint8, 7);
  cloud.set_attribute("other", Type::int16, -1);
  cloud.attribute_enumerations = {{"_FillValue", 1}, {"other", 0}};
  return header;
}

std::vector<std::string> dimensions_of(const Header& header) {
  std::vector<std::string> texts;
  for (const Dimension& one : header.dimensions)
    texts.push_back(concat(header.path_of(one), '=', one.length));
  return texts;
}

TEST(NetcdfMapping, GivesAHeaderBackInBothFormats) {
  const Header header = awkward_header();
  for (const int format : {2, 3}) EXPECT_EQ(text_of(MappedStore(header, format).open()), text_of(header));
}

TEST(NetcdfMapping, AClassicFileNeedsFewRecordsAndKeepsItsFormatWhileItFits) {
  Header header{FileFormat::classic, {Node()}, {{"x", 0, 3}}, {}, {}};
  add_variable(header, 0, "x", Type::float32, {0}).set_attribute("_FillValue", Type::float32, NAN);
  EXPECT_EQ(group_attributes(header, 0).compact(), R"({"_nc_format":"classic"})");
  MappedStore store(header, 3);
  EXPECT_EQ(text_of(store.open()), text_of(header));
  store.add("long", Type::int64, {"x"}, {3});
  EXPECT_EQ(store.open().format, FileFormat::netcdf4);
}

TEST(NetcdfMapping, BytesCountOnlyWhileTheyAgreeWithTheText) {
  MappedStore store(awkward_header(), 3);
  EXPECT_EQ(attribute_elements(store.open().groups[0], "title"), std::string("caf\xe9\0", 5));
  store.nodes[""].attributes.set("title", "edited");
  EXPECT_EQ(attribute_elements(store.open().groups[0], "title"), "edited");
}

TEST(NetcdfMapping, WhatHasNoRecordedPlaceFillsTheGaps) {
  MappedStore store;
  for (const char* name : {"a", "b", "c", "d"}) store.add(name, Type::int32, {name}, {1});
  store.nodes[""].attributes = Json::parse(
      R"({"_nc_order": {"a": 2, "b": 99, "gone": 0, "c": "?"}, "_nc_dimension_ids": {"c": 0, "gone": 1}})");
  const Header header = store.open();
  std::string order;
  for (const Variable& variable : header.variables) order += concat(variable.id, variable.path);
  EXPECT_EQ(order, "0c1d2a3b");
  EXPECT_THAT(dimensions_of(header), ElementsAre("c=1", "d=1", "a=1", "b=1"));
}

TEST(NetcdfMapping, DamagedRecordsLoseNoVariable) {
  const Header header = awkward_header();
  const MappedStore store(header, 2);
  for (const Json& damage :
       {Json(), Json(-1), Json("?"), Json(Json::List{Json::List()}), Json(Json::Object{{"chunks", 1}})}) {
    for (const bool is_whole : {true, false}) {
      auto nodes = store.nodes;
      for (auto& [path, node] : nodes) {
        for (const auto& [name, record] : store.nodes.at(path).attributes.object()) {
          if (!is_group_record(name)) continue;
          Json damaged = damage;
          if (!is_whole && record.is_object()) {
            damaged = record;
            for (const auto& entry : record.object()) damaged.set(entry.first, damage);
          }
          node.attributes.set(name, damaged);
        }
      }
      for (const Purpose purpose : {Purpose::open, Purpose::export_file})
        EXPECT_EQ(map_hierarchy(nodes, "store", purpose).variables.size(), header.variables.size());
    }
  }
}

TEST(NetcdfMapping, AnyArraysCanBeOpened) {
  MappedStore store;
  store.nodes[""].attributes = Json::parse(R"({"_nc_dimensions": {"t": {"grows": true}}})");
  store.add("a", Type::complex64, {"t", "x"}, {2, 7}).codecs = {
      {"bytes"}, {"blosc", Json::parse(R"({"cname": "zlib", "clevel": 3, "shuffle": "shuffle"})")}};
  store.add("b", Type::int16, {"t"}, {3}).codecs = {{"bytes"}, {"zstd"}};
  store.add("raw", {Type::raw, 3}, {"lost"}, {1});
  store.add("x", Type::float64, {"x"}, {5});
  const Header header = store.open();
  EXPECT_THAT(dimensions_of(header), ElementsAre("t=3", "x=5", "x_7=7", "complex=2"));
  ASSERT_EQ(header.variables.size(), 3);
  const Variable& a = header.variables[0];
  EXPECT_EQ(a.type, DataType(Type::float32));
  EXPECT_THAT(a.dimensions, ElementsAre(0, 2, 3));
  EXPECT_THAT(a.chunks, ElementsAre(4, 4, 2));
  EXPECT_THAT(a.filters, ElementsAre(Filter{2, {4}}, Filter{1, {3}}));
  EXPECT_TRUE(header.variables[1].filters.empty());
  EXPECT_EQ(header.variables[2].id, 2);
}

TEST(NetcdfMapping, UnwrittenElementsAreAsInLibnetcdf) {
  Header header = awkward_header();
  erase_attribute(header.variables[8], "_FillValue");
  std::vector<std::string> fills;
  for (const size_t i : {1, 2, 3, 4, 8}) fills.push_back(fill_element(header.variables[i]));
  EXPECT_THAT(fills, ElementsAre("\xf7\xff", "\x81", "\xb0", "?", "\xff"));
}

}  // namespace
}  // namespace zarr::core::netcdf
