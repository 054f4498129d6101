#include "netcdf/export.h"

#include <algorithm>
#include <set>

#include "cli/escape.h"
#include "cli/failure.h"
#include "netcdf/backend.h"
#include "netcdf/records.h"

namespace zarrctl::netcdf {
namespace {

// A group of the file, with its dimensions.
class Scope {
 public:
  Scope(int id, Scope* parent, zarr_attrs* attributes, std::string label)
      : id_(id), parent_(parent), label_(std::move(label)) {
    const JsonObject record(attributes, dimensions_record);
    for (const std::string& name : take(get<zarr_names*>(zarr_attrs_keys, record.members()))) {
      const JsonObject one(record.members(), name);
      Axis& axis = axes_[name];
      axis.unlimited =
          zarr_attrs_get_number(one.members(), "length", ZARR_INT64, &axis.recorded_length) != ZARR_OK;
    }
    zarr_names* unlimited = nullptr;
    if (zarr_attrs_get_strings(attributes, unlimited_record, &unlimited) != ZARR_OK) return;
    for (const std::string& name : take(unlimited)) axes_[name].unlimited = true;
  }

  int id() const { return id_; }

  // A dimension above serves if it has the same length, unless this group has a coordinate of its own for it.
  void add_dimension(Placement& placement, const std::string& name, int64_t length, bool has_coordinate) {
    Scope* owner = this;
    while (owner != nullptr && !owner->axes_.contains(name)) owner = owner->parent_;
    if (owner == nullptr || (owner != this && (has_coordinate || !owner->axes_[name].suits(length))))
      owner = this;
    Axis& axis = owner->axes_[name];
    if (!axis.suits(length))
      throw Failure(label_ + ": the dimension " + quote(name) + " has the length " +
                    std::to_string(*axis.length) + " in " + quote(axis.first_user) + " but " +
                    std::to_string(length) + " in " + quote(placement.name));
    if (!axis.length) owner->define(name, length, placement.name);
    placement.dimensions.push_back(axis.id);
    placement.has_unlimited = placement.has_unlimited || axis.unlimited;
  }

  // Once all below this group is defined.
  void define_unused_dimensions() {
    for (const auto& [name, axis] : axes_) {
      if (!axis.length && axis.recorded_length >= 0) define(name, axis.recorded_length, "");
    }
  }

 private:
  struct Axis {
    bool unlimited = false;
    int64_t recorded_length = 0;
    std::optional<int64_t> length;  // once it is defined
    int id = 0;
    std::string first_user;

    bool suits(int64_t wanted) const { return length.value_or(wanted) == wanted; }
  };

  void define(const std::string& name, int64_t length, const std::string& user) {
    Axis& axis = axes_[name];
    axis.length = length;
    axis.first_user = user;
    require(NETCDF(nc_def_dim)(id_, name.c_str(), axis.unlimited ? NC_UNLIMITED : static_cast<size_t>(length),
                               &axis.id),
            label_ + ": the dimension " + quote(name));
  }

  int id_;
  Scope* parent_;
  std::string label_;
  std::map<std::string, Axis> axes_;
};

void define_group(const ExportLayout& layout, const std::string& path, int id, Scope* parent,
                  std::map<std::string, ExportVariable>& variables) {
  const auto label_of = [&](const std::string& node) {
    return node.empty() ? layout.label : layout.label + ": " + node;
  };
  const Group group = open_group(layout.store, path);
  zarr_attrs* attributes = zarr_group_attrs(group.get());
  const GroupRecords records(attributes);
  export_attributes(attributes, records, {id, NC_GLOBAL, "", label_of(path)});
  Scope scope(id, parent, attributes, label_of(path));

  std::set<std::string> arrays;
  Words groups;
  for (const std::string& name : take(get<zarr_names*>(zarr_group_list, group.get())))
    is_array(layout.store, member_path(path, name)) ? void(arrays.insert(name)) : groups.push_back(name);

  // All dimensions come first: libnetcdf mishandles one that is named like an earlier variable.
  std::vector<std::pair<Array, Placement>> members;
  for (const std::string& name : arrays) {
    const std::string member = member_path(path, name);
    Array array = open_array(layout.store, member);
    Placement placement{
        id, name, label_of(member), {}, false, layout.is_sparse(member), layout.deflate_level};
    const Shape shape = per_axis(zarr_array_shape, array.get());
    Words names = take(get<zarr_names*>(zarr_array_dimension_names, array.get()));
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (names[axis].empty()) names[axis] = name + "_dim" + std::to_string(axis);
      scope.add_dimension(placement, names[axis], shape[axis], arrays.contains(names[axis]));
    }
    if (const int64_t count = character_count(array.get()); count > 0)
      scope.add_dimension(placement, "string" + std::to_string(count), count, false);
    members.emplace_back(std::move(array), std::move(placement));
  }
  for (auto& [array, placement] : members)
    variables.try_emplace(member_path(path, placement.name), std::move(array), placement, records);

  for (const std::string& name : groups) {
    int member = 0;
    require(NETCDF(nc_def_grp)(id, name.c_str(), &member), label_of(member_path(path, name)));
    define_group(layout, member_path(path, name), member, &scope, variables);
  }
  scope.define_unused_dimensions();
}

}  // namespace

Export::Export(const File& file, const ExportLayout& layout) : name_(file.name()) {
  define_group(layout, "", file.id(), nullptr, variables_);
  file.check(NETCDF(nc_enddef)(file.id()));
}

Store Export::open(zarr_options* options) {
  const Backend backend(get<zarr_backend*>(zarr_backend_new, name_.c_str(), this, nullptr));
  check(zarr_backend_set_concurrency(backend.get(), 1));
  check(zarr_backend_set_get(backend.get(), [](void* user, const char* key, zarr_call* call) {
    return answer(call, [&]() -> zarr_status {
      Export& self = *static_cast<Export*>(user);
      const std::lock_guard lock(self.documents_mutex_);
      const auto found = self.documents_.find(key);
      if (found == self.documents_.end()) return ZARR_NOT_FOUND;
      return zarr_call_append(call, found->second.data(), found->second.size());
    });
  }));
  check(zarr_backend_set_write(
      backend.get(),
      [](void* user, const char* key, const void* value, size_t bytes, zarr_call* call) {
        return answer(call, [&] {
          static_cast<Export*>(user)->put(key, value, bytes);
          return ZARR_OK;
        });
      },
      [](void* user, const char* key, zarr_call* call) {
        return answer(call, [&] {
          Export& self = *static_cast<Export*>(user);
          const std::lock_guard lock(self.documents_mutex_);
          self.documents_.erase(key);
          return ZARR_OK;
        });
      }));
  check(zarr_backend_set_list(backend.get(), [](void* user, const char* prefix, zarr_call* call) {
    return answer(call, [&] {
      Export& self = *static_cast<Export*>(user);
      const std::lock_guard lock(self.documents_mutex_);
      for (const auto& [key, value] : self.documents_) {
        if (key.starts_with(prefix))
          check(zarr_call_add_key(call, key.c_str(), static_cast<int64_t>(value.size())));
      }
      return ZARR_OK;
    });
  }));
  check(zarr_options_set(options, "sole_writer", "true"));
  return Store(get<zarr_store*>(zarr_store_open_backend, backend.get(), "a", options));
}

size_t Export::largest_chunk_bytes() const {
  size_t largest = 0;
  for (const auto& [path, variable] : variables_) largest = std::max(largest, variable.chunk_bytes());
  return largest;
}

void Export::finish(ProgressBar& bar) {
  int64_t total = 0;
  int64_t done = 0;
  for (const auto& [path, variable] : variables_)
    total += std::min(variable.missing_bytes(), INT64_MAX - total);
  for (auto& [path, variable] : variables_) {
    while (variable.write_missing()) {
      done += static_cast<int64_t>(variable.chunk_bytes());
      if (report_progress(&bar, done, total, nullptr) != ZARR_OK) throw Failure(name_ + ": interrupted");
    }
  }
}

void Export::put(const std::string& key, const void* value, size_t bytes) {
  for (size_t slash = key.find('/'); slash != std::string::npos; slash = key.find('/', slash + 1)) {
    const auto found = variables_.find(key.substr(0, slash));
    if (found != variables_.end() && found->second.put(key.substr(slash + 1), value, bytes)) return;
  }
  const std::lock_guard lock(documents_mutex_);
  documents_[key].assign(static_cast<const char*>(value), bytes);
}

}  // namespace zarrctl::netcdf
