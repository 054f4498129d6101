#include "copy/rounding_metadata.h"

#include "cf/quantization.h"
#include "chunks/checked_write.h"
#include "codec/registry.h"
#include "dataset/relations.h"
#include "store/memory.h"
#include "tree/array.h"
#include "tree/create.h"

namespace zarr::core {
namespace {

// It is copied from a store of its own, so that the rest of a copy need not know that it is new.
CopiedNode new_container_node(const CopyRequest& request, const std::string& name) {
  const auto home = std::make_shared<Hierarchy>(open_memory("", Mode::create_new), Settings::resolve({}));
  ArrayBuilder builder;
  builder.type = quantization_container_type;
  builder.format = request.format;
  builder.codecs = {};
  builder.dimension_names.emplace();
  builder.attributes = quantization_container_attributes();
  create_array(*home, name, builder, IfExists::fail);

  CopiedNode node{name, home->catalog().require(name), name, home};
  const ArraySnapshot array = Array(home, name, node.record, Follow::only_its_own).snapshot();
  const int32_t zero = 0;
  BufferInput input(quantization_container_type, {reinterpret_cast<const Byte*>(&zero), sizeof zero});
  write_array(array, nullptr, input, {.may_wait = false});
  node.source = array;
  node.array = copied_array({.source = home, .format = request.format}, node.record, array, {true, true});
  node.record = node.array->record;
  return node;
}

bool is_rounded_variable(const ArrayMetadata& array) {
  const auto& names = array.dimension_names;
  const std::vector<CodecSpec> codecs = working_codecs(array.codecs);
  return can_be_rounded(array.type) && std::any_of(codecs.begin(), codecs.end(), may_lose_digits) &&
         !names.empty() && std::find(names.begin(), names.end(), "") == names.end();
}

}  // namespace

void add_rounding_metadata(const CopyRequest& request, std::vector<CopiedNode>& nodes) {
  const bool names_lossy_codec =
      request.codecs && std::any_of(request.codecs->begin(), request.codecs->end(), may_lose_digits);
  if (!request.precision && !names_lossy_codec) return;
  std::map<std::string, CopiedNode*> by_name;
  for (CopiedNode& node : nodes) by_name[node.name] = &node;
  const auto is_array = [&](const std::string& name) {
    return by_name.contains(name) && by_name.at(name)->array;
  };
  std::set<std::string> forbidden;
  for (const CopiedNode& node : nodes) {
    for (const Reference& reference : references_in(node.record.attributes)) {
      const auto named = resolve_reference(parent_of(node.name), reference.name, is_array);
      if (named && forbids_quantization(reference)) forbidden.insert(*named);
    }
  }

  std::set<std::string> new_containers;
  for (CopiedNode& node : nodes) {
    if (!node.array || node.is_coordinate || !is_rounded_variable(node.array->layout->metadata)) continue;
    const std::string group(parent_of(node.name));
    if (!node.name.empty())
      take_recorded_digits(by_name.at(group)->record, name_of(node.name), node.record.attributes);
    describe_rounding(node.record, [&] {
      if (node.name.empty() || forbidden.contains(node.name) || is_ragged_group(by_name.at(group)->record))
        return std::string();
      const ContainerChoice choice = choose_quantization_container([&](const std::string& name) {
        const auto found = by_name.find(join_key(group, name));
        return found == by_name.end() ? std::nullopt : std::optional(found->second->record.attributes);
      });
      if (choice.is_new) new_containers.insert(join_key(group, choice.name));
      return choice.name;
    });
    node.array->record = node.record;
  }
  for (const std::string& name : new_containers) nodes.push_back(new_container_node(request, name));
}

}  // namespace zarr::core
