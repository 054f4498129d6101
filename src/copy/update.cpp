// An array that keeps its meaning is changed where it is: chunks first, and its shape last. Any other is made
// anew by an ordinary copy. A coordinate whose labels change is gone from before the first chunk changes
// until after the last, so no value ever lies under a wrong label.
#include "copy/update.h"

#include <set>

#include "base/first_failure.h"
#include "base/size_text.h"
#include "cf/axis_role.h"
#include "cf/quantization.h"
#include "chunks/trim.h"
#include "codec/registry.h"
#include "copy/copy.h"
#include "copy/existing.h"
#include "copy/part.h"
#include "copy/pass.h"
#include "copy/source_versions.h"
#include "copy/target.h"
#include "dataset/block_copy.h"
#include "dataset/compare.h"
#include "dataset/dimensions.h"
#include "tree/appender.h"
#include "tree/attributes.h"
#include "tree/tree.h"

namespace zarr::core {
namespace {

bool are_same_attributes(const Json& one, const Json& other) {
  return one.object().size() == other.object().size() &&
         std::all_of(one.object().begin(), one.object().end(), [&](const auto& attribute) {
           const Json* const value = other.find(attribute.first);
           return value != nullptr && *value == attribute.second;
         });
}

Shape common_shape(Shape one, const Shape& other) {
  for (size_t axis = 0; axis < one.size(); ++axis) one[axis] = std::min(one[axis], other[axis]);
  return one;
}

VariablePart start_of(VariablePart part, const Shape& shape) {
  part.window.count = shape;
  return part;
}

// Whether the stored numbers mean the same in both.
bool means_alike(const Encoding& one, const Encoding& other) {
  return one.stores_alike(other) && conflict_between(one, other).empty();
}

// What becomes of one node of the source.
struct NodeUpdate {
  enum class Way { in_place, added, made_anew };

  const CopiedNode* node;
  std::string path;  // in the target
  std::optional<NodeRecord> old = {};
  Way way = Way::in_place;
  std::optional<Json> attributes = {};  // if they change

  // The rest is for an array.
  const VariablePart* source = nullptr;
  const VariablePart* there = nullptr;
  bool relabels = false;
  std::optional<BlockCopy> copy = {};
  ChunkSet chunks = ChunkSet();  // that `copy` sends

  bool is_ragged() const { return !node->array && is_ragged_group(node->record); }
  bool is_reshaped() const { return there != nullptr && there->window.count != source->window.count; }
};

class UpdateJob {
 public:
  using Way = NodeUpdate::Way;

  // Compares all, and changes nothing.
  UpdateJob(const CopyRequest& request, std::shared_ptr<Hierarchy> target, size_t threads)
      : request_(request),
        target_(std::move(target)),
        store_(target_->store()),
        limits_{request.max_memory, threads},
        nodes_(find_copied_nodes(request, target_->catalog().require(request.target_path).format, target_)),
        versions_(request, nodes_, std::vector<bool>(nodes_.size())),
        sources_(variables_among(request, nodes_)),
        old_(VariableSet::load(target_, request.target_path)),
        meter_(progress_of(request)) {
    if (!store_.traits().can_list)
      store_.fail(Kind::unsupported, request.target_path,
                  "the store cannot list its keys, so nothing in it can be updated");
    for (const CopiedNode& node : nodes_) {
      NodeUpdate& update = updates_.emplace_back(NodeUpdate{&node, join_key(request.target_path, node.name)});
      update.source = sources_.find(node.name);
      if (update.source != nullptr) meter_.expect(update.source->bytes());
    }
    store_.for_each(updates_.size(), [&](size_t i) { look_at(updates_[i]); });
    require_same_labels(request, nodes_, std::vector<bool>(nodes_.size()), target_);
    meter_.add(0);
    compare_arrays();
    for (const NodeUpdate& update : updates_) require_no_lost_steps(update);
  }

  std::string describe() const {
    std::string text;
    for (const NodeUpdate& update : updates_) {
      std::vector<std::string> changes;
      if (update.way != Way::in_place) changes.emplace_back(update.way == Way::added ? "new" : "made anew");
      if (update.way == Way::in_place && update.attributes) changes.emplace_back("attributes");
      if (update.is_reshaped()) changes.push_back(concat("the shape ", update.source->window.count));
      if (!update.chunks.empty())
        changes.push_back(
            count_text(update.chunks.size(), update.there->array.layout->inner_shape() ? "shard" : "chunk"));
      if (!changes.empty())
        text += escape_controls(
                    concat(update.node->name.empty() ? "/" : update.node->name, ": ", join(changes, ", "))) +
                '\n';
    }
    return text.empty() ? "Nothing has changed.\n" : text;
  }

  void run() {
    std::vector<std::string> changing;
    for (const NodeUpdate& update : updates_) {
      if (update.there != nullptr &&
          (update.way != Way::in_place || update.is_reshaped() || !update.chunks.empty()))
        changing.push_back(update.path);
      if (update.way != Way::in_place && update.source != nullptr) meter_.expect(update.source->bytes());
      if (update.copy)
        meter_.expect(bytes_in({update.there->array, update.copy->chunks().window}, update.chunks));
    }
    if (!changing.empty()) withdraw_from_runs(target_, changing);
    Appender::claim(*target_, request_.target_path);
    try {
      withdraw_what_would_mislead();
      store_rows(false);
      shrink();
      send_chunks();
      versions_.require_unchanged();
      store_metadata();
      for (const bool coordinates : {false, true}) copy_arrays(coordinates);
      store_rows(true);
    } catch (Error& error) {
      FirstFailure().attempt([&] { store_.flush(); });
      if (error.kind() == Kind::cancelled) error.append("; the update is unfinished, so run it again");
      throw;
    }
    target_->flush();
    meter_.finish();
  }

 private:
  void look_at(NodeUpdate& update) const {
    const CopiedNode& node = *update.node;
    const bool was_interrupted = node.array && store_.contains(join_key(update.path, copy_journal));
    update.old = Catalog(store_).find_declared(update.path);
    if (update.old && (update.old->kind != node.record.kind || update.old->format != node.record.format))
      store_.fail(Kind::exists, update.path, update.old->kind == NodeKind::array ? "an array" : "a group",
                  " of format ", update.old->format, " is here, which an update cannot change; replace it");
    if (!update.old) {
      update.way = Way::added;
      if (node.array && !was_interrupted && !is_vacant(store_, update.path, node.record, Orphans::refuse))
        store_.fail(Kind::exists, update.path, "a group is here, which does not suit the copy");
      return;
    }
    update.there = node.array ? old_.find(node.name) : nullptr;
    if (node.array && (was_interrupted || update.there == nullptr)) update.way = Way::made_anew;
    Json attributes = node.array ? array_attributes(update) : group_attributes(node, *update.old);
    if (!are_same_attributes(attributes, update.old->attributes)) update.attributes = std::move(attributes);
  }

  // An array that keeps its codecs goes on rounding, so it keeps the attributes that tell of that.
  Json array_attributes(const NodeUpdate& update) const {
    Json attributes = update.node->record.attributes;
    const bool keeps_codecs = !request_.precision && (!request_.codecs || request_.has_default_codecs);
    if (update.there == nullptr || !update.old || !keeps_codecs) return attributes;
    const ArrayMetadata& old = update.there->array.layout->metadata;
    const Json::Object& had = update.old->attributes.object();
    if (old.type != update.node->array->layout->metadata.type ||
        std::none_of(had.begin(), had.end(),
                     [](const auto& one) { return is_quantization_attribute(one.first); }))
      return attributes;
    const Json& container = update.old->attributes.get("quantization");
    describe_rounding(attributes, old, [&] { return container.is_string() ? container.string() : ""; });
    return attributes;
  }

  // The record of its dimensions keeps the target's chunks.
  Json group_attributes(const CopiedNode& group, const NodeRecord& old) const {
    const auto is_named = [&](const std::string& variable) { return is_within(group.name, variable); };
    const bool is_taken = request_.variables.empty() ||
                          std::any_of(request_.variables.begin(), request_.variables.end(), is_named);
    Json attributes = is_taken ? group.record.attributes : old.attributes;
    const Dimensions before = recorded_dimensions(old.attributes);
    if (before.empty()) return attributes;
    Dimensions changed = recorded_dimensions(group.record.attributes);
    std::erase_if(changed, [&](const auto& one) { return before.contains(one.first) || one.second.grows; });
    for (const auto& [name, array] : sources_.members()) {
      for (size_t axis = 0; axis < array.dimensions.size() && parent_of(name) == group.name; ++axis) {
        const auto found = before.find(array.dimensions[axis]);
        if (found != before.end() && !found->second.grows && found->second.length != array.window.count[axis])
          changed.insert(*found).first->second.length = array.window.count[axis];
      }
    }
    attributes.set(dimensions_attribute, old.attributes.get(dimensions_attribute));
    record_dimensions(attributes, changed);
    return attributes;
  }

  // Whether the array that is there can hold the source's stored numbers, once it has the new attributes.
  bool can_stay(const NodeUpdate& update) const {
    const ArrayMetadata& wanted = update.node->array->layout->metadata;
    const ArrayMetadata& old = update.there->array.layout->metadata;
    if (old.type != wanted.type || old.dimension_names != wanted.dimension_names ||
        !update.there->array.layout->has_chain() ||
        !has_wanted_layout(request_, *update.there, update.node->is_coordinate))
      return false;
    const Json& attributes = update.node->record.attributes;
    const ArrayMetadata after = parse_array(update.old->document, attributes);
    return Encoding::of(after, attributes, {}).stores_alike(Encoding::of(wanted, attributes, {}));
  }

  // Stored numbers travel as they are, since the attributes that explain them come along.
  BlockCopy copy_of(const NodeUpdate& update, const Shape& shape, bool compares) const {
    VariablePart to = compares ? *update.there : update.there->reshaped(shape);
    to.encoding = update.source->encoding;
    return {start_of(*update.source, shape), start_of(std::move(to), shape), limits_, compares};
  }

  void compare_arrays() {
    std::vector<NodeUpdate*> compared;
    std::vector<BlockCopy> copies;
    for (NodeUpdate& update : updates_) {
      if (update.there == nullptr) continue;
      if (update.way == Way::in_place && !can_stay(update)) update.way = Way::made_anew;
      if (update.way != Way::in_place) continue;
      compared.push_back(&update);
      copies.push_back(
          copy_of(update, common_shape(update.there->window.count, update.source->window.count), true));
    }
    for_each_copy(store_, copies, [&](size_t i) { compared[i]->chunks = copies[i].find_changed(meter_); });
    for (NodeUpdate& update : updates_) {
      if (update.there != nullptr) choose_way(update);
    }
  }

  void choose_way(NodeUpdate& update) const {
    const VariablePart& there = *update.there;
    const VariablePart& source = *update.source;
    const bool has_same_rank = there.dimensions.size() == source.dimensions.size();
    const Shape kept = has_same_rank ? common_shape(there.window.count, source.window.count) : Shape();
    const bool keeps_meaning = means_alike(there.encoding, source.encoding);
    if (update.node->is_coordinate &&
        (update.way != Way::in_place || !keeps_meaning || !update.chunks.empty())) {
      const auto is_same = [&] {
        return difference_between(start_of(there, kept), start_of(source, kept)).empty();
      };
      update.relabels = !has_same_rank || !unless_refused(is_same, Kind::corrupt).value_or(false);
    }
    if (update.relabels || (!keeps_meaning && !update.chunks.empty())) update.way = Way::made_anew;
    const ChunkSet changed = std::exchange(update.chunks, ChunkSet());
    if (update.way != Way::in_place) return;

    const Shape& shape = source.window.count;
    const Tiling& tiling = update.copy.emplace(copy_of(update, shape, false)).chunks();
    update.chunks = ChunkSet(tiling.counts());
    changed.for_each([&](const Shape& index) { update.chunks.insert(index); });
    const Box old_part{Shape(kept.size()), kept};
    for (const Box& added : subtract_boxes({old_part.start, shape}, {&old_part, 1}))
      update.chunks.insert(tiling.chunks_touching(added));
  }

  // A mirror follows a store that was rewound. Any other source with fewer steps is likely one corrected
  // month, which must not take the place of the whole archive.
  void require_no_lost_steps(const NodeUpdate& update) const {
    const VariablePart* const there = update.there;
    if (there == nullptr || !there->is_index() || !update.source->is_index() ||
        axis_role(name_of(there->path), there->encoding.type(), there->attributes) != AxisRole::time)
      return;
    const int64_t steps = update.source->window.count[0];
    const bool is_whole_store = !request_.source_version && request_.region.empty() &&
                                request_.select.empty() && request_.cuts.empty();
    if (steps >= there->window.count[0] || (is_whole_store && !update.relabels)) return;
    store_.fail(Kind::exists, update.path, "it has ", count_text(there->window.count[0], "step"),
                ", and an update would leave only the source's ", steps,
                "; if the others are to go, copy with --if-exists replace");
  }

  void withdraw_what_would_mislead() {
    std::vector<std::string> other_lengths;
    for (const NodeUpdate& update : updates_) {
      if (update.relabels) {
        delete_node(*target_, update.path);
      } else if (update.way == Way::made_anew && update.is_reshaped()) {
        other_lengths.push_back(update.path);
      }
    }
    if (!other_lengths.empty()) target_->consolidated().clear_place(other_lengths);
  }

  void store_shape(const NodeUpdate& update, const Shape& shape) const {
    const ArraySnapshot& array = update.there->array;
    edit_metadata_file(store_, array.metadata_key(), target_->claims().guard_for(update.path),
                       [&](Json& document) {
                         set_shape(document, array.layout->metadata, shape);
                         return true;
                       });
  }

  // The chunks past the new end go only once no metadata shows them.
  void shrink() {
    std::vector<std::pair<const NodeUpdate*, Shape>> shrinking;
    for (const NodeUpdate& update : updates_) {
      if (!update.copy) continue;
      Shape kept = common_shape(update.there->window.count, update.source->window.count);
      if (kept != update.there->window.count) shrinking.emplace_back(&update, std::move(kept));
    }
    if (shrinking.empty()) return;
    for (const auto& [update, kept] : shrinking) store_shape(*update, kept);
    publish();
    for (const auto& [update, kept] : shrinking)
      clear_outside(update->there->array, {update->there->window.count, kept, kept}, true);
  }

  void send_chunks() {
    std::vector<const NodeUpdate*> senders;
    std::vector<BlockCopy> copies;
    for (const NodeUpdate& update : updates_) {
      if (!update.copy || update.chunks.empty()) continue;
      senders.push_back(&update);
      copies.push_back(*update.copy);
    }
    for_each_copy(store_, copies, [&](size_t i) { copies[i].write(senders[i]->chunks, meter_); });
  }

  void store_attributes(const NodeUpdate& update, const Json& attributes) {
    Node(target_, update.path, update.node->record.kind).edit_attributes([&](Json& old) {
      old = attributes;
    });
  }

  // A ragged array never counts more rows than its arrays hold. So it first loses those that go, and gets its
  // new attributes last.
  void store_rows(bool is_finished) {
    for (const NodeUpdate& update : updates_) {
      if (!update.is_ragged() || (update.old && !update.attributes)) continue;
      if (is_finished) {
        store_attributes(update, update.node->record.attributes);
      } else if (update.old && is_ragged_group(*update.old)) {
        Json attributes = update.old->attributes;
        attributes.set("length", std::min(Appender::stored_rows(attributes),
                                          Appender::stored_rows(update.node->record.attributes)));
        if (attributes != update.old->attributes) store_attributes(update, attributes);
      }
    }
  }

  void store_metadata() {
    for (const NodeUpdate& update : updates_) {
      const NodeRecord& record = update.node->record;
      if (update.way == Way::added && !update.node->array) {
        create_metadata_files(*target_, update.path,
                              update.is_ragged() ? NodeRecord::new_group(record.format) : record);
      } else if (update.way == Way::in_place && update.attributes && !update.is_ragged()) {
        store_attributes(update, *update.attributes);
      }
    }
    store_.for_each(updates_.size(), [&](size_t i) {
      if (updates_[i].copy && updates_[i].is_reshaped())
        store_shape(updates_[i], updates_[i].source->window.count);
    });
    if (!is_published()) publish();
  }

  // The node as the copy makes it, but in the layout that it had where the options do not ask for another.
  CopiedNode with_old_layout(const NodeUpdate& update) const {
    CopiedNode node = *update.node;
    node.name.clear();
    if (update.there == nullptr || update.there->dimensions != update.source->dimensions) return node;
    const Layout& old = *update.there->array.layout;
    const ArrayMetadata& source = update.source->array.layout->metadata;
    CopyRequest options = request_;
    options.format = old.metadata.format;
    options.keep_shards = false;
    options.region = {.placed = std::vector<Stretch>()};
    Shape chunks = old.inner_shape().value_or(old.largest_shape());
    Shape shards = old.largest_shape();
    for (size_t axis = 0; axis < chunks.size(); ++axis) {
      const Box& window = update.source->window;
      options.region.placed->push_back({window.start[axis], window.start[axis] + window.count[axis]});
      chunks[axis] = request_.chunks.of(source, axis).value_or(chunks[axis]);
      if (chunks[axis] > 0) shards[axis] = divide_up(shards[axis], chunks[axis]) * chunks[axis];
      shards[axis] = request_.shards.of(source, axis).value_or(chunks[axis] > 0 ? shards[axis] : -1);
    }
    options.chunks = {.placed = chunks};
    options.shards = request_.shards;
    if (old.inner_shape() && request_.keep_shards) options.shards = {.placed = shards};
    if ((!request_.codecs || request_.has_default_codecs) && old.has_chain()) {
      std::vector<CodecSpec>& codecs = options.codecs.emplace(working_codecs(old.codecs()));
      // Filters, and the size that a shuffle is given, suit only the type that they were chosen for.
      drop_codecs(codecs, [&](const CodecSpec& codec) {
        const bool has_error_bound = request_.precision && request_.precision->is_error_bound();
        return (old.metadata.type != source.type && works_on_values(codec)) ||
               (has_error_bound && can_be_rounded(source.type) && may_lose_digits(codec));
      });
      for (CodecSpec& codec : codecs) {
        if (codec.configuration.is_object()) codec.configuration.erase("typesize");
      }
    }
    const NodeRecord record = node.source_hierarchy->catalog().require(node.source_path);
    node.array =
        copied_array(options, record, node.stored(),
                     {update.node->is_coordinate, true, node.growth.has_value(), node.view != nullptr});
    const Json attributes = array_attributes(update);
    node.array->record.attributes = attributes;
    if (options.format == 3) node.array->record.document.set("attributes", attributes);
    node.record = node.array->record;
    return node;
  }

  void copy_arrays(bool coordinates) {
    for (const NodeUpdate& update : updates_) {
      if (update.way == Way::in_place || update.source == nullptr ||
          update.node->is_coordinate != coordinates)
        continue;
      int64_t told = 0;
      CopyRequest one;
      one.source = update.node->source_hierarchy;
      one.source_path = update.node->source_path;
      one.source_version = request_.source_version;
      one.target = target_;
      one.target_path = update.path;
      one.on_conflict = OnConflict::replace;
      one.resume = true;
      one.max_memory = request_.max_memory;
      one.temporary = request_.temporary;
      one.progress = [&](int64_t done, int64_t) {
        const int64_t now = std::min(done, update.source->bytes());
        meter_.add(now - std::exchange(told, now));
      };
      one.nodes = std::make_shared<const std::vector<CopiedNode>>(1, with_old_layout(update));
      run_copy(one);
    }
  }

  Amend shown_nodes() const {
    std::set<std::string> hidden;
    for (const NodeUpdate& update : updates_) {
      if (update.node->is_hidden()) hidden.insert(update.path);
    }
    return [hidden](const std::string& path, Json&) { return !hidden.contains(path); };
  }

  // Whether the outermost consolidated metadata, which is stored last, is right as it is. It need not be even
  // where nothing changes, since an earlier update may have been killed.
  bool is_published() const {
    const Reach reach = Reach::around(store_);
    const auto shown = read_consolidated(reach.store());
    return std::all_of(updates_.begin(), updates_.end(), [&](const NodeUpdate& update) {
      if (!shown || !update.old || update.attributes || update.is_reshaped()) return false;
      const auto entry = [&](std::string_view name) {
        const auto found = shown->find(join_key(reach.outer_path(update.path), name));
        return found == shown->end() ? Json() : found->second;
      };
      const NodeRecord& old = *update.old;
      const Json document = entry(old.metadata_file_name());
      const Json attributes = old.format == 2 ? entry(v2_attributes_file) : document.get("attributes");
      if (document.is_null()) return update.node->is_hidden();
      return document.get("shape") == old.document.get("shape") &&
             are_same_attributes(attributes.is_object() ? attributes : Json::Object(), old.attributes);
    });
  }

  // Shows the nodes that are changed in place, all at once.
  void publish() {
    ConsolidatedMetadata& consolidated = target_->consolidated();
    if (request_.target_path.empty() && nodes_[0].array) {
      consolidated.note_change("");
      return consolidated.refresh();
    }
    ChangedNodes changed;
    for (const NodeUpdate& update : updates_) {
      if (update.way == Way::in_place || !update.node->array) changed[update.path];
    }
    consolidated.publish(std::move(changed), shown_nodes());
  }

  const CopyRequest& request_;
  const std::shared_ptr<Hierarchy> target_;
  Store& store_;
  const BlockLimits limits_;
  const std::vector<CopiedNode> nodes_;
  const SourceVersions versions_;
  VariableSet sources_;
  VariableSet old_;
  Meter meter_;
  std::vector<NodeUpdate> updates_;  // by node
};

}  // namespace

std::string update_target(const CopyRequest& request, size_t threads, bool is_dry_run) {
  if (request.metadata_only) throw Error(Kind::invalid_argument, "an update cannot copy metadata only");
  const std::shared_ptr<Hierarchy> target = open_existing_target(request);
  if (!target) {
    if (is_dry_run) return describe_copy(creating_request(request));
    run_copy(creating_request(request));
    return "";
  }
  UpdateJob job(request, target, threads);
  if (is_dry_run) return job.describe();
  job.run();
  return "";
}

}  // namespace zarr::core
