#include "dropin/storage/storage.h"

#include "base/first_failure.h"
#include "base/memory/strided_copy.h"
#include "dropin/storage/cache_choice.h"
#include "dropin/storage/commit_pace.h"
#include "dropin/storage/definitions.h"
#include "dropin/storage/elements.h"
#include "dropin/storage/opening.h"
#include "netcdf/mapping/encodings.h"

namespace zarr::core::dropin {
namespace {

// The cache and the write buffer share it.
constexpr size_t memory_bytes = size_t{64} << 20;

size_t cache_capacity(bool is_written) { return is_written ? memory_bytes / 4 : memory_bytes; }

class StoredFile final : public Storage {
 public:
  StoredFile(FileInStore file, const std::optional<Compression>& writes_with)
      : file_(std::move(file)), cache_choice_(cache_capacity(writes_with.has_value())) {
    if (writes_with) definitions_.emplace(file_, records_, *writes_with);
  }

  ~StoredFile() override {
    const auto held = pace_.lock();
    pace_.cancel();
  }

  std::unique_lock<std::mutex> lock() override { return pace_.lock(); }
  netcdf::Header& header() override { return file_.header; }
  void note_definitions() override { definitions().note_changes(); }

  void write(size_t place, const Slab& slab, Bytes values) override {
    StoredVariable& variable = begin_write(place, slab);
    if (variable.record_shape && !variable.prefill &&
        RecordRun::suits(slab, *variable.record_shape, values.size())) {
      while (!variable.run.add(slab, values)) variable.run.write_to(records_.snapshot(variable));
    } else {
      write_with(variable, slab, [&](const ArraySnapshot& array) {
        write_values(array, file_.header.variables[place].type, slab, values, {});
      });
    }
    records_.note_written(variable, slab);
  }

  void write_strings(size_t place, const Slab& slab, std::span<const std::string> values) override {
    StoredVariable& variable = begin_write(place, slab);
    write_with(variable, slab, [&](const ArraySnapshot& array) { write_texts(array, slab, values, {}); });
    records_.note_written(variable, slab);
  }

  void read(size_t place, const Slab& slab, MutableBytes values) override {
    const netcdf::Variable& variable = file_.header.variables[place];
    if (const auto array = snapshot_to_read(place))
      return read_values(*array, variable.type, slab, values, cache_choice_.policy_for(place, *array, slab));
    const std::string fill = netcdf::fill_element(variable);
    for (size_t at = 0; at < values.size(); at += fill.size()) copy_bytes(as_bytes(fill), &values[at]);
  }

  std::vector<std::string> read_strings(size_t place, const Slab& slab) override {
    if (const auto array = snapshot_to_read(place))
      return read_texts(*array, slab, cache_choice_.policy_for(place, *array, slab));
    return std::vector<std::string>(element_count(slab.count),
                                    netcdf::fill_element(file_.header.variables[place]));
  }

  void sync() override {
    if (definitions_) commit_all();
    if (!records_.has_written()) records_.look_again();
    file_.hierarchy->chunks().refresh("");
  }

  void close() override {
    pace_.cancel();
    if (!definitions_ || opened_in_ != fork_generation()) return;
    FirstFailure failure;
    failure.attempt([&] { commit_all(); });
    failure.attempt([&] { records_.release(); });
    failure.rethrow();
  }

  void discard() override {
    pace_.cancel();
    definitions();
    discard_store(file_);
  }

 private:
  // For a change.
  Definitions& definitions() {
    file_.store().require_writable("");
    if (opened_in_ != fork_generation())
      file_.store().fail(Kind::denied, "",
                         "only the process that opened it can write to it, not its forked child");
    return definitions_.value();
  }

  // Sees that the variable has its array, and room for the slab.
  StoredVariable& begin_write(size_t place, const Slab& slab) {
    file_.follow_header();
    StoredVariable& variable = file_.variables[place];
    definitions().prepare_write(place, slab);
    for (size_t axis = 0; variable.is_unlimited && axis < variable.dimensions.size(); ++axis) {
      const size_t dimension = variable.dimensions[axis];
      if (slab.end(axis) <= file_.header.dimensions[dimension].length) continue;
      if (axis == variable.record_axis && records_.is_last_written(dimension)) go_on(dimension);
      records_.claim();
      records_.lengthen(dimension, slab.end(axis));
    }
    if (const auto axis = variable.record_axis)
      enter_records(variable, {slab.start[*axis], slab.end(*axis) - slab.start[*axis]});
    variable.is_blank = false;
    has_unstored_writes_ = true;
    return variable;
  }

  void enter_records(const StoredVariable& variable, Range records) {
    const bool is_later = records.start > std::exchange(last_record_, records.start);
    // A restart may write its way through records that are there. One that goes variable by variable must
    // not pay for a commit at each.
    if (is_later && has_unstored_writes_ &&
        records.start < records_.shown_length(variable.dimensions[*variable.record_axis])) {
      pace_.commit_soon([&] { commit(); });
      records_.claim();
    }
    records_.prepare_revision(variable, records);
  }

  void write_with(StoredVariable& variable, const Slab& slab, FunctionRef<void(const ArraySnapshot&)> write) {
    const ArraySnapshot array = records_.snapshot_after_run(variable);
    if (variable.prefill) {
      variable.prefill->around(array, slab, [&] { write(array); });
    } else {
      write(array);
    }
  }

  // Empty if the variable has no array yet.
  std::optional<ArraySnapshot> snapshot_to_read(size_t place) {
    file_.follow_header();
    StoredVariable& variable = file_.variables[place];
    if (!variable.exists) return std::nullopt;
    if (definitions_) definitions_->prepare_read(place);
    ArraySnapshot array = records_.snapshot_after_run(variable);
    if (variable.prefill) variable.prefill->fill_all(array);
    return array;
  }

  // The program has finished a record.
  void go_on(size_t dimension) {
    if (!has_unstored_writes_ &&
        records_.shown_length(dimension) == file_.header.dimensions[dimension].length)
      return;
    records_.mark_whole(dimension);
    if (!records_.shares_chunks(dimension)) return commit();
    pace_.commit_soon([&] { commit(); });
  }

  // It stores no definitions, since the program may be in the middle of them.
  void commit_values() {
    records_.commit();
    has_unstored_writes_ = false;
  }

  // A definition that the store refuses must not cost the values.
  void commit() {
    file_.follow_header();
    FirstFailure failure;
    failure.attempt([&] { definitions().store_all(); });
    failure.attempt([&] { commit_values(); });
    failure.attempt([&] { file_.hierarchy->consolidated().refresh(ConsolidatedMetadata::Scope::commit); });
    failure.rethrow();
  }

  void commit_all() {
    definitions();
    records_.mark_all_whole();
    commit();
    pace_.cancel();
    file_.hierarchy->flush();
  }

  FileInStore file_;
  Records records_{file_};
  std::optional<Definitions> definitions_;  // empty if it is only read
  CacheChoice cache_choice_;
  CommitPace pace_{[this] { commit_values(); }};
  bool has_unstored_writes_ = false;
  int64_t last_record_ = 0;  // where the last write to a record variable began
  const uint64_t opened_in_ = fork_generation();
};

}  // namespace

std::unique_ptr<Storage> Storage::open(const std::string& url, Access access) {
  const size_t cached = cache_capacity(access != Access::read);
  const Settings settings = Settings::resolve(
      {}, {{"cache_bytes", concat(cached)}, {"write_buffer_bytes", concat(memory_bytes - cached)}});
  std::optional<Compression> writes_with;
  if (access != Access::read) writes_with = Overrides::from_environment().compression;
  auto storage = std::make_unique<StoredFile>(open_in_store(url, access, settings), writes_with);
  if (access == Access::create || access == Access::create_new) storage->note_definitions();
  return storage;
}

}  // namespace zarr::core::dropin
