#include "dataset/streams/stream_plan.h"

#include <cmath>
#include <set>

#include "base/key.h"
#include "cf/conventions.h"
#include "cf/encoding.h"
#include "cf/time_code.h"
#include "metadata/missing_value.h"

namespace zarr::core {
namespace {

// The usual name may be taken by the corners of the cells.
std::string bounds_dimension(const Schema& schema) {
  for (std::string name = "bnds";; name += '2') {
    const auto has_another = [&](const auto& group) {
      const auto found = group.second.dimensions.find(name);
      return found != group.second.dimensions.end() && found->second.length != 2;
    };
    if (std::none_of(schema.groups().begin(), schema.groups().end(), has_another)) return name;
  }
}

template <class... Parts>
[[noreturn]] void refuse_streams(const Parts&... cause) {
  throw Error(Kind::invalid_argument, cause...);
}

bool declares_packing(const DeclaredVariable& variable) {
  return variable.attributes.find("scale_factor") != nullptr ||
         variable.attributes.find("add_offset") != nullptr;
}

const Json& declared_missing(const DeclaredVariable& variable) {
  if (!variable.missing.is_null()) return variable.missing;
  const Json& newer = variable.attributes.get(missing_attribute);
  return newer.is_null() ? variable.attributes.get(older_missing_attribute) : newer;
}

void forget_missing(DeclaredVariable& variable) {
  variable.missing = variable.fill = Json();
  for (const std::string_view key : {missing_attribute, older_missing_attribute})
    variable.attributes.erase(key);
}

std::optional<double> missing_number(const DeclaredVariable& variable) {
  const Json& missing = declared_missing(variable);
  if (missing.is_null()) return std::nullopt;
  const DataType& type = variable.type.value();
  const std::string element = from_caller([&] { return parse_missing_value(missing, type); });
  return missing.is_number() ? missing.real() : Number::load_one(type.code, as_bytes(element).data()).real();
}

// Samples are unpacked, so the missing value of a packed field may be a valid one among them.
bool can_be_packed(const DeclaredVariable& variable, double value) {
  const auto factor = [&](const char* key, double absent) {
    const Json& given = variable.attributes.get(key);
    return given.is_number() ? given.real() : absent;
  };
  Byte element[sizeof(double)];
  const DataType& type = variable.type.value();
  return declares_packing(variable) && type.is_integer() && factor("scale_factor", 1) != 0 &&
         Number::of_real(std::round((value - factor("add_offset", 0)) / factor("scale_factor", 1)))
             .store(type.code, element);
}

// What `own` leaves open, it takes from its source, as far as that still suits its values.
DeclaredVariable with_defaults_from(DeclaredVariable source, const DeclaredVariable& own, CellMethod method) {
  const bool was_packed = declares_packing(source);
  const bool stays_packed = was_packed && keeps_range(method) && !own.type && !declares_packing(own);
  const DataType type = own.type                                        ? *own.type
                        : stays_packed || source.type.value().is_real() ? source.type.value()
                                                                        : DataType(Type::float64);
  const bool is_stored_alike =
      type == source.type && was_packed == (stays_packed || declares_packing(own)) && !declares_packing(own);
  const auto mark = missing_number(source);
  if (!is_stored_alike || !declared_missing(own).is_null() ||
      (mark && !was_packed && type.is_real() && may_compute(method, *mark)))
    forget_missing(source);
  for (const char* key : {"scale_factor", "add_offset", "_Unsigned"}) {
    if (!is_stored_alike) source.attributes.erase(key);
  }
  for (const char* key : {"valid_min", "valid_max", "valid_range"}) {
    if (!is_stored_alike || !keeps_range(method)) source.attributes.erase(key);
  }
  for (const char* key : {"actual_range", "flag_values", "flag_masks", "flag_meanings"}) {
    if (method != CellMethod::point || !is_stored_alike) source.attributes.erase(key);
  }
  source.type = type;
  if (own.encoding.codecs) source.encoding.codecs = own.encoding.codecs;
  if (own.encoding.precision || !type.is_real()) source.encoding.precision = own.encoding.precision;
  if (!own.missing.is_null()) source.missing = own.missing;
  if (!own.fill.is_null()) source.fill = own.fill;
  // A cell without a valid sample must not stop the run.
  if (const auto fill = netcdf_default_fill(type);
      fill && type.is_integer() && declared_missing(source).is_null() && declared_missing(own).is_null())
    source.missing = print_missing_value(*fill, type);
  return source;
}

class StreamPlanner {
 public:
  explicit StreamPlanner(const Schema& schema) : schema_(schema) {}

  SeparatedSchema separate() && {
    find_clock();
    keep_stored();
    for (const auto& entry : schema_.variables()) {
      if (entry.second.is_field)
        in_context(concat("field ", quote(entry.first)), [&] { add_field(entry.first, entry.second); });
      if (entry.second.statistic) require_stream_of(entry.first);
    }
    for (const auto& [path, group] : schema_.groups()) {
      if (group.every) add_stream(path);
    }
    return {std::move(stored_), std::move(plan_)};
  }

 private:
  bool has_streams() const {
    return std::any_of(schema_.groups().begin(), schema_.groups().end(),
                       [](const auto& group) { return group.second.every.has_value(); });
  }

  bool is_in_stream(std::string_view path) const {
    for (; !path.empty(); path = parent_of(path)) {
      const auto group = schema_.groups().find(std::string(path));
      if (group != schema_.groups().end() && group->second.every) return true;
    }
    return false;
  }

  const Dimension* find_dimension(std::string_view group, const std::string& name) const {
    const Dimensions& dimensions = schema_.groups().at(std::string(group)).dimensions;
    if (const auto found = dimensions.find(name); found != dimensions.end()) return &found->second;
    return group.empty() ? nullptr : find_dimension(parent_of(group), name);
  }

  // The model's time is the top group's coordinate that has units of time and no length.
  void find_clock() {
    for (const auto& [path, variable] : schema_.variables()) {
      const Dimension* const dimension = find_dimension("", path);
      if (!parent_of(path).empty() || !variable.is_coordinate || variable.values ||
          (dimension != nullptr && !dimension->grows) ||
          !(variable.may_be_index || variable.dimensions == std::vector{path}) ||
          !TimeCode::describes(Type::float64, variable.attributes))
        continue;
      if (!plan_.time.empty())
        refuse_streams("both ", quote(plan_.time), " and ", quote(path), " could be the model's time");
      plan_.time = path;
    }
    for (const auto& [path, variable] : schema_.variables()) {
      if (path == plan_.time || variable.is_field || is_in_stream(path) ||
          std::count(variable.dimensions.begin(), variable.dimensions.end(), plan_.time) == 0)
        continue;
      if (!has_streams()) return plan_.time.clear();
      refuse_streams(
          quote(path), " has the dimension ", quote(plan_.time),
          ", but xarray cannot open streams below a time axis; declare it as a field, and store it in "
          "a stream with the period \"step\" and the method \"point\"");
    }
    if (!has_streams()) return;
    if (plan_.time.empty())
      refuse_streams(
          "streams need the model's time: declare a time coordinate with its units in the top group");
    const TimeCode code = in_context(quote(plan_.time), [&] {
      return from_caller(
          [&] { return TimeCode::of(Type::float64, schema_.variables().at(plan_.time).attributes); });
    });
    plan_.units = code.units();
    plan_.calendar = calendar_name(code.calendar());
  }

  void keep_stored() {
    stored_.format = schema_.format;
    for (const auto& [path, group] : schema_.groups()) {
      stored_.add_group(path);
      stored_.encoding(path) = group.encoding;
      stored_.attributes(path) = group.attributes;
      for (const auto& [name, dimension] : group.dimensions) {
        if (!path.empty() || name != plan_.time) stored_.add_dimension(join_key(path, name), dimension);
      }
    }
    for (const auto& [path, variable] : schema_.variables()) {
      if (!variable.is_field && !variable.statistic && path != plan_.time)
        stored_.add_variable(path, variable);
    }
  }

  void add_field(const std::string& path, const DeclaredVariable& declared) {
    const DataType type = declared.type.value_or(DataType());
    if (!type.is_integer() && !type.is_real() && type.code != Type::boolean)
      refuse_streams("its type must be an integer or a real");
    if (declared.values || declared.shards)
      refuse_streams("it is not stored, so it takes no values and no shards");
    StreamPlan::Field field{path, type.code, declared.dimensions, {}, {}};
    for (const std::string& name : declared.dimensions) {
      const Dimension* const dimension = find_dimension(parent_of(path), name);
      if (name == plan_.time || (dimension != nullptr && dimension->grows))
        refuse_streams("leave ", quote(name), " out of its dimensions, since each stream adds its own time");
      if (dimension == nullptr) refuse_streams("the schema has no dimension ", quote(name));
      field.shape.push_back(dimension->length);
    }
    field.missing = missing_number(declared);
    if (field.missing && can_be_packed(declared, *field.missing)) field.missing.reset();
    field.is_packed = declares_packing(declared);
    plan_.fields.push_back(std::move(field));
    described_.emplace(path, Described{declared, path});
  }

  void require_stream_of(const std::string& statistic) const {
    const std::string group(parent_of(statistic));
    if (!schema_.groups().at(group).every)
      refuse_streams("the statistic ", quote(statistic),
                     " lies in no stream; name it like \"day/tas\", and declare that stream");
  }

  const DeclaredVariable& find_source(const std::string& path) const {
    const auto found = schema_.variables().find(path);
    if (found != schema_.variables().end() && (found->second.is_field || found->second.statistic))
      return found->second;
    std::vector<std::string> names;
    for (const auto& [name, variable] : schema_.variables()) {
      if (variable.is_field || variable.statistic) names.push_back(name);
    }
    refuse_streams("its source ", quote(path), " is neither a field nor a statistic",
                   found != schema_.variables().end() ? "; declare it as a field, not as a variable"
                                                      : suggest(path, names));
  }

  void add_stream(const std::string& path) {
    if (planned_.contains(path)) return;
    const bool is_cycle = std::find(waiting_.begin(), waiting_.end(), path) != waiting_.end();
    waiting_.push_back(path);
    if (is_cycle) {
      waiting_.erase(waiting_.begin(), std::find(waiting_.begin(), waiting_.end(), path));
      refuse_streams("the streams form a cycle: ", escape_controls(join(waiting_, " takes from ")));
    }
    std::vector<std::string> members;
    for (const auto& [member, variable] : schema_.variables()) {
      if (!variable.statistic || parent_of(member) != path) continue;
      members.push_back(member);
      const std::string& source = variable.statistic->source;
      if (in_context(concat("statistic ", quote(member)), [&] { return !find_source(source).is_field; }))
        add_stream(std::string(parent_of(source)));
    }
    StreamPlan::Stream stream{path, schema_.groups().at(path).every.value(), {}};
    for (const std::string& member : members)
      in_context(concat("statistic ", quote(member)), [&] { add_statistic(stream, member); });
    in_context(concat("stream ", quote(path)), [&] { describe_stream(stream); });
    plan_.streams.push_back(std::move(stream));
    planned_.insert(path);
    waiting_.pop_back();
  }

  void add_statistic(StreamPlan::Stream& stream, const std::string& path) {
    const DeclaredVariable& own = schema_.variables().at(path);
    const DeclaredStatistic& declared = own.statistic.value();
    if (own.values) refuse_streams("it cannot be given values");
    bool is_over_days = false;
    if (!find_source(declared.source).is_field) {
      const Frequency& shorter = schema_.groups().at(std::string(parent_of(declared.source))).every.value();
      if (declared.method == CellMethod::point)
        refuse_streams("the method \"point\" needs a field as its source");
      if (!shorter.fits_into(stream.every))
        refuse_streams("its periods, of ", quote(stream.every.text()),
                       ", are not made of whole periods of its source, of ", quote(shorter.text()));
      is_over_days = shorter.duration == one_day;
    }
    const Described& source = described_.at(declared.source);
    DeclaredVariable variable = with_defaults_from(source.variable, own, declared.method);
    const DataType& type = variable.type.value();
    if (!type.is_integer() && !type.is_real()) refuse_streams("its type must be an integer or a real");
    add_cell_method(variable.attributes, plan_.time, declared.method, is_over_days);
    variable.attributes.merge(own.attributes);
    for (const std::string& name : variable.dimensions) {
      if (const Dimension* const seen = find_dimension(stream.path, name);
          seen == nullptr || seen->length != find_dimension(parent_of(source.field), name)->length)
        refuse_streams("its stream does not see the dimension ", quote(name), " of ", quote(source.field));
    }
    described_.emplace(path, Described{variable, source.field});
    stream.statistics.push_back({std::string(name_of(path)), declared, source.field});

    variable.is_field = false;
    variable.dimensions.insert(variable.dimensions.begin(), plan_.time);
    if (variable.chunks) variable.chunks->insert(variable.chunks->begin(), 1);
    stored_.add_variable(path, std::move(variable));
  }

  void describe_stream(const StreamPlan::Stream& stream) {
    if (is_in_stream(parent_of(stream.path))) refuse_streams("it lies in another stream");
    if (stream.statistics.empty()) refuse_streams("it has no statistics");
    for (const StreamPlan::Statistic& one : stream.statistics) {
      if ((one.declared.method == CellMethod::point) != stream.holds_points())
        refuse_streams(
            "instantaneous values have their own times, and not the middle of the period; give the "
            "method \"point\" a stream of its own");
    }
    Json attributes = schema_.groups().at("").attributes;
    attributes.erase("coordinates");
    attributes.merge(stored_.attributes(stream.path));
    stored_.attributes(stream.path) = attributes;
    const Dimension* const model_time = find_dimension("", plan_.time);
    declare_period_times(stored_, stream.path, plan_.time, schema_.variables().at(plan_.time).attributes,
                         model_time != nullptr ? *model_time : Dimension(),
                         stream.holds_points() ? "" : time_bounds_name(plan_.time));
    for (const StreamPlan::Statistic& one : stream.statistics)
      repeat_what_locates(stream.path, described_.at(join_key(stream.path, one.name)).variable);
  }

  // xarray shows a group that is opened alone without the coordinates of the groups above it.
  void repeat_what_locates(const std::string& stream, const DeclaredVariable& user) {
    const std::vector<Reference> references = references_in(user.attributes);
    const auto lies_along = [&](const DeclaredVariable& other) {
      return std::all_of(other.dimensions.begin(), other.dimensions.end(), [&](const std::string& name) {
        return std::count(user.dimensions.begin(), user.dimensions.end(), name) > 0;
      });
    };
    // Backwards, so that the nearest group comes first.
    for (auto entry = schema_.variables().rbegin(); entry != schema_.variables().rend(); ++entry) {
      const std::string name(name_of(entry->first));
      DeclaredVariable other = entry->second;
      const std::string_view group = parent_of(entry->first);
      if (other.is_field || other.statistic || !is_within(stream, group) ||
          stored_.variables().contains(join_key(stream, name)))
        continue;
      if (other.may_be_index && find_dimension(group, name) != nullptr) other.dimensions = {name};
      const auto reference = std::find_if(references.begin(), references.end(), [&](const Reference& one) {
        return one.name == name &&
               (one.locates || one.attribute == "formula_terms" || one.attribute == "cell_measures");
      });
      const bool is_named = reference != references.end();
      const bool is_coordinate = other.is_coordinate && !other.dimensions.empty() && lies_along(other);
      // Values that are written later would not reach the copy.
      if (!(is_named || is_coordinate) ||
          !(other.values || (is_named && reference->attribute == "grid_mapping")))
        continue;
      other.repeats_outer = true;
      stored_.add_variable(join_key(stream, name), other);
      repeat_what_locates(stream, other);
    }
  }

  // A field or a statistic as it would be stored without its time.
  struct Described {
    DeclaredVariable variable;
    std::string field;
  };

  const Schema& schema_;
  Schema stored_;
  StreamPlan plan_;
  std::map<std::string, Described> described_;
  std::set<std::string> planned_;
  std::vector<std::string> waiting_;  // each for the next
};

}  // namespace

SeparatedSchema separate_streams(Schema schema) {
  if (!schema.declares_streams()) return {std::move(schema), std::nullopt};
  try {
    return StreamPlanner(schema).separate();
  } catch (Error& error) {
    error.reclassify(error.kind(), Kind::invalid_argument);
    error.add_context("the schema");
    throw;
  }
}

void declare_period_times(Schema& schema, const std::string& group, const std::string& time, Json attributes,
                          Dimension dimension, const std::string& bounds) {
  dimension.grows = true;
  schema.add_dimension(join_key(group, time), dimension);
  for (const char* key : {"bounds", "climatology"}) attributes.erase(key);
  if (attributes.find("standard_name") == nullptr) attributes.set("standard_name", "time");
  if (attributes.find("axis") == nullptr) attributes.set("axis", "T");
  if (!bounds.empty()) {
    attributes.set("bounds", bounds);
    const std::string ends = bounds_dimension(schema);
    if (!schema.groups().at(group).dimensions.contains(ends))
      schema.add_dimension(join_key(group, ends), {2});
    schema.add_variable(join_key(group, bounds), {Type::float64, {time, ends}});
  }
  schema.add_variable(join_key(group, time),
                      {.type = Type::float64, .dimensions = {time}, .attributes = std::move(attributes)});
}

StreamPlan StreamPlan::parse(const Json& json) {
  StreamPlan plan{json.at("time").string(), json.at("units").string(), json.at("calendar").string(), {}, {}};
  for (const auto& [path, field] : json.at("fields").object()) {
    const Json& missing = field.at("missing");
    Field& added =
        plan.fields.emplace_back(Field{path,
                                       static_cast<Type>(field.at("type").integer()),
                                       {},
                                       parse_shape(field.at("shape")),
                                       missing.is_null() ? std::nullopt : std::optional(missing.real()),
                                       field.at("is_packed").boolean()});
    for (const Json& name : field.at("dimensions").list()) added.dimensions.push_back(name.string());
  }
  for (const auto& [path, stream] : json.at("streams").object()) {
    Stream& added =
        plan.streams.emplace_back(Stream{path, Frequency::parse(stream.at("every").string()), {}});
    for (const auto& [name, one] : stream.at("statistics").object()) {
      added.statistics.push_back({name,
                                  {one.at("from").string(), parse_cell_method(one.at("method").string()),
                                   one.at("least_valid").real()},
                                  one.at("field").string()});
    }
  }
  return plan;
}

Json StreamPlan::print() const {
  Json::Object all_fields;
  for (const Field& field : fields) {
    all_fields.emplace_back(field.path,
                            Json::Object{{"type", static_cast<int>(field.type)},
                                         {"dimensions", Json::list_of(field.dimensions)},
                                         {"shape", Json::list_of(field.shape)},
                                         {"missing", field.missing ? Json(*field.missing) : Json()},
                                         {"is_packed", field.is_packed}});
  }
  Json::Object all_streams;
  for (const Stream& stream : streams) {
    Json::Object statistics;
    for (const Statistic& one : stream.statistics) {
      statistics.emplace_back(one.name, Json::Object{{"from", one.declared.source},
                                                     {"method", cell_method_name(one.declared.method)},
                                                     {"least_valid", one.declared.least_valid},
                                                     {"field", one.field}});
    }
    all_streams.emplace_back(stream.path,
                             Json::Object{{"every", stream.every.text()}, {"statistics", statistics}});
  }
  return Json::Object{{"time", time},
                      {"units", units},
                      {"calendar", calendar},
                      {"fields", all_fields},
                      {"streams", all_streams}};
}

}  // namespace zarr::core
