#include "inspect/stale_check.h"

#include "inspect/metadata_diff.h"

namespace zarr::core {
namespace {

// The consolidated metadata of one group.
class ConsolidatedCopy {
 public:
  ConsolidatedCopy(Hierarchy& hierarchy, std::string group, int format, Findings& findings)
      : hierarchy_(hierarchy),
        group_(std::move(group)),
        format_(format),
        key_(join_key(group_, format == 3 ? v3_metadata_file : v2_consolidated_file)),
        findings_(findings) {}

  void check(const std::string& root, const Survey& survey) {
    if (!findings_.attempt(group_, key_, [&] { load(); }) || !documents_) return;
    const std::string& top = is_within(group_, root) ? group_ : root;
    std::set<std::string> listed;
    for (const auto& [key, document] : *documents_) {
      const std::string_view name = name_of(key);
      const bool is_node =
          format_ == 3 ? name == v3_metadata_file : name == v2_array_file || name == v2_group_file;
      if (is_node && is_within(parent_of(key), top)) listed.emplace(parent_of(key));
    }
    for (const std::string& path : listed) {
      if (!survey.nodes.contains(path) &&
          (path == top || survey.nodes.contains(std::string(parent_of(path)))))
        note(Severity::error, path, "is listed, but has no document of its own");
    }
    for (auto at = survey.nodes.lower_bound(top); at != survey.nodes.end() && at->first.starts_with(top);
         ++at) {
      const std::string& path = at->first;
      const SurveyedNode& node = at->second;
      if (!is_within(path, top) || !node.is_sound || node.record->format != format_ ||
          (format_ == 3 && path == group_))
        continue;
      if (listed.contains(path)) {
        if (const auto failure = failure_of([&] { compare(path, node); }))
          note(Severity::error, path, concat("has an entry that cannot be read: ", failure->what()));
      } else if (!node.record->implicit) {
        note(Severity::warning, path, "is not listed");
      }
    }
  }

 private:
  void load() {
    const auto holder = read_metadata_file(hierarchy_.store(), key_);
    auto found =
        holder ? in_context("consolidated metadata", [&] { return parse_consolidated(*holder, format_); })
               : std::nullopt;
    if (!found) return;
    documents_ = std::make_shared<MetadataFiles>();
    for (auto& [key, document] : *found) documents_->emplace(join_key(group_, key), std::move(document));
  }

  void compare(const std::string& path, const SurveyedNode& node) {
    const NodeRecord shown = *Catalog(hierarchy_.store(), documents_).find_declared(path, format_ == 2);
    const NodeRecord& own = *node.record;
    if (shown.kind != own.kind)
      return note(Severity::error, path, own.kind == NodeKind::array ? "is an array now" : "is a group now");
    if (shown.document == own.document && shown.attributes == own.attributes) return;
    std::optional<Layout> layouts[2];
    if (own.kind == NodeKind::array) {
      layouts[0].emplace(parse_array(shown.document, shown.attributes),
                         hierarchy_.settings().max_chunk_bytes);
      layouts[1].emplace(parse_array(own.document, own.attributes), hierarchy_.settings().max_chunk_bytes);
    }
    const auto layout = [&](size_t i) { return layouts[i] ? &*layouts[i] : nullptr; };
    for (const MetadataDifference& difference : diff_metadata({shown, layout(0)}, {own, layout(1)})) {
      if (difference.aspect == MetadataDifference::Aspect::attribute) {
        const bool packs = difference.what == "scale_factor" || difference.what == "add_offset";
        note(packs ? Severity::error : Severity::warning, path,
             concat("has another attribute ", quote(difference.what), " now"));
        continue;
      }
      const bool lags = difference.what == "dimensions" ||
                        (difference.what == "shape" && has_grown(*layout(0), *layout(1)));
      note(lags ? Severity::warning : Severity::error, path,
           concat("has the ", difference.what, ' ', *difference.second, " now, not ", *difference.first));
    }
  }

  static bool has_grown(const Layout& before, const Layout& now) {
    const Shape& shown = before.metadata.shape;
    return std::equal(shown.begin(), shown.end(), now.metadata.shape.begin(), now.metadata.shape.end(),
                      std::less_equal<>());
  }

  void note(Severity severity, const std::string& path, const std::string& cause) {
    findings_.add(severity, "stale", path, key_,
                  concat("stale consolidated metadata: ", path.empty() ? "the root" : quote(path), ' ', cause,
                         "; consolidate again"));
  }

  Hierarchy& hierarchy_;
  std::string group_;
  int format_;
  std::string key_;
  Findings& findings_;
  std::shared_ptr<MetadataFiles> documents_;  // by their keys in the store
};

}  // namespace

void check_consolidated(Hierarchy& hierarchy, const std::string& root, const Survey& survey,
                        Findings& findings) {
  std::vector<std::pair<std::string, int>> holders;
  for (const auto& [path, node] : survey.nodes) {
    if (node.record && node.record->kind == NodeKind::group) holders.emplace_back(path, node.record->format);
  }
  for (std::string_view above = root; !above.empty();) {
    above = parent_of(above);
    for (const int format : {3, 2}) holders.emplace_back(above, format);
  }
  hierarchy.store().for_each(holders.size(), [&](size_t i) {
    ConsolidatedCopy(hierarchy, holders[i].first, holders[i].second, findings).check(root, survey);
  });
}

}  // namespace zarr::core
