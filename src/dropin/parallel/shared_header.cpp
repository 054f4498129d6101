#include "dropin/parallel/shared_header.h"

#include "base/first_failure.h"
#include "dropin/storage/opening.h"
#include "store/open.h"

namespace zarr::core::dropin {
namespace {

// Nothing that is written waits in memory. Nor is it cached, since another rank may change it.
Settings settings_of_rank(const Ranks& ranks, bool is_written) {
  Settings settings = Settings::resolve({}, {{"cache_bytes", concat(is_written ? 0 : rank_cache_capacity)}});
  settings.threads = share_of_threads(settings, ranks.sharers());
  settings.remote.assume_exists |= !ranks.is_root();
  return settings;
}

// The other ranks create nothing: a folder that they do not find is on another file system.
FileInStore follow_opening(const std::string& url, bool is_written, const Settings& settings,
                           const Json& description) {
  const Mode mode = !is_written ? Mode::read : local_path(url) ? Mode::update : Mode::create_if_absent;
  return FileInStore::follow(std::make_shared<Hierarchy>(open_store(url, mode, settings), settings),
                             description);
}

FileInStore open_on_all_ranks(Ranks& ranks, const std::string& url, Storage::Access access) {
  const bool is_written = access != Storage::Access::read;
  Settings settings;
  ranks.all("open", [&] {
    const auto path = local_path(url);
    if (ranks.size() > 1 && (url.starts_with("memory://") || (is_written && path && is_zip(*path))))
      throw Error(Kind::unsupported, url, ": ranks cannot share a store in memory, or write a zip");
    settings = settings_of_rank(ranks, is_written);
  });
  FileInStore file;
  const auto lead = [&] {
    Json description;
    file = open_in_store(url, access, settings, &description);
    return description;
  };
  ranks.follow_root("open", lead, [&](const Json& description) {
    file = follow_opening(url, is_written, settings, description);
  });
  return file;
}

// Of what decides where a value goes. For names and attributes, those of rank 0 count.
int64_t digest_of(const netcdf::Header& header) {
  std::string text;
  for (const netcdf::Dimension& dimension : header.dimensions)
    text += concat(dimension.unlimited ? -1 : dimension.length, " ");
  for (const netcdf::Variable& variable : header.variables) {
    text += concat(variable.group, variable.type.name());
    for (const size_t dimension : variable.dimensions) text += concat(",", dimension);
    text += ' ';
  }
  return static_cast<int64_t>(std::hash<std::string>()(text) >> 1);
}

}  // namespace

SharedHeader::SharedHeader(Ranks& ranks, const std::string& url, Storage::Access access)
    : ranks_(ranks),
      is_writable_(access != Storage::Access::read),
      file_(open_on_all_ranks(ranks, url, access)),
      records_(file_, Records::Writers::several) {
  if (!is_writable_) return;
  change_on_root("open", [&] {
    for (const StoredVariable& variable : file_.variables) described_.push_back(variable.array->record());
    definitions_.emplace(file_, records_, Overrides::from_environment().compression);
    store_definitions();
  });
}

const StoredVariable& SharedHeader::stored(size_t variable) const {
  if (variable >= file_.variables.size() || !file_.variables[variable].exists)
    file_.store().fail(Kind::not_found, file_.header.variables[variable].path,
                       "it has no array, since the end of define mode failed");
  return file_.variables[variable];
}

void SharedHeader::note_definitions() {
  digest_.reset();
  if (definitions_) definitions_->note_changes();
}

void SharedHeader::note_write(const StoredVariable& variable, const Slab& slab) {
  const auto axis = variable.record_axis;
  if (!axis || slab.start[*axis] >= records_.shown_length(variable.dimensions[*axis])) return;
  first_revised_ = std::min(first_revised_, slab.start[*axis]);
  // Only rank 0 has the log. It learns at the commit what others alone have changed.
  records_.prepare_revision(variable, {slab.start[*axis], slab.end(*axis) - slab.start[*axis]});
}

// Returns whether any has grown.
bool SharedHeader::lengthen(const StoredVariable& variable, FunctionRef<int64_t(size_t)> end_of_axis) {
  bool has_grown = false;
  for (size_t axis = 0; axis < variable.dimensions.size(); ++axis) {
    const size_t dimension = variable.dimensions[axis];
    if (end_of_axis(axis) <= file_.header.dimensions[dimension].length) continue;
    records_.lengthen(dimension, end_of_axis(axis));
    has_grown = true;
  }
  return has_grown;
}

void SharedHeader::note_independent_growth(const StoredVariable& variable, const Slab& slab) {
  has_grown_alone_ |= lengthen(variable, [&](size_t axis) { return slab.end(axis); });
}

void SharedHeader::grow(const StoredVariable& variable, ShapeView ends) {
  if (!lengthen(variable, [&](size_t axis) { return ends[axis]; })) return;
  ranks_.all("grow", [&] {
    if (ranks_.is_root()) fill_new_elements();
  });
}

// Waits until no rank is writing. Returns whether all have the same definitions.
bool SharedHeader::meet(const char* call) {
  if (!digest_) digest_ = digest_of(file_.header);
  int64_t least[] = {*digest_, -*digest_, first_revised_, has_grown_alone_ ? -1 : 0};
  ranks_.agree(call, least);
  const auto [least_digest, negated_digest, first_revised, negated_growth] = least;
  first_revised_ = first_revised;
  if (negated_growth != 0) take_longest_lengths();
  return least_digest == -negated_digest;
}

void SharedHeader::take_longest_lengths() {
  std::vector<size_t> dimensions;
  Shape negated_lengths;
  for (size_t dimension = 0; dimension < file_.header.dimensions.size(); ++dimension) {
    if (!records_.has_arrays(dimension)) continue;
    dimensions.push_back(dimension);
    negated_lengths.push_back(-file_.header.dimensions[dimension].length);
  }
  ranks_.agree("lengths", negated_lengths);
  has_grown_alone_ = false;
  ranks_.all("lengths", [&] {
    for (size_t i = 0; i < dimensions.size(); ++i) {
      if (-negated_lengths[i] > file_.header.dimensions[dimensions[i]].length)
        records_.lengthen(dimensions[i], -negated_lengths[i]);
    }
    // Filling them now would overwrite what the ranks have written there.
    for (StoredVariable& variable : file_.variables) {
      if (!variable.prefill || !variable.record_axis) continue;
      variable.prefill->take_as_filled(snapshot(variable));
    }
  });
}

void SharedHeader::fail_different_definitions() const {
  file_.store().fail(Kind::invalid_argument, "", "the ranks have defined different dimensions or variables");
}

// The others learn what has changed even if the change has failed half way.
void SharedHeader::change_on_root(const char* call, FunctionRef<void()> change) {
  FirstFailure failure;
  const auto lead = [&] {
    file_.follow_header();
    failure.attempt(change);
    return describe_changes();
  };
  ranks_.follow_root(call, lead, [&](const Json& changes) {
    file_.follow_header();
    follow_changes(changes);
  });
  ranks_.all(call, [&] { failure.rethrow(); });
}

Json SharedHeader::describe_changes() {
  Json::List arrays;
  described_.resize(file_.variables.size());
  for (size_t place = 0; place < described_.size(); ++place) {
    const StoredVariable& variable = file_.variables[place];
    const auto record = variable.exists ? variable.array->record() : nullptr;
    if (std::exchange(described_[place], record) != record)
      arrays.emplace_back(Json::List{place, variable.path, describe_record(*record)});
  }
  return Json::Object{{"arrays", std::move(arrays)}, {"records", records_.lead()}};
}

void SharedHeader::follow_changes(const Json& changes) {
  for (const Json& array : changes.at("arrays").list()) {
    const Json::List& fields = array.list();
    StoredVariable& variable = file_.variables.at(static_cast<size_t>(fields.at(0).integer()));
    const bool is_new = !variable.exists;
    variable.path = fields.at(1).string();
    file_.open_array(variable, described_record(fields.at(2)));
    if (is_new) records_.add(variable);
  }
  records_.follow(changes.at("records"));
}

void SharedHeader::fill_new_elements() {
  for (StoredVariable& variable : file_.variables) {
    if (variable.prefill) variable.prefill->fill_all(snapshot(variable));
  }
  file_.hierarchy->chunks().settle("");
}

// From then on any rank may write any array, without a word to this one.
void SharedHeader::store_definitions() {
  FirstFailure failure;
  failure.attempt([&] { definitions_->store_all(); });
  bool has_records = false;
  for (StoredVariable& variable : file_.variables) {
    variable.is_blank = false;
    has_records |= variable.exists && variable.is_unlimited;
  }
  failure.attempt([&] {
    if (has_records) records_.claim();
    fill_new_elements();
  });
  failure.rethrow();
}

// A definition that the store refuses must not cost the values.
void SharedHeader::commit() {
  for (const StoredVariable& variable : file_.variables) {
    if (variable.exists) records_.prepare_revision(variable, {first_revised_, INT64_MAX - first_revised_});
  }
  FirstFailure failure;
  failure.attempt([&] { store_definitions(); });
  records_.mark_all_whole();
  failure.attempt([&] { records_.commit(); });
  failure.attempt([&] { file_.hierarchy->consolidated().refresh(ConsolidatedMetadata::Scope::commit); });
  failure.attempt([&] { file_.hierarchy->flush(); });
  failure.rethrow();
}

void SharedHeader::commit_and_release() {
  if (!definitions_) return;
  file_.follow_header();
  FirstFailure failure;
  failure.attempt([&] { commit(); });
  failure.attempt([&] { records_.release(); });
  failure.rethrow();
}

void SharedHeader::agree_on_lengths() { meet("lengths"); }

void SharedHeader::end_definitions() {
  if (!meet("enddef")) fail_different_definitions();
  change_on_root("enddef", [&] { store_definitions(); });
}

void SharedHeader::sync() {
  if (!meet("sync")) fail_different_definitions();
  change_on_root("sync", [&] { is_writable_ ? commit() : records_.look_again(); });
  first_revised_ = INT64_MAX;
  file_.hierarchy->chunks().refresh("");
}

void SharedHeader::close() {
  if (ranks_.has_mpi_ended()) {
    commit_and_release();
    if (has_grown_alone_ && !ranks_.is_root())
      file_.store().fail(
          Kind::invalid_argument, "",
          "it was closed after MPI_Finalize, so only the records that rank 0 knows of are kept");
    return;
  }
  const bool are_alike = meet("close");
  ranks_.all("close", [&] { commit_and_release(); });
  if (!are_alike) fail_different_definitions();
}

void SharedHeader::discard() {
  const auto erase = [&] {
    if (ranks_.is_root()) discard_store(file_);
  };
  if (ranks_.has_mpi_ended()) return erase();
  ranks_.agree("abort");
  ranks_.all("abort", erase);
}

}  // namespace zarr::core::dropin
