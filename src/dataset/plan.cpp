#include "dataset/plan.h"

#include <set>

#include "cf/conventions.h"
#include "chunks/checked_write.h"
#include "dataset/describe.h"
#include "dataset/labels.h"
#include "metadata/missing_value.h"
#include "tree/create.h"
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

// The coordinates that a variable with these dimensions has.
std::vector<std::string> those_within(const std::map<std::string, std::vector<std::string>>& coordinates,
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
    return !std::binary_search(group.coordinates.begin(), group.coordinates.end(), variable.name()) &&
           bounds_name(*variable.attributes()).empty();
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
        known_(known) {}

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
      if (variable->is_index()) scope.indexes.try_emplace(std::string(variable->name()), contents.path);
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

  struct Relations {
    std::map<std::string, std::vector<std::string>> coordinates;  // that are no index, with their dimensions
    std::set<std::string> bounds;
    std::vector<std::shared_ptr<Variable>> data;  // that the schema does not name
  };

  Relations relate(const KnownGroup& existing, const Declared& declared, const Dimensions& dimensions) const {
    const std::vector<std::string>& coordinates = existing.coordinates;
    Relations relations;
    for (const auto& [path, variable] : existing.contents.variables) {
      const std::string name(variable->name());
      relations.bounds.insert(bounds_name(*variable->attributes()));
      if (declared.contains(name) || variable->is_index()) continue;
      if (dimensions.contains(name))
        store_.fail(Kind::exists, path, "a new dimension would have the name of this variable");
      if (std::binary_search(coordinates.begin(), coordinates.end(), name)) {
        relations.coordinates[name] = variable->dimensions();
      } else if (!variable->is_bounds()) {
        relations.data.push_back(variable);
      }
    }
    return relations;
  }

  Scope plan_group(const std::string& path, const DeclaredGroup& declared, Declared& variables, Scope scope) {
    const auto existing = load(path, growing_among(declared.dimensions));
    if (!existing)
      is_vacant(store_, path, {NodeKind::group, plan_.format, Json(), declared.attributes}, Orphans::refuse);
    if (existing) take_in(scope, existing->contents);
    if (declared.encoding.codecs) scope.encoding.codecs = declared.encoding.codecs;
    if (declared.encoding.keep_bits) scope.encoding.keep_bits = declared.encoding.keep_bits;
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
    const Contents* contents = existing ? &existing->contents : nullptr;
    Relations relations = existing ? relate(*existing, variables, group.dimensions) : Relations();
    std::map<std::string, std::vector<std::string>> added;
    for (const auto& [name, variable] : variables) {
      relations.bounds.insert(bounds_name(variable.attributes));
      if (variable.is_coordinate && variable.dimensions != std::vector{name})
        relations.coordinates[name] = added[name] = variable.dimensions;
    }
    std::set<std::string> listed;
    for (const auto& [name, variable] : variables) {
      Surroundings around{
          plan_.format, {}, scope.encoding, relations.bounds.contains(name), {}, store_.traits().is_folder};
      if (!variable.is_coordinate && !around.is_bounds)
        around.coordinates = those_within(relations.coordinates, variable.dimensions);
      Plan::Member& member = plan_member(join_key(path, name), variable, around, scope, contents);
      const std::vector<std::string> its_coordinates = listed_coordinates(*member.variable->attributes());
      listed.insert(its_coordinates.begin(), its_coordinates.end());
      member.is_plain_data = existing && !variable.is_coordinate && !around.is_bounds &&
                             !member.variable->is_index() && !member.variable->needs_cftime() &&
                             bounds_name(variable.attributes).empty() &&
                             includes(existing->coordinates, its_coordinates);
    }
    for (const auto& variable : relations.data) {
      const auto names = those_within(added, variable->dimensions());
      listed.insert(names.begin(), names.end());
      if (!includes(listed_coordinates(*variable->attributes()), names))
        plan_.relisted.emplace_back(variable, names);
    }
    for (const auto& coordinate : added) {
      if (!listed.contains(coordinate.first)) group.coordinates.push_back(coordinate.first);
    }
    plan_.groups.push_back(std::move(group));
    return scope;
  }

  static std::vector<Dimension> find_dimensions(const std::string& path, const DeclaredVariable& variable,
                                                const Scope& scope) {
    const std::string name(name_of(path));
    const bool is_index = variable.dimensions == std::vector{name};
    if (!is_index && scope.dimensions.contains(name))
      throw Error(Kind::invalid_argument, "it has the name of a dimension, so that must be its only one");
    if (const auto index = scope.indexes.find(name);
        index != scope.indexes.end() && index->second != parent_of(path))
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
    const bool is_signed = variable.type->code >= Type::int8 && variable.type->code <= Type::int64;
    std::string extreme(variable.type->size, '\xff');
    if (is_signed && variable.attributes.get("_Unsigned") != "true")
      extreme = std::string(extreme.size() - 1, '\0') + '\x80';
    variable.missing = print_missing_value(extreme, *variable.type);
    return variable;
  }

  static bool declares_missing(const DeclaredVariable& variable) {
    return !variable.missing.is_null() || !variable.attributes.get(missing_attribute).is_null() ||
           !variable.attributes.get(older_missing_attribute).is_null();
  }

  Plan::Member& plan_member(const std::string& path, const DeclaredVariable& declared, Surroundings around,
                            Scope& scope, const Contents* existing) {
    const NodeRecord record = store_.with_error_context(path, [&] {
      around.dimensions = find_dimensions(path, declared, scope);
      return from_caller([&] {
        return builder_record(*hierarchy_, describe_variable(with_packed_missing(declared, around), around),
                              plan_.format);
      });
    });
    Plan::Member member{std::make_shared<Variable>(hierarchy_, path, record, Follow::only_its_own), record,
                        Plan::Action::create, declared.values};
    if (member.variable->is_index()) scope.indexes.emplace(name_of(path), parent_of(path));
    check_values(member);
    // A coordinate's values are stored before its metadata file, so a killed run may have left them.
    const Orphans orphans = declared.values ? Orphans::ignore : Orphans::refuse;
    const bool is_variable = existing != nullptr && existing->variables.contains(path);
    if (!is_variable && is_unlisted(path)) {
      check_storable(store_, path, record);
    } else if (is_variable || !is_vacant(store_, path, record, orphans)) {
      const bool is_array = is_variable || (existing != nullptr && existing->unreadable.contains(path));
      if (if_declared_ == IfDeclared::replace && is_array) {
        member.action = Plan::Action::replace;
      } else if (if_declared_ == IfDeclared::keep && is_variable) {
        keep(member, existing->variables.at(path), declared);
      } else {
        store_.fail(Kind::exists, path,
                    is_variable ? "the variable already exists; ask to replace it"
                                : "something other than a variable is in the way");
      }
    }
    if (member.action != Plan::Action::keep) join_steps(member, around.is_bounds, scope);
    return plan_.members.emplace_back(std::move(member));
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

  void keep(Plan::Member& member, const std::shared_ptr<Variable>& there,
            const DeclaredVariable& declared) const {
    const std::shared_ptr<Variable> planned = std::exchange(member.variable, there);
    Variable& wanted = *planned;
    const auto require = [&](bool is_same, std::string_view what) {
      if (!is_same)
        store_.fail(Kind::exists, wanted.path(), "the variable that is there differs from the schema in its ",
                    what);
    };
    require(there->type() == wanted.type(), concat("type, which is ", there->type().name()));
    require(there->dimensions() == wanted.dimensions(),
            concat("dimensions, which are \"", shown_per_axis(there->dimensions()), '"'));
    const auto attribute_agrees = [&](std::string_view key) {
      return wanted.attributes()->get(key).is_null() ||
             wanted.attributes()->get(key) == there->attributes()->get(key);
    };
    const bool are_times = wanted.holds_times() && there->holds_times();
    require(are_times ? wanted.time_code().means_the_same_as(there->time_code()) : attribute_agrees("units"),
            concat("units or calendar; its units are ", there->attributes()->get("units").brief()));
    const auto scaling = [](Variable& variable) {
      return std::pair(variable.packing().scale, variable.packing().offset);
    };
    require((wanted.attributes()->get("scale_factor").is_null() &&
             wanted.attributes()->get("add_offset").is_null()) ||
                scaling(wanted) == scaling(*there),
            "packing");
    const auto missing = [](Variable& variable) { return variable.packing().missing; };
    require(!declares_missing(declared) || missing(wanted).empty() ||
                (!missing(*there).empty() && missing(wanted)[0] == missing(*there)[0]),
            "missing value");
    member.action = Plan::Action::keep;
    if (!member.values) return;
    const auto likeness =
        there->compare(Query::all(declared.dimensions.size()), *input_of(*there, *member.values));
    require(likeness != Variable::Likeness::different || !declared.is_coordinate, "values");
    if (likeness != Variable::Likeness::unwritten) member.values = nullptr;
  }

  const std::shared_ptr<Hierarchy>& hierarchy_;
  Store& store_;
  const std::string& root_;
  const Schema& schema_;
  const IfDeclared if_declared_;
  KnownGroups* const known_;
  std::map<std::string, std::set<std::string>> listings_;
  Plan plan_;
};

}  // namespace

Plan make_plan(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path, const Schema& schema,
               IfDeclared if_declared, KnownGroups* known) {
  return Planner(hierarchy, path, schema, if_declared, known).make();
}

void Plan::Group::add_to(Json& stored_attributes, IfDeclared if_declared) const {
  for (const auto& [key, value] : attributes.object()) {
    // A run may have changed an attribute since it was declared.
    if (if_declared != IfDeclared::keep || stored_attributes.find(key) == nullptr)
      stored_attributes.set(key, value);
  }
  if (!coordinates.empty() || stored_attributes.get("coordinates").is_list())
    list_coordinates(stored_attributes, coordinates);
  record_dimensions(stored_attributes, dimensions);
}

std::unique_ptr<WriteInput> input_of(Variable& variable, const DeclaredValues& values) {
  if (values.texts || (values.bytes.empty() && variable.type().is_text()))
    return variable.input(values.texts.value_or(std::vector<std::string>()));
  return variable.input(values.type, as_bytes(values.bytes), false);
}

}  // namespace zarr::core
