#include "copy/copy.h"

#include "base/size_text.h"
#include "copy/archive.h"
#include "copy/existing.h"
#include "copy/select.h"
#include "copy/source_versions.h"
#include "copy/update.h"
#include "copy/values.h"
#include "store/open.h"

namespace zarr::core {
namespace {

constexpr size_t default_copy_memory = size_t{1} << 30;
constexpr uint64_t likely_cached_bytes = uint64_t{2} << 30;

// As max_memory takes it, rounded up.
std::string memory_text(size_t bytes) {
  if (bytes >= 16 << 20) return concat(divide_up<size_t>(bytes, 1 << 20), 'M');
  return bytes >= 16 << 10 ? concat(divide_up<size_t>(bytes, 1 << 10), 'K') : concat(bytes);
}

class CopyJob {
 public:
  // Plans all, and changes nothing.
  CopyJob(CopyRequest request, size_t threads)
      : request_(std::move(request)),
        threads_(threads),
        target_(request_),
        nodes_(find_copied_nodes(request_, target_.format_there(), target_.hierarchy())),
        skipped_(target_.admit(nodes_)),
        values_(nodes_.size()) {
    if (request_.metadata_only) return;
    must_start_over_ =
        !target_.admit_versions(nodes_, skipped_, versions_.emplace(request_, nodes_, skipped_).texts());
    if (must_start_over_ || !target_.needs_chunks()) return;
    request_.source->store().for_each(nodes_.size(), [&](size_t i) {
      if (nodes_[i].array && !skipped_[i]) values_[i].emplace(nodes_[i], i, target_);
    });
    if (target_.resumes()) drop_finished();
    choose_budget();
    for_each_array([&](ValueCopy& values, size_t) {
      values.plan(budget_);
      needs_scratch_ |= values.needs_scratch();
      total_bytes_ = checked_add(total_bytes_, values.bytes());
    });
  }

  std::string describe() const {
    std::string text = concat(join_key(request_.source->store().name(), request_.source_path), " to ",
                              target_.name(), ", in format ", nodes_[0].record.format);
    text = escape_controls(text) + '\n';
    const auto add = [&](std::string_view indent, std::string_view line) {
      text += concat(indent, escape_controls(line), '\n');
    };
    if (target_.resumes()) add("", "This goes on with an interrupted copy.");
    if (target_.journal().is_part) add("", "The other variables there stay.");
    if (target_.keeps_old_node()) add("", "What is there stays until the copy is whole, so both need room.");
    for (size_t i = 0; i < nodes_.size(); ++i) {
      const CopiedNode& node = nodes_[i];
      if (!node.array || !node.source) continue;
      const ArrayMetadata& metadata = node.array->layout->metadata;
      add("", concat(node.name.empty() ? "the array" : node.name, ": ", metadata.type.name(), ' ',
                     metadata.shape, skipped_[i] ? ", skipped since it is there" : ""));
      if (skipped_[i]) continue;
      const std::string before = layout_text(*node.stored().layout);
      const std::string after = layout_text(*node.array->layout);
      if (before != after) add("  from ", before);
      add(before != after ? "  to   " : "  ", after);
      if (target_.resumes() && !target_.keeps_chunks_of(i))
        add("  ", "its source may have changed, so all its chunks are made again");
      for (const std::string& note : node.array->notes) add("  ", note);
      const auto& values = values_[i];
      for (const std::string& line : values ? values->describe() : std::vector<std::string>())
        add("  ", line);
    }
    if (max_memory_ > 0)
      add("", concat("Memory: at most ", size_text(max_memory_), "; the least that would do is ",
                     memory_text(least_), '.'));
    if (needs_scratch_) add("", concat("The temporary store goes in ", target_.scratch_name(), '.'));
    return text;
  }

  size_t least_memory() const { return least_; }
  // It was to resume, but nothing of the interrupted copy can be kept. It must be planned again, as a new
  // one.
  bool must_start_over() const { return must_start_over_; }

  // All that the workers must agree on.
  std::string agreement() const {
    // Each worker may have a source in memory of its own.
    const bool has_versions = !request_.source->store().traits().is_private;
    return concat(target_.journal().fingerprint, ' ',
                  has_versions ? digest_of(join(target_.journal().versions, " ")) : "", ' ', budget_.bytes,
                  ' ', budget_.lanes, ' ', total_bytes_);
  }

  void run() {
    const WorkerGroup& workers = request_.workers;
    Meter meter(progress_of(request_), total_bytes_, total_bytes_ / 1000, workers.size);
    workers.together([&] { meter.add(0); });
    try {
      target_.begin(nodes_, skipped_, needs_scratch_);
      for_each_array([&](ValueCopy& values, size_t) { values.run(workers, threads_, meter); });
      workers.together([&] { meter.finish(); });
      workers.by_leader([&] {
        if (versions_) versions_->require_unchanged();
        target_.finish(nodes_, skipped_);
      });
    } catch (Error& error) {
      target_.suspend();
      if (error.kind() == Kind::cancelled) error.append("; the copy is unfinished, and can be resumed");
      throw;
    } catch (...) {
      target_.suspend();
      throw;
    }
  }

 private:
  void for_each_array(FunctionRef<void(ValueCopy&, size_t)> visit) {
    for (size_t i = 0; i < values_.size(); ++i) {
      if (auto& values = values_[i]) visit(*values, i);
    }
  }

  void drop_finished() {
    Watermark reached = target_.journal().reached;
    int64_t absent = 0;
    bool keeps_all = true;
    for_each_array([&](ValueCopy& values, size_t i) {
      keeps_all = keeps_all && target_.keeps_chunks_of(i);
      if (!target_.keeps_chunks_of(i)) return;
      const size_t affordable =
          request_.max_memory.value_or(default_copy_memory) / std::max<size_t>(values.least_memory(), 1);
      absent += values.drop_stored(std::clamp<size_t>(affordable, 1, threads_));
    });
    // Someone has deleted chunks, and nothing tells them from the blank ones.
    if (absent > reached.blank_chunks || !keeps_all) return target_.note({});
    for_each_array([](ValueCopy& values, size_t) { values.drop_passed(); });
    reached.blank_chunks = absent;
    target_.note(std::move(reached));
  }

  void choose_budget() {
    size_t neediest = 0;
    size_t compressor_bytes = 0;
    uint64_t stored_bytes = 0;
    for_each_array([&](ValueCopy& values, size_t i) {
      if (values.least_memory() > least_) neediest = i;
      least_ = std::max(least_, values.least_memory());
      compressor_bytes = std::max(compressor_bytes, values.compressor_bytes());
      stored_bytes += values.stored_bytes();
    });
    Store& source = request_.source->store();
    if (request_.max_memory && *request_.max_memory < least_) {
      const CopiedNode& node = nodes_[neediest];
      node.source_hierarchy->store().fail(
          Kind::limit, node.source_path, "max_memory of ", size_text(*request_.max_memory),
          " is too small for its chunks; the least that would do is ", memory_text(least_));
    }
    max_memory_ = request_.max_memory.value_or(std::max(default_copy_memory, least_));
    // Further lanes keep the threads busy while others wait for a disk. Within the page cache they only cost.
    const size_t disk_lanes =
        threads_ + (source.traits().is_folder && stored_bytes > likely_cached_bytes ? 2 : 0);
    size_t lanes = std::max({disk_lanes, source.traits().requests_in_flight, target_.requests_in_flight()});
    compressor_bytes += request_.store_thread_bytes;
    if (compressor_bytes > 0)
      lanes = std::min(lanes, 1 + std::min(max_memory_ - least_, max_memory_ / 3) / compressor_bytes);
    budget_ = {max_memory_ - (lanes - 1) * compressor_bytes, lanes, request_.workers.size};
  }

  const CopyRequest request_;
  const size_t threads_;
  CopyTarget target_;
  const std::vector<CopiedNode> nodes_;
  const std::vector<bool> skipped_;
  std::vector<std::optional<ValueCopy>> values_;  // by node
  std::optional<SourceVersions> versions_;
  bool must_start_over_ = false;
  size_t least_ = 0;
  size_t max_memory_ = 0;
  Budget budget_{0, 1};
  bool needs_scratch_ = false;
  int64_t total_bytes_ = 0;
};

std::unique_ptr<CopyJob> plan_copy(CopyRequest request, size_t threads) {
  resolve_selection(request);
  if (auto job = std::make_unique<CopyJob>(request, threads); !job->must_start_over()) return job;
  request.resume = false;
  return std::make_unique<CopyJob>(std::move(request), threads);
}

size_t threads_for(const CopyRequest& request) {
  const Settings& target =
      request.target ? request.target->settings() : Settings::resolve(request.target_options);
  return std::min(request.source->settings().threads, target.threads);
}

bool changes_in_place(const CopyRequest& request) {
  return request.append || request.on_conflict == OnConflict::update;
}

// One process does it.
std::string change_in_place(CopyRequest request, bool is_dry_run) {
  request.workers = {};
  return (request.append ? append_to_archive : update_target)(request, threads_for(request), is_dry_run);
}

}  // namespace

std::string describe_copy(const CopyRequest& request) {
  if (changes_in_place(request)) return change_in_place(request, true);
  return plan_copy(request, threads_for(request))->describe();
}

size_t least_copy_memory(CopyRequest request) {
  request.max_memory.reset();
  if (changes_in_place(request)) {
    const Settings settings = Settings::resolve({});
    request.target =
        std::make_shared<Hierarchy>(open_store("memory://", Mode::create_if_absent, settings), settings);
  }
  return plan_copy(request, threads_for(request))->least_memory();
}

void run_copy(const CopyRequest& request) {
  const WorkerGroup& workers = request.workers;
  if (changes_in_place(request)) return workers.by_leader([&] { change_in_place(request, false); });
  // The plan depends on the threads, and must be the same for all.
  size_t threads = SIZE_MAX;
  for (const std::string& own : workers.share([&] { return concat(threads_for(request)); }))
    threads = std::min(threads, parse_number<size_t>(own).value_or(1));
  std::unique_ptr<CopyJob> job;
  const auto plans = workers.share([&] {
    job = plan_copy(request, threads);
    return job->agreement();
  });
  if (!job || std::adjacent_find(plans.begin(), plans.end(), std::not_equal_to<>()) != plans.end())
    throw Error(Kind::invalid_argument,
                "the workers were not given the same copy, or do not see the same stores");
  job->run();
}

}  // namespace zarr::core
