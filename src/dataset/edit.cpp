// Moving and deleting. A move keeps its plan in the root's attributes until all of it is done.
#include "dataset/edit.h"

#include "dataset/consolidate.h"
#include "dataset/edit_plan.h"
#include "dataset/record_entries.h"
#include "dataset/runs.h"
#include "store/deletion.h"
#include "tree/node.h"
#include "tree/reach.h"
#include "tree/tree.h"

namespace zarr::core {
namespace {

std::optional<Json> recorded_move(const Json& attributes) {
  const Json* text = attributes.find(unfinished_move_attribute);
  return text != nullptr ? unless_refused([&] { return Json::parse(text->string()); }) : std::nullopt;
}

void rename_dimensions(Node& node, const std::vector<std::string>& names) {
  const bool is_apart = node.record()->format == 2;
  node.hierarchy().consolidated().withhold({node.path()}, Extent::node, [&] {
    edit_metadata_file(node.store(), node.attributes_key(), node.metadata_guard(), [&](Json& file) {
      NodeRecord record = is_apart ? NodeRecord{NodeKind::array, 2, {}, file} : NodeRecord::of_format_3(file);
      set_dimension_names(record, names);
      if (!is_apart) record.document.set("attributes", record.attributes);
      file = is_apart ? record.attributes : record.document;
      return true;
    });
  });
}

class TreeEdit {
 public:
  TreeEdit(std::shared_ptr<Hierarchy> hierarchy, const std::string& path)
      : hierarchy_(std::move(hierarchy)), store_(hierarchy_->store()) {
    store_.require_writable(path);
    if (path.empty())
      store_.fail(Kind::invalid_argument, "", "the root is the store itself; name an array or a group in it");
    nodes_ = load_related(store_, Catalog(store_), "");
  }

  void move(const std::string& from, const std::string& to) {
    Json record = recorded_move(root_attributes()).value_or(Json());
    const bool resumes = record.get("from") == Json(from) && record.get("to") == Json(to);
    if (!resumes) {
      require_no_unfinished_move();
      if (!nodes_.contains(from) && lacks_only_last_refresh(from, to)) return publish();
      check_move(*hierarchy_, from, to);
      const Json plan = store_.with_error_context(from, [&] {
        if (!nodes_.contains(from)) throw Error(Kind::not_found, "it is no member of the groups above it");
        return plan_move(nodes_, from, to);
      });
      record = Json::Object{{"from", from}, {"to", to}, {"plan", plan}};
    }
    require_rest(record.at("plan"), {from, to});
    if (!resumes) {
      forget_logged_steps(hierarchy_, from);
      keep(record);
    }
    if (record.get("is_moved").is_null()) {
      move_files(from, to, resumes);
      record.set("is_moved", true);
      keep(record);
    }
    carry_out(record.at("plan"));
    hierarchy_->consolidated().note_change(to, Extent::all_below);
    publish();
    keep({});
    hierarchy_->flush();
  }

  // The node goes last, so that a second try still finds what depends on it.
  void erase(const std::string& path) {
    require_no_unfinished_move();
    if (nodes_.contains(path)) {
      require_only_zarr(store_, path);
      const Json plan = store_.with_error_context(path, [&] { return plan_deletion(nodes_, path); });
      require_rest(plan, {path});
      forget_logged_steps(hierarchy_, path);
      carry_out(plan);
      publish();
    }
    delete_node(*hierarchy_, path);
    hierarchy_->flush();
  }

 private:
  Json root_attributes() const {
    return nodes_.contains("") ? nodes_.at("").record.attributes : Json::Object();
  }

  // In format 2 the record leaves the root's attributes before it leaves their consolidated copy.
  bool lacks_only_last_refresh(const std::string& from, const std::string& to) const {
    const Json copy = read_metadata_file(store_, std::string(v2_consolidated_file)).value_or(Json());
    const Json record = recorded_move(copy.get("metadata").get(v2_attributes_file)).value_or(Json());
    return record.get("from") == Json(from) && record.get("to") == Json(to);
  }

  void require_no_unfinished_move() const {
    if (const auto move = unfinished_move(root_attributes())) store_.fail(Kind::exists, "", *move);
  }

  void require_rest(const Json& plan, const std::set<std::string>& tops) const {
    std::set<std::string> touched = tops;
    for (const auto& node : nodes_) {
      if (std::any_of(tops.begin(), tops.end(), [&](const auto& top) { return is_within(node.first, top); }))
        touched.insert(node.first);
    }
    for (const auto& edit : plan.object()) touched.insert(edit.first);
    require_no_run(hierarchy_, touched);
  }

  // A null removes the record. A root without a metadata file is not given one.
  void keep(const Json& record) const {
    if (!nodes_.contains("")) return;
    Node(hierarchy_, "", NodeKind::group).edit_attributes([&](Json& attributes) {
      if (record.is_null()) return attributes.erase(unfinished_move_attribute);
      attributes.set(unfinished_move_attribute, record.compact());
    });
  }

  void move_files(const std::string& from, const std::string& to, bool resumes) const {
    if (resumes && !store_.list(to).empty()) {
      if (store_.list(from).empty()) return;
      if (store_.traits().is_folder && nodes_.contains(from) && nodes_.contains(to))
        store_.fail(Kind::exists, from, "it is there as well as ", quote(to),
                    ", where an interrupted move was taking it; remove one of the two folders");
      // A bucket moves key by key.
      return hierarchy_->consolidated().withhold({from, to}, Extent::all_below, [&] {
        store_.merge_folder(from, to);
        store_.erase_folder(from);
      });
    }
    try {
      move_node(*hierarchy_, from, to);
    } catch (const Error&) {
      if (store_.list(to).empty()) keep({});
      throw;
    }
  }

  void carry_out(const Json& plan) const {
    for (const auto& entry : plan.object()) {
      const std::string path = normal_path(entry.first);
      const Json& edit = entry.second;
      const auto record = Catalog(store_).find(path);
      if (!record) continue;
      Node node(hierarchy_, path, record->kind);
      node.edit_attributes([&](Json& attributes) {
        for (const Json& key : edit.at("erase").list()) attributes.erase(key.string());
        attributes.merge(edit.at("set"));
      });
      if (edit.find("dimensions") == nullptr) continue;
      std::vector<std::string> names;
      for (const Json& name : edit.at("dimensions").list()) names.push_back(name.string());
      rename_dimensions(node, names);
    }
  }

  // An earlier try may have left consolidated metadata behind, and only committed steps may show in it.
  void publish() const {
    hierarchy_->consolidated().refresh();
    const Reach reach(store_);
    for (const auto& [path, node] : load_related(store_, Catalog(store_), "")) {
      if (!node.is_array() && reach.may_have_copy(path, node.record.format))
        consolidate_committed(hierarchy_, path);
    }
  }

  const std::shared_ptr<Hierarchy> hierarchy_;
  Store& store_;
  RelatedNodes nodes_;
};

}  // namespace

void move_described_node(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& from,
                         const std::string& to) {
  const NodeInHierarchy whole = in_whole_hierarchy(hierarchy, "");
  TreeEdit(whole.hierarchy, from).move(join_key(whole.path, from), join_key(whole.path, to));
}

void delete_described_node(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path) {
  const NodeInHierarchy whole = in_whole_hierarchy(hierarchy, "");
  TreeEdit(whole.hierarchy, path).erase(join_key(whole.path, path));
}

std::optional<std::string> unfinished_move(const Json& attributes) {
  const auto move = recorded_move(attributes);
  if (!move) return std::nullopt;
  return concat("the move of ", move->get("from").brief(), " to ", move->get("to").brief(),
                " was interrupted, or still runs; the same move finishes it");
}

}  // namespace zarr::core
