// Creating a ragged array.
#include "chunks/checked_write.h"
#include "codec/registry.h"
#include "dataset/ragged.h"
#include "tree/create.h"
#include "tree/tree.h"

namespace zarr::core {
namespace {

// An append rewrites the last chunk, so its size bounds the cost of a row. In a bucket the requests cost
// more.
int64_t usual_chunk_length(const Store& store, Type type) {
  const size_t bytes = store.traits().requests_in_flight > 0 ? 512 << 10 : 64 << 10;
  return static_cast<int64_t>(bytes / DataType(type).size);
}

ArrayBuilder describe_buffer(const Store& store, const ArrayBuilder& like, std::string name, Type type,
                             int64_t length) {
  ArrayBuilder builder;
  builder.type = type;
  builder.shape = {length};
  builder.codecs = like.codecs;
  const auto is_given = [](const std::optional<Shape>& lengths) {
    return lengths && lengths->size() == 1 && (*lengths)[0] > 0;
  };
  if (is_given(like.shards)) builder.shards = like.shards;
  builder.chunks = is_given(like.chunks) ? *like.chunks
                   : builder.shards      ? default_chunks(*builder.shards, 64, true)
                                         : Shape{usual_chunk_length(store, type)};
  builder.fill = ArrayBuilder::Fill();
  // A dimension of its own keeps the store open to xarray.
  std::replace(name.begin(), name.end(), '-', '_');
  builder.dimension_names = {{name}};
  return builder;
}

// Returns whether a group is there that holds nothing but what an interrupted creation leaves.
bool clear_unfinished(Hierarchy& hierarchy, const std::string& path, int format,
                      const std::map<std::string, NodeRecord>& buffers) {
  const Catalog catalog(hierarchy.store());
  const auto group = catalog.find_declared(path);
  if (!group || group->kind != NodeKind::group || group->format != format ||
      !group->attributes.object().empty() || !hierarchy.store().traits().can_list)
    return false;
  const std::vector<std::string> members = catalog.members(path);
  const auto is_new_buffer = [&](const std::string& name) {
    const auto found = catalog.find_declared(join_key(path, name));
    return found && buffers.contains(name) && found->document == buffers.at(name).document;
  };
  if (!std::all_of(members.begin(), members.end(), is_new_buffer)) return false;
  for (const std::string& name : members) delete_node(hierarchy, join_key(path, name));
  return true;
}

}  // namespace

void create_ragged(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path,
                   std::span<const RaggedField> fields, const ArrayBuilder& like) {
  Store& store = hierarchy->store();
  const int format = choose_format(*hierarchy, path, like.format);
  const Json form = store.with_error_context(path, [&] { return print_ragged_form(fields); });
  std::map<std::string, NodeRecord> buffers;
  store.with_error_context(path, [&] {
    from_caller([&] {
      for (const RaggedField& field : parse_ragged_form(form)) {
        buffers.emplace(
            field.data,
            builder_record(*hierarchy, describe_buffer(store, like, field.data, field.type, 0), format));
        ArrayBuilder offsets = describe_buffer(store, like, field.offsets, Type::int64, 1);
        // A lossy filter may suit the values, but never their offsets.
        drop_codecs(offsets.codecs, &works_on_values);
        buffers.emplace(field.offsets, builder_record(*hierarchy, offsets, format));
      }
    });
  });
  Appender::claim(*hierarchy, path);
  if (!clear_unfinished(*hierarchy, path, format, buffers))
    create_group(*hierarchy, path, format, IfExists::fail);
  for (const auto& [name, record] : buffers) {
    if (!create_node(*hierarchy, join_key(path, name), record))
      store.fail(Kind::exists, join_key(path, name), "it already exists");
    if (!name.ends_with("offsets")) continue;
    Array offsets(hierarchy, join_key(path, name), record, Follow::only_its_own);
    const Byte zero[sizeof(int64_t)] = {};
    BufferInput input(std::nullopt, zero);
    write_array(offsets.snapshot(), nullptr, input);
  }
  Node(hierarchy, path, NodeKind::group).edit_attributes([&](Json& attributes) {
    attributes.merge(Json::Object{{"form", form}, {"length", 0}});
  });
  hierarchy->consolidated().publish({{path, {}}}, {});
}

}  // namespace zarr::core
