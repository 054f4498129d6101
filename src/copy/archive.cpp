#include "copy/archive.h"

#include <deque>
#include <set>

#include "base/first_failure.h"
#include "copy/copy.h"
#include "copy/existing.h"
#include "copy/source_versions.h"
#include "copy/target.h"
#include "dataset/append.h"
#include "store/memory.h"
#include "store/url.h"

namespace zarr::core {
namespace {

using Datasets = std::vector<std::unique_ptr<Dataset>>;

// One for each source. They only choose what is read.
std::vector<CopyRequest> requests_for_sources(const CopyRequest& request) {
  std::vector<CopyRequest> requests(1 + request.further_sources.size(), {.source = request.source,
                                                                         .source_path = request.source_path,
                                                                         .region = request.region,
                                                                         .select = request.select,
                                                                         .variables = request.variables});
  requests[0].source_version = request.source_version;
  for (size_t i = 1; i < requests.size(); ++i) requests[i].source = request.further_sources[i - 1];
  return requests;
}

// Those of the group's dimensions that it might grow along, the likeliest first.
std::vector<std::string> growing_candidates(Dataset& dataset, const std::string& chosen,
                                            const std::string& hinted) {
  std::vector<std::string> names{chosen};
  if (chosen.empty()) {
    names = {unless_refused([&] { return dataset.growing(); }, Kind::invalid_argument).value_or(""), hinted};
    for (const std::string& name : dataset.coordinate_names()) {
      if (const auto variable = dataset.variable(name);
          !names[0].empty() && variable->is_index() && variable->holds_times())
        names.push_back(name);
    }
  }
  const std::vector<std::string> known = dataset.dimension_names();
  std::erase_if(names,
                [&](const std::string& name) { return std::count(known.begin(), known.end(), name) == 0; });
  return names;
}

// A dataset for each group that has a time of its own, from the top down. Where the hierarchy does not tell
// which dimension that is, the groups among `hints` may.
Datasets find_growing_datasets(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& top,
                               const std::string& chosen, const std::vector<CopiedNode>& hints) {
  Datasets datasets;
  std::set<std::string> stepped;
  std::vector<std::string> paths = hierarchy->catalog().descendants(top);
  paths.insert(paths.begin(), top);
  std::vector<char> are_groups(paths.size());
  hierarchy->for_each_node(paths.size(), [&](size_t i) {
    const NodeRecord record = hierarchy->catalog().require(paths[i]);
    are_groups[i] = record.kind == NodeKind::group && !is_ragged_group(record) ? 1 : 0;
  });
  for (size_t i = 0; i < paths.size(); ++i) {
    if (are_groups[i] == 0) continue;
    const std::string& path = paths[i];
    const auto hint = std::find_if(hints.begin(), hints.end(), [&](const CopiedNode& node) {
      return node.name == relative_to(path, top);
    });
    auto dataset = std::make_unique<Dataset>(hierarchy, path);
    const std::string hinted =
        hint == hints.end() ? "" : growing_among(recorded_dimensions(hint->record.attributes));
    for (const std::string& dimension : growing_candidates(*dataset, chosen, hinted)) {
      const auto is_taken = [&](const std::string& name) { return stepped.contains(join_key(path, name)); };
      std::vector<std::string> names = dataset->variables_along(dimension);
      if (names.empty() || std::any_of(names.begin(), names.end(), is_taken)) continue;
      dataset->set_growing(dimension);
      for (const std::string& name : dataset->variables_along(dimension))
        stepped.insert(join_key(path, name));
      datasets.push_back(std::move(dataset));
      break;
    }
  }
  if (datasets.empty())
    hierarchy->store().fail(Kind::wrong_kind, top, "cannot append: ",
                            chosen.empty() ? "it is no group with a dimension that grows or holds times"
                                           : "no group in it has the dimension " + quote(chosen));
  return datasets;
}

class ArchiveJob {
 public:
  // Plans all, and changes nothing.
  ArchiveJob(const CopyRequest& request, std::shared_ptr<Hierarchy> target, size_t threads)
      : request_(request),
        target_(std::move(target)),
        requests_(requests_for_sources(request)),
        archive_(VariableSet::load(target_, request.target_path)) {
    if (requests_.size() > 1) require_all_steps();
    for (const CopyRequest& one : requests_) {
      const std::vector<CopiedNode>& nodes = nodes_.emplace_back(find_copied_nodes(one, 0));
      if (nodes[0].array)
        one.source->store().fail(
            Kind::invalid_argument, one.source_path,
            "an array cannot be appended alone; take its group, and name it among the variables");
      versions_.emplace_back(one, nodes, std::vector<bool>(nodes.size()));
      sources_.push_back(variables_among(one, nodes));
    }
    datasets_ = find_growing_datasets(target_, request.target_path, request.append_along, nodes_[0]);
    std::vector<Dataset*> datasets;
    datasets.reserve(datasets_.size());
    for (const auto& dataset : datasets_) datasets.push_back(dataset.get());
    require_suitable_options();
    append_ = std::make_unique<Append>(datasets, archive_, sources_,
                                       AppendRules{.skips_present = request.on_conflict == OnConflict::skip,
                                                   .is_copy = true,
                                                   .limits = {request.max_memory, threads}});
  }

  std::string describe(bool checks_all_values) const {
    append_->rehearse(checks_all_values);
    std::string text;
    for (const std::string& line : append_->describe()) text += escape_controls(line) + '\n';
    return text;
  }

  void run() {
    append_->rehearse(false);
    Meter meter(progress_of(request_), append_->bytes(), append_->bytes() / 1000);
    meter.add(0);
    if (datasets_.size() > 1) record_growing_dimensions();
    try {
      append_->write(meter);
      meter.finish();
      for (const SourceVersions& versions : versions_) versions.require_unchanged();
      publishing_together([&] {
        append_->drop_stale_ranges();
        for (const auto& dataset : datasets_) dataset->commit();
        target_->chunks().wait_for_commits();
      });
    } catch (Error& error) {
      // This follows a failure, which is the one to report.
      FirstFailure ignored;
      ignored.attempt([&] { publishing_together([&] { append_->undo(error.kind() == Kind::exists); }); });
      for (const auto& dataset : datasets_) ignored.attempt([&] { dataset->close(); });
      if (error.kind() == Kind::cancelled) error.append("; nothing was appended");
      throw;
    }
    for (const auto& dataset : datasets_) dataset->close();
    target_->flush();
  }

 private:
  // A label finds its nearest step in each store, and a position means another step in each.
  void require_all_steps() {
    if (request_.select.empty() && request_.region.empty()) return;
    const std::vector<CopiedNode> hints = find_copied_nodes(
        {.source = request_.source, .source_path = request_.source_path, .variables = request_.variables}, 0);
    for (const auto& dataset :
         find_growing_datasets(target_, request_.target_path, request_.append_along, hints)) {
      const std::string growing = dataset->growing();
      bool is_cut = false;
      for (const std::string& name : dataset->variables_along(growing)) {
        const std::string path = join_key(dataset->group().path(), name);
        const VariablePart* const there = archive_.find(relative_to(path, request_.target_path));
        if (there == nullptr) continue;
        const auto cut =
            request_.region.of(there->array.layout->metadata, there->axis_of(growing).value_or(0));
        const auto selects_it = [&](const auto& one) { return one.first == growing || one.first == name; };
        is_cut = is_cut || std::any_of(request_.select.begin(), request_.select.end(), selects_it) ||
                 (cut && (cut->start != 0 || cut->stop != Stretch::to_the_end));
      }
      if (is_cut)
        target_->store().fail(Kind::invalid_argument, request_.target_path, "cannot append: a part of ",
                              quote(growing), " can be taken of only one store at a time");
    }
  }

  void require_suitable_options() {
    const int format = target_->catalog().require(request_.target_path).format;
    const auto refuse = [&](const std::string& path, const auto&... cause) {
      target_->store().fail(Kind::invalid_argument, path, "cannot append: ", cause...);
    };
    if (request_.format != 0 && request_.format != format)
      refuse(request_.target_path, "it has the format ", format, ", which an append cannot change");
    std::set<std::string> dimensions;
    for (const auto& member : archive_.members())
      dimensions.insert(member.second.dimensions.begin(), member.second.dimensions.end());
    for (const auto* lengths : {&request_.chunks, &request_.shards}) {
      for (const auto& length : lengths->named) {
        if (!dimensions.contains(length.first))
          refuse(request_.target_path, "there is no dimension ", quote(length.first));
      }
    }
    std::map<std::string, bool> is_coordinate;  // by path in the archive
    for (const CopiedNode& node : nodes_[0]) is_coordinate[archive_.path_of(node.name)] = node.is_coordinate;
    for (const auto& dataset : datasets_) {
      const std::string growing = dataset->growing();
      for (const std::string& name : dataset->variables_along(growing)) {
        const std::string path = join_key(dataset->group().path(), name);
        const VariablePart* const there = archive_.find(relative_to(path, request_.target_path));
        if (there == nullptr || !is_coordinate.contains(path)) continue;
        if (!has_wanted_layout(request_, *there, is_coordinate.at(path), growing))
          refuse(path, "it has ", layout_text(*there->array.layout),
                 ", which an append cannot change; leave out the options that ask for another layout");
      }
    }
  }

  // A dataset does not step while a group above or below may share its time. The deepest comes first, or the
  // group above would take it for its own.
  void record_growing_dimensions() {
    for (size_t i = datasets_.size(); i-- > 0;) {
      Dataset& dataset = *datasets_[i];
      const std::string growing = dataset.growing();
      if (growing_among(recorded_dimensions(*dataset.group().attributes())) == growing) continue;
      const Dimensions recorded{{growing, dataset.dimension(growing)}};
      dataset.group().edit_attributes([&](Json& attributes) { record_dimensions(attributes, recorded); });
    }
    for (const auto& dataset : datasets_) dataset->refresh();
  }

  void publishing_together(FunctionRef<void()> changes) {
    if (datasets_.size() == 1) return changes();
    target_->consolidated().publish_together(changes);
  }

  const CopyRequest& request_;
  const std::shared_ptr<Hierarchy> target_;
  const std::vector<CopyRequest> requests_;
  std::deque<std::vector<CopiedNode>> nodes_;  // these three are by source
  std::deque<SourceVersions> versions_;
  std::vector<VariableSet> sources_;
  VariableSet archive_;
  Datasets datasets_;
  std::unique_ptr<Append> append_;
};

// The first source without its steps, in memory. It stands in for the archive while the sources are checked.
std::shared_ptr<Hierarchy> make_empty_archive(CopyRequest& creation, const CopyRequest& request) {
  for (const auto& dataset :
       find_growing_datasets(request.source, request.source_path, request.append_along, {})) {
    const std::string growing = dataset->growing();
    std::erase_if(creation.select, [&](const auto& one) { return one.first == growing; });
    creation.region.named[growing] = {0, 0};
    for (auto* lengths : {&creation.chunks.named, &creation.shards.named}) {
      if (const auto found = lengths->find(growing); found != lengths->end() && found->second == -1)
        found->second = std::max<int64_t>(dataset->steps(), 1);
    }
  }
  const Settings settings = Settings::resolve({});
  CopyRequest trial = creation;
  const std::string name =
      request.target ? request.target->store().name() : without_secrets(request.target_url.value_or(""));
  trial.target = std::make_shared<Hierarchy>(open_memory_in_place_of(name), settings);
  run_copy(trial);
  return trial.target;
}

}  // namespace

std::string append_to_archive(const CopyRequest& request, size_t threads, bool is_dry_run) {
  if (request.metadata_only) throw Error(Kind::invalid_argument, "an append cannot copy metadata only");
  if (request.on_conflict != OnConflict::fail && request.on_conflict != OnConflict::skip)
    throw Error(Kind::invalid_argument,
                "an append never changes the steps that are there, so if_exists must be fail or skip");
  std::string text;
  std::shared_ptr<Hierarchy> target = open_existing_target(request);
  if (!target) {
    CopyRequest creation = creating_request(request);
    if (!request.further_sources.empty()) {
      creation.progress = {};
      text = ArchiveJob(request, make_empty_archive(creation, request), threads).describe(is_dry_run);
    }
    if (is_dry_run) return describe_copy(creation) + text;
    run_copy(creation);
    if (request.further_sources.empty()) return "";
    target = open_existing_target(request);
  }
  ArchiveJob job(request, target, threads);
  if (is_dry_run)
    return concat("Appending to ", escape_controls(join_key(target->store().name(), request.target_path)),
                  '\n', job.describe(true));
  job.run();
  return "";
}

}  // namespace zarr::core
