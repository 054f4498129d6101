#include "dropin/api/file.h"

#include "base/scope_exit.h"
#include "base/threads/at_exit.h"
#include "copy/copy.h"
#include "dropin/api/classic_limits.h"
#include "dropin/parallel/parallel_storage.h"
#include "dropin/whole_stores.h"
#include "netcdf/mapping/attributes.h"
#include "store/open.h"

namespace zarr::core::dropin::api {
namespace {

// A signal handler may call exit() in the middle of a call.
thread_local const File* file_in_use = nullptr;

netcdf::FileFormat format_to_create(int mode) {
  using enum netcdf::FileFormat;
  require(std::popcount(static_cast<unsigned>(mode & (NC_NETCDF4 | NC_64BIT_OFFSET | NC_64BIT_DATA))) <= 1,
          NC_EINVAL);
  if ((mode & NC_NETCDF4) != 0) return (mode & NC_CLASSIC_MODEL) != 0 ? netcdf4_classic : netcdf4;
  return (mode & NC_64BIT_OFFSET) != 0 ? offset64 : (mode & NC_64BIT_DATA) != 0 ? cdf5 : classic;
}

template <class Part>
void keep_original(std::vector<Part>& parts, size_t place, size_t old_count, std::set<size_t>& kept,
                   std::vector<std::function<void()>>& undoings) {
  if (place < old_count && kept.insert(place).second)
    undoings.emplace_back([&parts, place, original = parts[place]] { parts[place] = original; });
}

}  // namespace

File::File(const OpenRequest& request, int id)
    : id_(id),
      url_(request.url),
      location_(location_of(url_)),
      mode_(request.mode),
      is_writable_(request.creates || (mode_ & NC_WRITE) != 0),
      is_new_(request.creates) {
  using enum Storage::Access;
  const bool leaves_no_trace = (mode_ & (NC_DISKLESS | NC_INMEMORY)) != 0 && (mode_ & NC_PERSIST) == 0;
  const std::string copy_url = concat("memory://netcdf-", id);
  if (request.creates) {
    const netcdf::FileFormat format = format_to_create(mode_);
    open_storage(leaves_no_trace ? copy_url : url_, (mode_ & NC_NOCLOBBER) != 0 ? create_new : create,
                 request.ranks);
    const auto lock = storage_->lock();
    grow_header().format = format;
    begin_definitions();
  } else if (is_writable_ && leaves_no_trace) {
    const Settings settings = Settings::resolve({}, {});
    in_memory_ = open_store(copy_url, Mode::replace, settings);
    run_copy({.source = std::make_shared<Hierarchy>(open_store(url_, Mode::read, settings), settings),
              .target_url = copy_url});
    open_storage(copy_url, write);
  } else {
    open_storage(url_, is_writable_ ? write : read, request.ranks);
  }
}

void File::open_storage(const std::string& url, Storage::Access access, const std::shared_ptr<Ranks>& ranks) {
  auto parallel = ranks ? ParallelStorage::open(url, access, ranks) : nullptr;
  parallel_ = parallel.get();
  storage_ = ranks ? std::move(parallel) : Storage::open(url, access);
  const auto lock = storage_->lock();
  header_ = &storage_->header();
  groups = index_of(*header_);
  opened_variable_count = header_->variables.size();
  known_lengths.clear();
  for (const netcdf::Dimension& dimension : header_->dimensions) known_lengths.push_back(dimension.length);
}

void File::use(FunctionRef<void()> call) {
  const std::lock_guard own_lock(mutex_);
  if (!groups_at_exit_.empty()) open_again();
  require(!is_closed_, NC_EBADID);
  file_in_use = this;
  const ScopeExit leave([this] {
    file_in_use = nullptr;
    if (is_closed_) storage_.reset();
  });
  const auto lock = storage_->lock();
  call();
  if (has_changes_ && !is_defining() && !is_closed_) report_changes();
}

void File::finish_at_exit() {
  if (file_in_use == this) return;
  {
    std::unique_lock lock(mutex_, std::defer_lock);
    if (!lock_until(lock, std::chrono::steady_clock::now() + patience_at_exit()) || is_closed_) return;
  }
  answer([&] {
    use([&] {
      // While MPI runs, a close would wait for ranks that may never come.
      if (parallel_ != nullptr) return parallel_->has_mpi_ended() ? close() : void();
      was_defining_at_exit_ = is_defining();
      close();
      for (const netcdf::Node& group : header().groups) groups_at_exit_.push_back(group.path);
    });
  });
}

// An exit handler or a destructor of the program, which runs after ours, still uses the file.
void File::open_again() {
  const std::vector<std::string> paths = std::exchange(groups_at_exit_, {});
  open_storage(location_, Storage::Access::write);
  const auto lock = storage_->lock();
  if (!std::ranges::equal(paths, header().groups, {}, {}, &netcdf::Node::path)) {
    storage_->close();
    throw Limitation(NC_EBADID, url_, ": it was closed when the program began to exit");
  }
  is_closed_ = false;
  if (was_defining_at_exit_) begin_definitions();
  AtExit<File>::arm();
}

netcdf::Header& File::grow_header() {
  has_changes_ = true;
  return *header_;
}

netcdf::Node& File::edit_group(size_t place) {
  auto& all = grow_header().groups;
  if (definitions_)
    keep_original(all, place, definitions_->group_count, definitions_->groups, definitions_->undoings);
  return all[place];
}

netcdf::Variable& File::edit_variable(size_t place) {
  auto& all = grow_header().variables;
  if (definitions_)
    keep_original(all, place, definitions_->variable_count, definitions_->variables, definitions_->undoings);
  return all[place];
}

netcdf::Dimension& File::edit_dimension(size_t place) {
  auto& all = grow_header().dimensions;
  if (definitions_)
    keep_original(all, place, definitions_->dimension_count, definitions_->dimensions,
                  definitions_->undoings);
  return all[place];
}

netcdf::Node& File::edit_attribute(size_t group, std::optional<size_t> variable, const std::string& name) {
  const auto node = [&all = grow_header(), group, variable]() -> netcdf::Node& {
    return variable ? all.variables[*variable] : all.groups[group];
  };
  if (node().attributes.find(name) != nullptr) return variable ? edit_variable(*variable) : edit_group(group);
  if (definitions_ && !is_new_)
    definitions_->undoings.emplace_back([node, name] { netcdf::erase_attribute(node(), name); });
  return node();
}

void File::need_define_mode() {
  if (is_defining()) return;
  require(is_enhanced(), NC_ENOTINDEFINE);
  begin_definitions();
}

void File::need_data_mode() {
  if (!is_defining()) return;
  require(is_enhanced(), NC_EINDEFINE);
  end_definitions();
}

void File::begin_definitions() {
  require_writable();
  definitions_ = {header().groups.size(), header().dimensions.size(), header().enumerations.size(),
                  header().variables.size()};
}

void File::end_definitions() {
  require(definitions_.has_value(), NC_ENOTINDEFINE);
  const size_t first_new = definitions_->variable_count;
  if (is_classic() && first_new < header().variables.size())
    require(fits_classic_format(header()), NC_EVARSIZE);
  for (netcdf::Variable& variable : std::span(header_->variables).subspan(first_new))
    Group{*this, variable.group}.variable(variable.id).quantization.record_in(variable);
  definitions_.reset();
  is_new_ = false;
  if (has_changes_) report_changes();
  if (parallel_ != nullptr && !is_closed_) parallel_->end_definitions();
}

void File::report_changes() {
  has_changes_ = false;
  storage_->note_definitions();
  if (is_shared()) storage_->sync();
}

void File::take_back_definitions() {
  if (!definitions_) return;
  for (auto& undoings = definitions_->undoings; !undoings.empty(); undoings.pop_back()) undoings.back()();
  header_->groups.resize(definitions_->group_count);
  header_->dimensions.resize(definitions_->dimension_count);
  header_->variables.resize(definitions_->variable_count);
  header_->enumerations.resize(definitions_->enumeration_count);
  definitions_.reset();
  if (has_changes_) report_changes();
}

void File::close() {
  is_closed_ = true;
  try {
    if (is_defining()) end_definitions();
  } catch (const Refusal&) {
    abort();
    throw;
  }
  storage_->close();
}

void File::abort() {
  is_closed_ = true;
  if (is_new_) return storage_->discard();
  take_back_definitions();
  storage_->close();
}

}  // namespace zarr::core::dropin::api
