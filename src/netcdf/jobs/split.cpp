#include "netcdf/jobs/split.h"

#include <set>

#include "cf/quantization.h"
#include "dataset/relations.h"
#include "netcdf/jobs/name_template.h"
#include "netcdf/jobs/years.h"

namespace zarr::core::netcdf {
namespace {

using Nodes = std::vector<CopiedNode>;

// The request for one variable, without the choices that concern only others, which it would refuse.
CopyRequest narrowed(CopyRequest request, const std::string& variable,
                     std::span<const CopiedNode* const> asked) {
  request.variables = {variable};
  CopyRequest bare = request;
  bare.chunks = {};
  bare.region = {};
  bare.precision.reset();
  std::set<std::string> dimensions;
  std::set<size_t> ranks;
  for (const CopiedNode& node : find_copied_nodes(bare, 0)) {
    if (!node.source) continue;
    const ArrayMetadata& array = node.source->layout->metadata;
    dimensions.insert(array.dimension_names.begin(), array.dimension_names.end());
    if (node.name == variable) ranks.insert(array.rank());
  }
  // A region by position also cuts the variables of other ranks.
  for (const CopiedNode* node : asked) {
    const auto& placed = request.region.placed;
    const std::vector<std::string>& names = node->source->layout->metadata.dimension_names;
    for (size_t axis = 0; placed && placed->size() == names.size() && axis < names.size(); ++axis)
      request.region.named.try_emplace(names[axis], (*placed)[axis]);
  }
  dimensions.erase("");
  const auto narrow = [&](auto& choice) {
    std::erase_if(choice.named, [&](const auto& one) { return !dimensions.contains(one.first); });
    if (choice.placed && !ranks.contains(choice.placed->size())) choice.placed.reset();
  };
  narrow(request.chunks);
  narrow(request.region);
  // Only a variable without reals to round refuses this.
  bare.precision = request.precision;
  if (bare.precision && !unless_refused([&] { return find_copied_nodes(bare, 0); }, Kind::invalid_argument))
    request.precision.reset();
  return request;
}

class Splitter {
 public:
  Splitter(const CopyRequest& request, const NameTemplate& names) : request_(request), names_(names) {}

  std::vector<ExportedFile> run() && {
    const Nodes all = find_copied_nodes(request_, 0);
    const std::string& top = request_.source_path;
    const bool is_array = request_.source->catalog().require(top).kind == NodeKind::array;
    if (names_.split().by_variable && !is_array) {
      add_variables(all);
    } else {
      const std::string name(
          name_of(top.empty() && is_array ? in_whole_hierarchy(request_.source, top).path : top));
      add(request_, all, file_words({&name, 1}).at(name));
    }
    Store& store = request_.source->store();
    if (names_.split().by_year && !has_years_)
      store.fail(Kind::not_found, top, "no time coordinate has a date, so there are no years to split by");
    if (files_.empty()) store.fail(Kind::not_found, top, "there is no variable to split by");
    std::set<std::string> paths;
    for (const ExportedFile& file : files_) {
      if (!paths.insert(lower_case(file.path)).second)
        throw Error(Kind::invalid_argument, file.path,
                    ": two files would get this name; part the fields by a \"/\"");
    }
    return std::move(files_);
  }

 private:
  void add_variables(const Nodes& all) {
    const std::string& top = request_.source_path;
    // A variable's file has the same name whichever others are exported.
    std::vector<std::string> known;
    for (const std::string& path : request_.source->catalog_for_listing().descendants(top))
      known.emplace_back(relative_to(path, top));
    std::vector<const CopiedNode*> arrays;
    for (const CopiedNode& node : all) {
      if (!node.source || !is_within(node.source_path, all[0].source_path) || !is_asked_for(node.name))
        continue;
      arrays.push_back(&node);
      known.push_back(node.name);
    }
    std::sort(known.begin(), known.end());
    const auto words = file_words(known);
    // A coordinate gets a file of its own only if no other has it, so that nothing is lost.
    const auto turn = [&](const CopiedNode* node) {
      if (is_quantization_container(node->record.attributes)) return 2;
      return !node->locates ? 0 : is_index_coordinate(*node) ? 1 : 2;
    };
    std::stable_sort(arrays.begin(), arrays.end(),
                     [&](const auto* a, const auto* b) { return turn(a) < turn(b); });
    std::set<std::string> exported;
    for (const CopiedNode* array : arrays) {
      if (turn(array) > 0 && exported.contains(array->name)) continue;
      const CopyRequest request = narrowed(request_, array->name, arrays);
      const Nodes nodes = find_copied_nodes(request, 0);
      for (const CopiedNode& node : nodes) exported.insert(node.name);
      add(request, nodes, words.at(array->name), array);
    }
  }

  bool is_asked_for(const std::string& name) const {
    const std::vector<std::string>& wanted = request_.variables;
    return wanted.empty() ||
           std::any_of(wanted.begin(), wanted.end(), [&](const auto& one) { return is_within(name, one); });
  }

  void add(const CopyRequest& request, const Nodes& nodes, const std::string& word,
           const CopiedNode* variable = nullptr) {
    Years years = names_.split().by_year ? find_years(nodes) : Years();
    // The group's own coordinates come along, and may have a time that the variable lacks.
    if (variable != nullptr && !years.empty() && !years.begin()->second.empty()) {
      const std::vector<std::string>& own = variable->source->layout->metadata.dimension_names;
      if (std::none_of(own.begin(), own.end(),
                       [&](const auto& one) { return years.begin()->second.contains(one); }))
        years.clear();
    }
    if (years.empty()) files_.push_back({names_.path_for(word, std::nullopt), request, bytes_of(nodes)});
    for (const auto& [year, stretches] : years) {
      has_years_ = true;
      CopyRequest part = request;
      for (const auto& [dimension, stretch] : stretches) {
        part.region.named[dimension] = stretch;
        // The year lies within a selection that is one stretch, and takes its place.
        for (auto& [group, cut] : part.cuts) {
          if (cut.contains(dimension) && cut.at(dimension)->is_contiguous()) cut.erase(dimension);
        }
      }
      const Nodes cut = find_copied_nodes(part, 0);
      require_cut(cut, stretches);
      files_.push_back({names_.path_for(word, year), part, bytes_of(cut)});
    }
  }

  // Another choice along the time must not have won over the year's.
  void require_cut(const Nodes& nodes, const std::map<std::string, Stretch>& stretches) const {
    for (const CopiedNode& node : nodes) {
      for (size_t axis = 0; node.array && axis < node.array->offset.size(); ++axis) {
        const ArrayMetadata& array = node.array->layout->metadata;
        const auto found = stretches.find(array.dimension_names[axis]);
        if (found == stretches.end() || array.shape[axis] == found->second.stop - found->second.start)
          continue;
        request_.source->store().fail(Kind::unsupported, node.source->path,
                                      "only one stretch of its time can be split by year");
      }
    }
  }

  static long double bytes_of(const Nodes& nodes) {
    long double bytes = 0;
    for (const CopiedNode& node : nodes) {
      if (node.array)
        bytes += size_of_shape(node.array->layout->metadata.shape) * node.array->layout->metadata.type.size;
    }
    return bytes;
  }

  const CopyRequest& request_;
  const NameTemplate& names_;
  std::vector<ExportedFile> files_;
  bool has_years_ = false;
};

}  // namespace

std::vector<ExportedFile> split_export(const CopyRequest& request, const std::string& path) {
  const NameTemplate names(path, request.split);
  if (!names.split().by_variable && !names.split().by_year) return {{path, request}};
  return Splitter(request, names).run();
}

}  // namespace zarr::core::netcdf
