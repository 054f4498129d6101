#include "dataset/plan.h"

#include <set>

#include "cf/conventions.h"
#include "cf/references.h"
#include "chunks/checked_write.h"
#include "dataset/describe.h"
#include "dataset/labels.h"
#include "dataset/overwritten.h"
#include "dataset/resume.h"
#include "dataset/rounding_notes.h"
#include "metadata/missing_value.h"
#include "tree/attributes.h"
#include "tree/create.h"
#include "tree/group_records.h"
#include "tree/outline.h"
#include "tree/tree.h"

namespace zarr::core {
namespace {

// What a group's variables see.
struct Scope {
  struct Visible {
    Dimension dimension;
    std::string group;        // that declares it
    bool is_stepped = false;  // stored variables grow along it
  };
  std::map<std::string, Visible, std::less<>> dimensions;
  std::map<std::string, std::string, std::less<>> indexes;  // the group of each dimension's coordinate
  Variables stored_indexes;                                 // those that are there already, by name
  Compression encoding;
};

using Declared = std::map<std::string, DeclaredVariable>;  // by name, of one group

std::string describe_group(const std::string& path) { return path.empty() ? "the root" : quote(path); }

std::string describe_length(const Dimension& dimension) {
  return dimension.grows ? "grows" : concat("has the length ", dimension.length);
}

bool includes(const std::vector<std::string>& all, const std::vector<std::string>& some) {
  return std::all_of(some.begin(), some.end(), [&](const std::string& name) {
    return std::find(all.begin(), all.end(), name) != all.end();
  });
}

using Coordinates =
    std::map<std::string, std::vector<std::string>>;  // that are no index, with their dimensions

// The coordinates that a variable with these dimensions has.
std::vector<std::string> those_within(const Coordinates& coordinates,
                                      const std::vector<std::string>& dimensions) {
  std::vector<std::string> names;
  for (const auto& [name, needed] : coordinates) {
    if (includes(dimensions, needed)) names.push_back(name);
  }
  return names;
}

KnownGroup without_data(KnownGroup group) {
  std::erase_if(group.contents.variables, [&](const auto& entry) {
    Variable& variable = *entry.second;
    return !group.has_coordinate(variable.name()) && bounds_name(*variable.attributes()).empty();
  });
  std::vector<Stepped>& stepped = group.contents.stepped;
  if (!stepped.empty()) stepped.erase(stepped.begin() + 1, stepped.end());
  return group;
}

class Planner {
 public:
  Planner(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path, const Schema& schema,
          IfDeclared if_declared, KnownGroups* known)
      : hierarchy_(hierarchy),
        store_(hierarchy->store()),
        root_(path),
        schema_(schema),
        if_declared_(if_declared),
        known_(known),
        rounding_(store_, path, schema) {}

  Plan make() && {
    auto existing = find_outlined(store_, root_);
    if (!existing) existing = Catalog(store_).find(root_);
    plan_.format = schema_.format == 0 && existing ? existing->format
                                                   : choose_format(*hierarchy_, root_, schema_.format);
    check_place(store_, root_, plan_.format);
    std::map<std::string, Declared> by_group;
    for (const auto& [path, variable] : schema_.variables())
      by_group[std::string(parent_of(path))][std::string(name_of(path))] = variable;
    std::map<std::string, Scope> scopes;
    for (const auto& [name, group] : schema_.groups()) {
      const Scope outer = name.empty() ? scope_above(root_) : scopes.at(std::string(parent_of(name)));
      scopes[name] = plan_group(name.empty() ? root_ : join_key(root_, name), group, by_group[name], outer);
    }
    return std::move(plan_);
  }

 private:
  std::optional<KnownGroup> load(const std::string& path, std::string_view growing) const {
    if (known_ != nullptr && known_->contains(path)) return known_->at(path);
    if (!Catalog(store_).find(path)) return std::nullopt;
    Node group(hierarchy_, path, NodeKind::group);
    if (group.record()->format != plan_.format && is_within(path, root_))
      store_.fail(Kind::exists, path, "a group of format ", group.record()->format, " is here, but format ",
                  plan_.format, " was asked for");
    KnownGroup found{Contents::load(group, growing), *group.attributes(), {}};
    found.contents.require_agreement(store_);
    found.coordinates = found.contents.coordinate_names(found.attributes);
    if (known_ != nullptr) known_->emplace(path, without_data(found));
    return found;
  }

  static void take_in(Scope& scope, const Contents& contents) {
    for (const auto& [name, dimension] : contents.dimensions)
      scope.dimensions.try_emplace(
          name, Scope::Visible{dimension, contents.path, dimension.grows && !contents.stepped.empty()});
    for (const auto& [path, variable] : contents.variables) {
      if (variable->is_index() &&
          scope.indexes.try_emplace(std::string(variable->name()), contents.path).second)
        scope.stored_indexes.emplace(variable->name(), variable);
    }
  }

  Scope scope_above(const std::string& path) const {
    if (path.empty()) return {};
    const std::string above(parent_of(path));
    Scope scope = scope_above(above);
    if (const auto existing = load(above, "")) take_in(scope, existing->contents);
    return scope;
  }

  // Returns those that are the group's own.
  Dimensions declare_dimensions(const std::string& path, const Dimensions& declared,
                                const KnownGroup* existing, Scope& scope) const {
    const Dimensions recorded =
        existing != nullptr ? recorded_dimensions(existing->attributes) : Dimensions();
    Dimensions own;
    for (const auto& [name, dimension] : declared) {
      if (const std::string other = growing_among(recorded);
          dimension.grows && !other.empty() && other != name)
        store_.fail(Kind::exists, path, quote(name), " cannot grow, since ", quote(other), " does");
      const auto [found, is_new] = scope.dimensions.try_emplace(name, Scope::Visible{dimension, path});
      Dimension& there = found->second.dimension;
      const bool is_inherited = found->second.group != path;
      const bool agrees = dimension.grows ? there.grows
                                          : there.length == dimension.length &&
                                                !(there.grows && (is_inherited || recorded.contains(name)));
      if (!agrees && is_inherited)
        store_.fail(Kind::invalid_argument, path, "the dimension ", quote(name), ' ',
                    describe_length(dimension), " here, but ", describe_length(there), " in ",
                    describe_group(found->second.group),
                    "; xarray needs them alike, so rename one or use sibling groups");
      if (!agrees)
        store_.fail(Kind::exists, path, "the dimension ", quote(name), ' ', describe_length(there),
                    ", but in the schema it ", describe_length(dimension));
      if (dimension.chunk != 0) there.chunk = dimension.chunk;
      if (dimension.shard != 0) there.shard = dimension.shard;
      there.grows = dimension.grows;
      if (!is_inherited) own[name] = there;
    }
    return own;
  }

  // Among the variables of a group, by name.
  struct Relations {
    Coordinates coordinates;              // that go to each variable which has their dimensions
    Coordinates added;                    // those of them that the schema declares
    std::vector<std::string> scalars;     // coordinates that go to the schema's only field
    std::map<std::string, Json> bounded;  // the attributes of the coordinate of each that holds bounds
    std::set<std::string> locators;  // that the schema's variables name as coordinates, bounds and the like
    std::set<std::string> grid_mappings;

    bool is_data(const std::string& name, const DeclaredVariable& variable) const {
      return !variable.is_coordinate && !bounded.contains(name);
    }
  };

  Relations relate(const KnownGroup* existing, const Declared& declared, const Dimensions& dimensions) const {
    Relations relations;
    const Variables none;
    for (const auto& [path, variable] : existing != nullptr ? existing->contents.variables : none) {
      const std::string name(variable->name());
      relations.bounded[bounds_name(*variable->attributes())] = *variable->attributes();
      if (declared.contains(name) || variable->is_index()) continue;
      if (dimensions.contains(name))
        store_.fail(Kind::exists, path, "a new dimension would have the name of this variable");
      if (existing->has_coordinate(name)) relations.coordinates[name] = variable->dimensions();
    }
    for (const auto& [name, variable] : declared) {
      if (const std::string bounds = bounds_name(variable.attributes); !bounds.empty()) {
        if (if_declared_ == IfDeclared::replace) relations.bounded.erase(bounds);
        relations.bounded[bounds].merge(variable.attributes);
      }
      for (const Reference& reference : references_in(variable.attributes)) {
        if (reference.locates) relations.locators.insert(reference.name);
        if (reference.attribute == "grid_mapping") relations.grid_mappings.insert(reference.name);
      }
      if (variable.is_coordinate && variable.dimensions != std::vector{name})
        relations.coordinates[name] = relations.added[name] = variable.dimensions;
    }
    // Dimensions cannot tell whose a scalar is: the height of 2 m is the temperature's, but not the rain's.
    const auto is_field = [&](const auto& entry) {
      return relations.is_data(entry.first, entry.second) && !entry.second.dimensions.empty();
    };
    if (std::count_if(declared.begin(), declared.end(), is_field) == 1)
      relations.scalars = those_within(relations.added, {});
    std::erase_if(relations.scalars,
                  [&](const std::string& name) { return relations.grid_mappings.contains(name); });
    for (Coordinates* coordinates : {&relations.coordinates, &relations.added}) {
      std::erase_if(*coordinates, [&](const auto& entry) {
        return entry.second.empty() || relations.bounded.contains(entry.first);
      });
    }
    return relations;
  }

  // The attribute "coordinates" that a variable will have.
  struct Listing {
    Json text;
    bool is_default;
  };

  // Plans to give a variable that is there these attributes, and to list these coordinates on it too.
  Json update(const std::shared_ptr<Variable>& variable, Json updates,
              const std::vector<std::string>& coordinates) {
    Json attributes = *variable->attributes();
    attributes.merge(updates);
    if (!includes(listed_coordinates(attributes), coordinates)) {
      list_coordinates(attributes, coordinates);
      updates.set("coordinates", attributes.get("coordinates"));
    }
    if (!updates.object().empty()) plan_.updated.emplace_back(variable, std::move(updates));
    return attributes.get("coordinates");
  }

  Scope plan_group(const std::string& path, const DeclaredGroup& declared, Declared& variables, Scope scope) {
    const auto existing = load(path, growing_among(declared.dimensions));
    if (!existing)
      is_vacant(store_, path, {NodeKind::group, plan_.format, Json(), declared.attributes}, Orphans::refuse);
    if (existing) take_in(scope, existing->contents);
    if (declared.encoding.codecs) scope.encoding.codecs = declared.encoding.codecs;
    if (declared.encoding.precision) scope.encoding.precision = declared.encoding.precision;
    Plan::Group group{path,
                      declared.attributes,
                      declare_dimensions(path, declared.dimensions, existing ? &*existing : nullptr, scope),
                      {}};
    for (const auto& [name, visible] : scope.dimensions) {
      if (visible.dimension.grows) plan_.growing[visible.group] = name;
    }

    for (auto& [name, variable] : variables) {
      if (variable.may_be_index && scope.dimensions.contains(name)) variable.dimensions = {name};
    }
    Json overwritten = existing ? existing->attributes.get(overwritten_attribute) : Json();
    if (existing) {
      if (if_declared_ == IfDeclared::keep) spare_overwritten(overwritten, "", group.attributes);
      Json attributes = existing->attributes;
      Plan::Group{path, group.attributes, {}, {}}.add_to(attributes);
      plan_.has_other_attributes = plan_.has_other_attributes || attributes != existing->attributes;
    }
    const KnownGroup nothing{{}, Json::Object(), {}};
    const KnownGroup& found = existing ? *existing : nothing;
    plan_coordinates(group, variables, found,
                     plan_variables(group, variables, existing ? &found : nullptr, overwritten, scope));
    if (overwritten != found.attributes.get(overwritten_attribute))
      group.records.set(overwritten_attribute, overwritten);
    plan_.groups.push_back(std::move(group));
    return scope;
  }

  std::map<std::string, Listing> plan_variables(const Plan::Group& group, const Declared& variables,
                                                const KnownGroup* existing, Json& overwritten, Scope& scope) {
    const Contents* contents = existing != nullptr ? &existing->contents : nullptr;
    const Relations relations = relate(existing, variables, group.dimensions);
    const DefaultCoordinates defaults(
        existing != nullptr ? existing->attributes.get(default_coordinates_attribute) : Json());
    std::map<std::string, Listing> listings;
    const auto relist = [&](const std::shared_ptr<Variable>& there, Json updates, bool is_data,
                            bool is_named) {
      const bool is_default =
          !is_named && defaults.applies_to(there->name(), there->attributes()->get("coordinates"));
      const auto more = is_default && is_data ? those_within(relations.added, there->dimensions())
                                              : std::vector<std::string>();
      listings[std::string(there->name())] = {update(there, std::move(updates), more), is_default};
    };
    for (const auto& [name, variable] : variables) {
      const std::string path = join_key(group.path, name);
      const bool is_data = relations.is_data(name, variable);
      Surroundings around{plan_.format, {}, scope.encoding, {}, {}, store_.traits().is_folder};
      if (relations.bounded.contains(name)) around.bounded = relations.bounded.at(name);
      if (is_data && !variable.dimensions.empty()) {
        around.coordinates = those_within(relations.coordinates, variable.dimensions);
        around.coordinates.insert(around.coordinates.end(), relations.scalars.begin(),
                                  relations.scalars.end());
        std::sort(around.coordinates.begin(), around.coordinates.end());
      }
      Plan::Member& member = plan_.members.emplace_back(plan_member(
          path, variable, around, !is_data || relations.locators.contains(name), scope, contents));
      const auto attributes = member.variable->attributes();
      if (member.action == Plan::Action::keep) {
        const auto there = stored_variable(path, variable, scope, contents);
        Json updates = keep(member, there, variable, around, relations.grid_mappings.contains(name));
        spare_overwritten(overwritten, name, updates);
        plan_.has_other_attributes = plan_.has_other_attributes || !updates.object().empty();
        relist(there, std::move(updates), is_data, variable.names_coordinates());
        continue;
      }
      if (overwritten.find(name) != nullptr) overwritten.erase(name);
      listings[name] = {attributes->get("coordinates"), !variable.names_coordinates()};
      member.is_plain_data = existing != nullptr && is_data && !member.variable->is_index() &&
                             !member.variable->needs_cftime() && bounds_name(variable.attributes).empty() &&
                             includes(existing->coordinates, listed_coordinates(*attributes));
    }
    if (const auto container = rounding_.take_new_container(group.path)) {
      plan_.members.push_back(plan_member(container->first, container->second,
                                          {plan_.format, {}, {}, {}, {}, store_.traits().is_folder}, false,
                                          scope, contents));
    }
    if (existing == nullptr) return listings;
    for (const auto& [path, variable] : contents->variables) {
      const std::string name(variable->name());
      if (!variables.contains(name))
        relist(variable, Json::Object(), !existing->has_coordinate(name) && !relations.bounded.contains(name),
               false);
    }
    return listings;
  }

  // Records whose coordinates were chosen, and lists on the group those that no variable has.
  void plan_coordinates(Plan::Group& group, const Declared& declared, const KnownGroup& existing,
                        const std::map<std::string, Listing>& listings) const {
    const Json& recorded = existing.attributes.get(default_coordinates_attribute);
    DefaultCoordinates defaults(recorded);
    for (const auto& [name, listing] : listings) {
      if (listing.is_default) defaults.note_chosen(name, listing.text);
    }
    std::set<std::string> unlisted;
    for (const auto& [name, variable] : declared) {
      if (variable.is_coordinate && variable.dimensions != std::vector{name}) unlisted.insert(name);
    }
    // The last variable that names one may be replaced. A known group has left its data variables out.
    for (const std::string& name : existing.coordinates) {
      if (known_ == nullptr && !declared.contains(name) &&
          !existing.contents.variables.at(join_key(group.path, name))->is_index())
        unlisted.insert(name);
    }
    for (const auto& [name, listing] : listings) {
      if (!listing.is_default) defaults.note_named(name, listing.text);
      for (const std::string& listed : listed_coordinates(Json::Object{{"coordinates", listing.text}}))
        unlisted.erase(listed);
    }
    group.coordinates.assign(unlisted.begin(), unlisted.end());
    if (defaults.record() != recorded) group.records.set(default_coordinates_attribute, defaults.record());
  }

  // The variable of that name in its group, or the coordinate that the group inherits. Null if there is none.
  static std::shared_ptr<Variable> stored_variable(const std::string& path, const DeclaredVariable& declared,
                                                   const Scope& scope, const Contents* existing) {
    if (existing != nullptr && existing->variables.contains(path)) return existing->variables.at(path);
    if (declared.repeats_outer) return nullptr;
    const auto inherited = scope.stored_indexes.find(name_of(path));
    return inherited != scope.stored_indexes.end() ? inherited->second : nullptr;
  }

  bool keeps(Variable& there, const std::string& path, const DeclaredVariable& declared, bool locates,
             const Scope& scope) const {
    if (there.path() != path) return true;  // it is inherited
    if (if_declared_ == IfDeclared::share) return locates;
    if (if_declared_ != IfDeclared::replace) return if_declared_ == IfDeclared::keep;
    // Times cannot be replaced without labels for their steps.
    const auto has_steps = [&](const std::string& name) {
      const auto found = scope.dimensions.find(name);
      return found != scope.dimensions.end() && found->second.is_stepped &&
             found->second.dimension.length > 0;
    };
    return (there.is_index() || there.is_bounds()) && !declared.values &&
           std::any_of(declared.dimensions.begin(), declared.dimensions.end(), has_steps);
  }

  static std::vector<Dimension> find_dimensions(const std::string& path, const DeclaredVariable& variable,
                                                const Scope& scope) {
    const std::string name(name_of(path));
    const bool is_index = variable.dimensions == std::vector{name};
    if (!is_index && scope.dimensions.contains(name))
      throw Error(Kind::invalid_argument, "it has the name of a dimension, so that must be its only one");
    if (const auto index = scope.indexes.find(name);
        index != scope.indexes.end() && index->second != parent_of(path) && !variable.repeats_outer)
      throw Error(Kind::invalid_argument, "this group already sees the coordinate of ",
                  describe_group(index->second));
    if (!is_index && variable.is_coordinate && name.find(' ') != std::string::npos)
      throw Error(Kind::invalid_argument, "the name of such a coordinate cannot hold a space");
    std::vector<Dimension> dimensions;
    for (const std::string& wanted : variable.dimensions) {
      const auto found = scope.dimensions.find(wanted);
      if (found == scope.dimensions.end()) {
        std::vector<std::string> names;
        for (const auto& known : scope.dimensions) names.push_back(known.first);
        throw Error(Kind::invalid_argument, "there is no dimension ", quote(wanted), suggest(wanted, names));
      }
      const Dimension& dimension = found->second.dimension;
      if (std::count(variable.dimensions.begin(), variable.dimensions.end(), wanted) > 1)
        throw Error(Kind::invalid_argument, "it has the dimension ", quote(wanted), " twice");
      if (dimension.grows && std::any_of(dimensions.begin(), dimensions.end(),
                                         [](const Dimension& other) { return other.grows; }))
        throw Error(Kind::invalid_argument, "it has two dimensions that grow");
      if (dimension.grows && is_index && found->second.group != parent_of(path))
        throw Error(Kind::invalid_argument, "the coordinate of a growing dimension belongs in its group, ",
                    describe_group(found->second.group));
      if (dimension.grows && variable.values && dimension.length == 0)
        throw Error(Kind::invalid_argument, "it cannot have values yet, since ", quote(wanted), " grows");
      dimensions.push_back(dimension);
    }
    return dimensions;
  }

  // Without a missing value, an unwritten step of packed integers would read as add_offset.
  static DeclaredVariable with_packed_missing(DeclaredVariable variable, const Surroundings& around) {
    const auto has = [&](std::string_view key) { return !variable.attributes.get(key).is_null(); };
    const bool grows = std::any_of(around.dimensions.begin(), around.dimensions.end(),
                                   [](const Dimension& dimension) { return dimension.grows; });
    if (!grows || variable.is_coordinate || !variable.type || !variable.type->is_integer() ||
        !(has("scale_factor") || has("add_offset")) || declares_missing(variable) || !variable.fill.is_null())
      return variable;
    std::string extreme(variable.type->size, '\xff');
    if (!with_meant_sign(*variable.type, variable.attributes).name().starts_with('u'))
      extreme = std::string(extreme.size() - 1, '\0') + '\x80';
    variable.missing = print_missing_value(extreme, *variable.type);
    return variable;
  }

  // One that is to be kept has yet to be compared.
  Plan::Member plan_member(const std::string& path, const DeclaredVariable& declared, Surroundings around,
                           bool locates, Scope& scope, const Contents* existing) {
    const auto there = stored_variable(path, declared, scope, existing);
    const bool is_kept = there && keeps(*there, path, declared, locates, scope);
    NodeRecord record = store_.with_error_context(path, [&] {
      around.dimensions = find_dimensions(is_kept ? there->path() : path, declared, scope);
      return from_caller([&] {
        return builder_record(*hierarchy_, describe_variable(with_packed_missing(declared, around), around),
                              plan_.format);
      });
    });
    if (is_kept) {
      rounding_.note_kept(path, *there->attributes());
    } else {
      rounding_.describe_new(path, declared, around.inherited, record);
    }
    Plan::Member member{std::make_shared<Variable>(hierarchy_, path, record, Follow::only_its_own), record,
                        is_kept ? Plan::Action::keep : Plan::Action::create, declared.values};
    if (around.is_bounds()) member.variable->set_bounded([bounded = around.bounded] { return bounded; });
    if (member.variable->is_index()) scope.indexes.emplace(name_of(path), parent_of(path));
    check_values(member);
    if (is_kept) return member;
    // A coordinate's values are stored before its metadata file, so a killed run may have left them.
    const Orphans orphans = declared.values ? Orphans::ignore : Orphans::refuse;
    const bool is_variable = existing != nullptr && existing->variables.contains(path);
    if (!is_variable && is_unlisted(path)) {
      check_storable(store_, path, record);
    } else if (is_variable || !is_vacant(store_, path, record, orphans)) {
      const bool is_array = is_variable || (existing != nullptr && existing->unreadable.contains(path));
      if (if_declared_ != IfDeclared::replace || !is_array)
        store_.fail(Kind::exists, path,
                    is_variable ? "the variable already exists; ask to replace it"
                                : "something other than a variable is in the way");
      member.action = Plan::Action::replace;
    }
    join_steps(member, around.is_bounds(), scope);
    return member;
  }

  // On a slow store, one listing of a group saves several requests for each new variable.
  bool is_unlisted(const std::string& path) {
    if (known_ != nullptr || store_.traits().requests_in_flight == 0 || !store_.traits().can_list)
      return false;
    const auto [names, is_new] = listings_.try_emplace(std::string(parent_of(path)));
    if (is_new) {
      for (const Entry& entry : store_.list(names->first)) names->second.insert(entry.name);
    }
    return !names->second.contains(std::string(name_of(path)));
  }

  void join_steps(const Plan::Member& member, bool is_bounds, const Scope& scope) {
    for (const std::string& name : member.variable->dimensions()) {
      const Scope::Visible& visible = scope.dimensions.at(name);
      if (!visible.is_stepped) continue;
      plan_.joined.insert(visible.group);
      if (visible.dimension.length > 0 && !member.values &&
          (is_bounds || member.variable->is_index() || member.variable->must_be_written()))
        store_.fail(Kind::invalid_argument, member.variable->path(), "it needs values for the ",
                    visible.dimension.length, " steps so far");
    }
  }

  static void check_values(const Plan::Member& member) {
    if (!member.values) return;
    Variable& variable = *member.variable;
    if (const auto& shape = member.values->shape)
      variable.with_error_context([&] {
        MemoryLayout{*shape, {Shape(shape->size()), 0}}.strides_for(variable.shape(), variable.dimensions());
      });
    CheckedWrite(variable.array().snapshot(), nullptr, *input_of(variable, *member.values)).rehearse();
  }

  // Returns the attributes that `there` is to be given.
  Json keep(Plan::Member& member, const std::shared_ptr<Variable>& there, const DeclaredVariable& declared,
            const Surroundings& around, bool is_grid_mapping) {
    const std::shared_ptr<Variable> wanted = std::exchange(member.variable, there);
    // Nothing more will be written to a shared one, so its values count and not their type.
    const auto is_number = [](const DataType& type) { return type.is_integer() || type.is_real(); };
    const bool has_any_type = if_declared_ != IfDeclared::keep && member.values && is_number(there->type()) &&
                              is_number(wanted->type());
    if (there->type() != wanted->type() && !has_any_type)
      fail_unlike_schema(*there, concat("type, which is ", there->type().name()));
    if (there->dimensions() != wanted->dimensions())
      fail_unlike_schema(*there,
                         concat("dimensions, which are \"", shown_per_axis(there->dimensions()), '"'));
    Json updates = attributes_to_update(*there, *wanted, declared, is_grid_mapping);
    if (!member.values) return updates;
    if (there->type() != wanted->type() && !member.values->type) {
      DeclaredValues typed = *member.values;
      typed.type = wanted->type().code;
      member.values = std::make_shared<DeclaredValues>(std::move(typed));
    }
    const auto likeness =
        there->compare(Query::all(declared.dimensions.size()), *input_of(*there, *member.values));
    // A run may have changed its data since it was declared.
    const bool may_differ =
        if_declared_ == IfDeclared::keep && !declared.is_coordinate && !around.is_bounds();
    if (likeness == Variable::Likeness::different && !may_differ) fail_unlike_schema(*there, "values");
    if (likeness != Variable::Likeness::unwritten) member.values = nullptr;
    return updates;
  }

  const std::shared_ptr<Hierarchy>& hierarchy_;
  Store& store_;
  const std::string& root_;
  const Schema& schema_;
  const IfDeclared if_declared_;
  KnownGroups* const known_;
  RoundingNotes rounding_;
  std::map<std::string, std::set<std::string>> listings_;
  Plan plan_;
};

}  // namespace

Plan make_plan(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path, const Schema& schema,
               IfDeclared if_declared, KnownGroups* known) {
  return Planner(hierarchy, path, schema, if_declared, known).make();
}

void Plan::Group::add_to(Json& stored_attributes) const {
  for (const auto& [key, value] : attributes.object()) {
    const bool is_there = stored_attributes.find(key) != nullptr;
    // These two hold what earlier schemas have declared.
    if (is_there && key == "coordinates") {
      list_coordinates(stored_attributes, listed_coordinates(attributes));
    } else if (!is_there || key != dimensions_attribute) {
      stored_attributes.set(key, value);
    }
  }
  if (!coordinates.empty() || stored_attributes.get("coordinates").is_list())
    list_coordinates(stored_attributes, coordinates);
  record_dimensions(stored_attributes, dimensions);
  stored_attributes.merge(records);
}

std::unique_ptr<WriteInput> input_of(Variable& variable, const DeclaredValues& values) {
  if (values.texts || (values.bytes.empty() && variable.type().is_text()))
    return variable.input(values.texts.value_or(std::vector<std::string>()));
  return variable.input(values.type, as_bytes(values.bytes), false);
}

}  // namespace zarr::core
