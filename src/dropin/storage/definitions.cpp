#include "dropin/storage/definitions.h"

#include "base/first_failure.h"
#include "cf/time_code.h"
#include "dataset/edit.h"
#include "dropin/storage/attribute_merge.h"
#include "dropin/storage/new_array.h"
#include "dropin/storage/renames.h"
#include "metadata/missing_value.h"
#include "netcdf/mapping/encodings.h"
#include "netcdf/mapping/to_zarr.h"
#include "tree/create.h"
#include "tree/record_names.h"
#include "tree/tree.h"

namespace zarr::core::dropin {
namespace {

std::vector<std::string> names_of(const netcdf::Header& header, const std::vector<size_t>& dimensions) {
  std::vector<std::string> names;
  names.reserve(dimensions.size());
  for (const size_t dimension : dimensions) names.push_back(header.dimensions[dimension].name);
  return names;
}

// What a blank array has is filled too. With `has_other_fill` its chunks may hold an earlier fill value.
void start_prefill(const FileInStore& file, const netcdf::Variable& variable, StoredVariable& stored,
                   bool has_other_fill = false) {
  const ArraySnapshot array = file.with_present_shape(stored.array->snapshot(), stored);
  const ArrayMetadata& metadata = array.layout->metadata;
  stored.prefill.reset();
  const bool differs = has_other_fill || metadata.absent_element() != stored.fill;
  if (!differs || !variable.is_prefilled || metadata.type != variable.type || metadata.type.is_variable())
    return;
  stored.prefill.emplace(stored.fill, stored.is_blank ? std::nullopt : std::optional(metadata.shape),
                         stored.record_axis.value_or(0));
}

// In format 2 the fill value is the missing value, and so must follow that. Absent chunks must not.
void store_absent_chunks(ArraySnapshot array) {
  ArrayMetadata metadata = array.layout->metadata;
  const std::string absent = metadata.absent_element();
  if (metadata.type.is_variable()) return;
  metadata.fill.reset();  // so that every chunk is stored
  array.layout = std::make_shared<const Layout>(std::move(metadata), array.io->settings().max_chunk_bytes);
  const Grid& grid = array.layout->grid;
  const Shape counts = grid.counts(array.layout->metadata.shape);
  visit_box({Shape(counts.size()), counts}, [&](const Shape& index) {
    if (array.io->stored_bytes(array, index)) return;
    std::string elements;
    for (int64_t i = element_count(grid.chunk_shape(index)); i > 0; --i) elements += absent;
    BufferInput input(std::nullopt, as_bytes(elements));
    write_chunk(array, index, input);
  });
}

}  // namespace

Definitions::Definitions(FileInStore& file, Records& records, Compression overrides)
    : file_(file), records_(records), overrides_(std::move(overrides)) {
  std::vector<Json> default_fills;
  for (size_t group = 0; group < file.groups.size(); ++group) {
    file.groups[group].attributes = netcdf::group_attributes(file.header, group);
    const auto stored = file.hierarchy->consolidated().read_attributes(file.groups[group].path);
    default_fills.push_back(stored ? stored->get(default_fills_record) : Json());
  }
  for (size_t place = 0; place < file.variables.size(); ++place) {
    note_stored(place);
    // What came from elsewhere keeps its own fill value, which is mostly NaN, and masked.
    const netcdf::Variable& variable = file.header.variables[place];
    if (variable.attributes.find(missing_attribute) != nullptr ||
        default_fills[variable.group].find(variable.name()) != nullptr)
      start_prefill(file, variable, file.variables[place]);
  }
}

void Definitions::note_stored(size_t place) {
  StoredVariable& stored = file_.variables[place];
  const auto layout = stored.array->layout();
  const ArrayMetadata& metadata = layout->metadata;
  stored.attributes = array_attributes(file_.header, place, metadata.type, metadata.format);
  stored.dimension_names = names_of(file_.header, stored.dimensions);
  const netcdf::Variable& variable = file_.header.variables[place];
  stored.fill = netcdf::fill_element(variable);
  const auto is_unlimited = [&](size_t dimension) { return file_.header.dimensions[dimension].unlimited; };
  if (metadata.rank() > 0 && metadata.type == variable.type &&
      std::none_of(stored.dimensions.begin() + 1, stored.dimensions.end(), is_unlimited))
    stored.record_shape.emplace(metadata.shape.begin() + 1, metadata.shape.end());
}

void Definitions::prepare_changed(size_t place, const Slab& slab) {
  const StoredVariable& stored = file_.variables[place];
  if (!stored.exists && stored.is_unlimited) {
    create_record_arrays();
  } else if (!stored.exists) {
    create_arrays({place}, slab.count);
  }
  prepare_read(place);
  if (stored.is_unlimited) records_.claim();
}

void Definitions::store_renames() {
  if (may_have_renames_ && has_renamed_nodes(file_)) {
    records_.mark_all_whole();
    records_.commit();
    records_.release();
    move_renamed_nodes(file_);
  }
  may_have_renames_ = false;
}

void Definitions::create_group_of(size_t group) {
  StoredNode& stored = file_.groups[group];
  if (stored.exists) return;
  const netcdf::Node& node = file_.header.groups[group];
  create_group(*file_.hierarchy, node.path, file_.format, IfExists::keep);
  stored = {true, node.path, node.name()};
  // Those above it have been created with it.
  for (size_t above = 0; above < group; ++above) {
    if (is_within(node.path, file_.header.groups[above].path)) create_group_of(above);
  }
}

void Definitions::store_groups() {
  for (size_t group = 0; group < file_.header.groups.size(); ++group) {
    create_group_of(group);
    StoredNode& stored = file_.groups[group];
    Json now = netcdf::group_attributes(file_.header, group);
    if (now.compact() == stored.attributes.compact()) continue;
    Node(file_.hierarchy, stored.path, NodeKind::group).edit_attributes([&](Json& attributes) {
      attributes = merge_attributes(attributes, stored.attributes, now);
    });
    stored.attributes = std::move(now);
  }
}

bool Definitions::must_be_exact(size_t place) {
  if (!overrides_.codecs && !overrides_.precision) return true;
  if (!exact_) {
    std::vector<bool> exact;
    for (const VariableRole& role : netcdf::roles_of(file_.header)) exact.push_back(role.must_be_exact);
    exact_ = std::move(exact);
  }
  const netcdf::Variable& variable = file_.header.variables[place];
  return exact_->at(place) || TimeCode::describes(variable.type, variable.attributes);
}

void Definitions::create_arrays(const std::vector<size_t>& places, const Shape& first_write) {
  if (places.empty()) return;
  store_renames();  // One of them may have taken another's old name.
  std::vector<NodeRecord> records;
  for (const size_t place : places) {
    StoredVariable& stored = file_.variables[place];
    const netcdf::Variable& variable = file_.header.variables[place];
    create_group_of(variable.group);
    stored.path = variable.path;
    stored.name = variable.name();
    NewArray wanted{file_.format, {}, stored.record_axis, overrides_, must_be_exact(place), first_write};
    for (const size_t dimension : stored.dimensions) wanted.shape.push_back(records_.shown_length(dimension));
    records.push_back(file_.store().with_error_context(stored.path, [&] {
      return from_caller([&] { return describe_array(*file_.hierarchy, file_.header, place, wanted); });
    }));
  }
  FirstFailure failure;
  file_.hierarchy->for_each_node(places.size(), [&](size_t i) {
    StoredVariable& stored = file_.variables[places[i]];
    failure.attempt([&] {
      if (!create_node(*file_.hierarchy, stored.path, records[i]))
        file_.store().fail(Kind::exists, stored.path,
                           "an array or group that netCDF does not show is in the way");
      file_.open_array(stored, std::move(records[i]));
    });
  });
  for (const size_t place : places) {
    StoredVariable& stored = file_.variables[place];
    if (!stored.exists) continue;
    stored.is_new = stored.is_blank = true;
    note_stored(place);
    start_prefill(file_, file_.header.variables[place], stored);
    records_.add(stored);
  }
  failure.rethrow();
}

// All at once, since they grow together.
void Definitions::create_record_arrays() {
  std::vector<size_t> places;
  for (size_t place = 0; place < file_.header.variables.size(); ++place) {
    if (!file_.variables[place].exists && file_.variables[place].is_unlimited) places.push_back(place);
  }
  if (places.empty()) return;
  store_renames();
  records_.claim();
  // After a kill, the groups must tell which dimension grows.
  const auto is_recorded = [&](size_t place) {
    const auto& dimensions = file_.variables[place].dimensions;
    return std::all_of(dimensions.begin(), dimensions.end(), [&](size_t dimension) {
      return !file_.header.dimensions[dimension].unlimited || records_.has_arrays(dimension);
    });
  };
  if (!std::all_of(places.begin(), places.end(), is_recorded)) store_groups();
  create_arrays(places, {});
}

void Definitions::follow_fill(size_t place) {
  StoredVariable& stored = file_.variables[place];
  const netcdf::Variable& variable = file_.header.variables[place];
  if (stored.exists && netcdf::fill_element(variable) != stored.fill) update_array(place);
}

void Definitions::update_array(size_t place) {
  StoredVariable& stored = file_.variables[place];
  const netcdf::Variable& variable = file_.header.variables[place];
  Array& array = *stored.array;
  const DataType type = array.layout()->metadata.type;
  const int format = array.layout()->metadata.format;
  const auto names = names_of(file_.header, stored.dimensions);
  const Json now = array_attributes(file_.header, place, type, format);
  const bool has_other_fill = netcdf::fill_element(variable) != stored.fill;
  if (names == stored.dimension_names && !has_other_fill && now.compact() == stored.attributes.compact())
    return;

  if (!stored.run.empty()) stored.run.write_to(records_.snapshot(stored));
  if (has_other_fill && stored.prefill && !stored.is_blank)
    stored.prefill->fill_all(records_.snapshot(stored));
  // What waits would take the change for another writer's.
  file_.hierarchy->chunks().settle(stored.path);
  if (names != stored.dimension_names) {
    rename_dimensions(array, names);
    array.refresh();
    stored.dimension_names = names;
  }
  const auto store_attributes = [&] {
    array.Node::edit_attributes(
        [&](Json& attributes) { attributes = merge_attributes(attributes, stored.attributes, now); });
  };
  if (has_other_fill && (stored.is_blank || format == 2)) {
    if (!stored.is_blank) store_absent_chunks(records_.snapshot(stored));
    array.store_fill(array_fill(variable, type, format), store_attributes);
  } else {
    store_attributes();
  }
  note_stored(place);
  if (has_other_fill) start_prefill(file_, variable, stored, stored.prefill || !stored.is_blank);
}

void Definitions::store_all() {
  if (!has_changes_) return;
  store_renames();
  create_record_arrays();
  std::vector<size_t> missing;
  for (size_t place = 0; place < file_.header.variables.size(); ++place) {
    if (file_.variables[place].exists) {
      update_array(place);
    } else {
      missing.push_back(place);
    }
  }
  create_arrays(missing, {});
  store_groups();
  has_changes_ = false;
}

}  // namespace zarr::core::dropin
