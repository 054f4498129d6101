#include "tree/node.h"

#include <algorithm>

#include "base/key.h"
#include "metadata/meaning.h"
#include "metadata/v3.h"
#include "tree/outline.h"

namespace zarr::core {

Node::Node(std::shared_ptr<Hierarchy> hierarchy, std::string path, NodeKind kind, Follow follow,
           Advice advice)
    : hierarchy_(std::move(hierarchy)), path_(std::move(path)), kind_(kind), follow_(follow) {
  load(advice);
}

Node::Node(std::shared_ptr<Hierarchy> hierarchy, std::string path, NodeRecord record, Follow follow)
    : hierarchy_(std::move(hierarchy)),
      path_(std::move(path)),
      kind_(record.kind),
      follow_(follow),
      loaded_(std::make_shared<const Loaded>(Loaded{take_stamps(), std::move(record)})) {}

Node::Stamps Node::take_stamps() const {
  const auto stamp = [&](std::string_view name) { return store().stamp(join_key(path_, name)); };
  const Stamp attributes = stamp(v2_attributes_file);  // edit_attributes() expires it in both formats
  if (follow_ == Follow::attributes) return {attributes, attributes, attributes};
  return {stamp(v3_metadata_file), stamp(kind_ == NodeKind::array ? v2_array_file : v2_group_file),
          attributes};
}

std::shared_ptr<const Node::Loaded> Node::load(Advice advice) {
  const Stamps stamps = take_stamps();
  // An array at the root has no consolidated metadata, and looking for it would cost round trips.
  const bool is_alone = path_.empty() && kind_ == NodeKind::array && store().traits().requests_in_flight > 0;
  const Catalog catalog = is_alone ? Catalog(store()) : hierarchy_->catalog();
  // A group's file may hold the consolidated metadata, which is too large to parse at each opening.
  const bool is_own_file = kind_ == NodeKind::group && hierarchy_->consolidated().for_reading() == nullptr;
  auto outlined = is_own_file ? find_outlined(store(), path_, Freshness::certain) : std::nullopt;
  NodeRecord record = outlined ? std::move(*outlined) : catalog.require(path_);
  if (record.kind == NodeKind::array && kind_ != NodeKind::array)
    store().fail(Kind::wrong_kind, path_, "this is an array, not a group");
  if (record.kind != kind_)
    store().fail(Kind::wrong_kind, path_, "this is a group, not an array",
                 advice == Advice::give ? catalog.describe_members(path_) : "");
  if (kind_ == NodeKind::group && record.format == 3)
    store().with_error_context(join_key(path_, v3_metadata_file), [&] { check_v3_group(record.document); });
  auto loaded = std::make_shared<const Loaded>(Loaded{stamps, std::move(record)});
  const std::lock_guard lock(mutex_);
  return loaded_ = loaded;
}

std::shared_ptr<const NodeRecord> Node::record() {
  std::unique_lock lock(mutex_);
  auto loaded = loaded_;
  lock.unlock();
  if (follow_ != Follow::only_its_own && !std::all_of(loaded->stamps.begin(), loaded->stamps.end(),
                                                      [](const Stamp& stamp) { return stamp.holds(); }))
    loaded = load();
  return {loaded, &loaded->record};
}

void Node::reload() {
  store().refresh();
  hierarchy_->consolidated().forget();
  load();
}

void Node::reload_after_commits() {
  hierarchy_->chunks().wait_for_commits();
  reload();
}

void Node::replace_record(NodeRecord record) {
  auto loaded = std::make_shared<const Loaded>(Loaded{take_stamps(), std::move(record)});
  const std::lock_guard lock(mutex_);
  loaded_.swap(loaded);
}

std::array<std::shared_ptr<const NodeRecord>, 2> Node::replace_document(Json document) {
  const std::lock_guard lock(mutex_);
  const auto before = loaded_;
  const NodeRecord& old = before->record;
  loaded_ = std::make_shared<const Loaded>(
      Loaded{before->stamps, {old.kind, old.format, std::move(document), old.attributes}});
  return {{{before, &old}, {loaded_, &loaded_->record}}};
}

std::shared_ptr<const Json> Node::attributes() {
  const auto current = record();
  return {current, &current->attributes};
}

std::string Node::attributes_key() {
  return join_key(path_, record()->format == 2 ? v2_attributes_file : v3_metadata_file);
}

void Node::edit_attributes(FunctionRef<void(Json&)> edit) { edit_attributes_under(nullptr, edit); }

void Node::edit_attributes_under(const Claim* claim, FunctionRef<void(Json&)> edit) {
  store().require_writable(path_);
  hierarchy_->chunks().wait_for_commits();
  const Guard guard = metadata_guard();
  const auto known = record();
  const bool apart = known->format == 2;
  if (known->implicit)
    store().create(join_key(path_, known->metadata_file_name()),
                   as_bytes(print_metadata_file(known->document)), guard);
  bool is_withheld = false;
  bool must_be_withheld = false;
  bool is_urgent = false;
  const auto edit_file = [&](Json& document) {
    if (document.is_null() && !store().contains(join_key(path_, known->metadata_file_name())))
      throw Error(Kind::not_found, "the node no longer exists");
    Json attributes = apart ? document : document.get("attributes");
    if (attributes.is_null()) attributes = Json::Object();
    const Json before = attributes;
    edit(attributes);
    must_be_withheld = !is_withheld && kind_ == NodeKind::array && changes_decoding(before, attributes);
    is_urgent = kind_ == NodeKind::array && changes_description(before, attributes);
    if (must_be_withheld || attributes == before) return false;
    if (apart) {
      document = std::move(attributes);
    } else {
      document.set("attributes", std::move(attributes));
    }
    return true;
  };
  const auto store_them = [&] {
    edit_metadata_file(store(), attributes_key(), guard, edit_file, claim);
    store().expire_stamps(join_key(path_, v2_attributes_file));
  };
  store_them();
  is_withheld = must_be_withheld;
  if (is_withheld) {
    hierarchy_->consolidated().withhold({path_}, Extent::attributes, store_them);
  } else {
    hierarchy_->consolidated().note_change(path_, Extent::attributes);
    if (is_urgent) hierarchy_->consolidated().refresh_if_listed(path_);
  }
  if (follow_ == Follow::only_its_own) load();
}

}  // namespace zarr::core
