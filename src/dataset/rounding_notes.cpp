#include "dataset/rounding_notes.h"

#include "codec/registry.h"

namespace zarr::core {
namespace {

bool may_be_lossy(const Compression& compression) {
  const auto& codecs = compression.codecs;
  return compression.precision || (codecs && std::any_of(codecs->begin(), codecs->end(), rounds_reals));
}

}  // namespace

void RoundingNotes::describe_new(const std::string& path, const DeclaredVariable& declared,
                                 const Compression& inherited, NodeRecord& record) {
  if (declared.is_coordinate || (!may_be_lossy(declared.encoding) && !may_be_lossy(inherited))) return;
  const std::string group(parent_of(path));
  describe_rounding(record, [&] {
    if (is_forbidden(path)) return std::string();
    named_containers_.insert(group);
    return container_of(group).name;
  });
}

void RoundingNotes::note_kept(const std::string& path, const Json& attributes) {
  const Json& named = attributes.get("quantization");
  const std::string group(parent_of(path));
  if (named.is_string() && named == container_of(group).name) named_containers_.insert(group);
}

std::optional<std::pair<std::string, DeclaredVariable>> RoundingNotes::take_new_container(
    const std::string& group) {
  if (named_containers_.erase(group) == 0 || !container_of(group).is_new) return std::nullopt;
  DeclaredVariable container{quantization_container_type, {}};
  container.encoding.codecs.emplace();
  container.attributes = quantization_container_attributes();
  // Some readers make up the value of an absent chunk.
  container.values = std::make_shared<DeclaredValues>(DeclaredValues{
      quantization_container_type, std::string(implied_size(quantization_container_type), '\0')});
  return std::pair(join_key(group, container_of(group).name), std::move(container));
}

const ContainerChoice& RoundingNotes::container_of(const std::string& group) {
  if (const auto found = containers_.find(group); found != containers_.end()) return found->second;
  return containers_[group] =
             choose_quantization_container([&](const std::string& name) -> std::optional<Json> {
               const std::string path = join_key(group, name);
               if (const DeclaredVariable* declared = find_declared(path)) return declared->attributes;
               if (schema_.groups().contains(std::string(relative_to(path, root_)))) return Json::Object();
               const auto stored = Catalog(store_).find_declared(path);
               return stored ? std::optional(stored->attributes) : std::nullopt;
             });
}

const DeclaredVariable* RoundingNotes::find_declared(const std::string& path) const {
  if (!is_within(path, root_)) return nullptr;
  const auto found = schema_.variables().find(std::string(relative_to(path, root_)));
  return found == schema_.variables().end() ? nullptr : &found->second;
}

bool RoundingNotes::is_forbidden(const std::string& path) {
  if (forbidden_) return forbidden_->contains(path);
  std::set<std::string>& forbidden = forbidden_.emplace();
  const auto is_declared = [&](const std::string& named) { return find_declared(named) != nullptr; };
  for (const auto& [name, variable] : schema_.variables()) {
    const std::string user = join_key(root_, name);
    for (const Reference& reference : references_in(variable.attributes)) {
      const auto named = resolve_reference(parent_of(user), reference.name, is_declared);
      if (named && forbids_quantization(reference)) forbidden.insert(*named);
    }
  }
  return forbidden.contains(path);
}

}  // namespace zarr::core
