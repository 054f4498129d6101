#include "netcdf/copy.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "cli/commands/copy_arguments.h"
#include "cli/escape.h"
#include "cli/failure.h"
#include "netcdf/draft.h"
#include "netcdf/export.h"
#include "netcdf/import.h"

namespace zarrctl::netcdf {
namespace {

namespace fs = std::filesystem;

std::string source_node(const Arguments& arguments) {
  std::string path;
  for (const fs::path& part : fs::path(arguments.value("node").value_or("")).relative_path()) {
    if (!part.empty()) path = member_path(path, part.string());
  }
  return path;
}

// A store in memory with the groups and arrays that the copy would make at `to`, and no values.
Store rehearse(Arguments arguments, zarr_store* source, const std::string& to) {
  for (const char* option : {"if-exists", "resume"}) arguments.options.erase(option);
  arguments.options["metadata-only"] = {""};
  Store layout(get<zarr_store*>(zarr_store_open, "memory://", "w", nullptr));
  const Copy copy = describe_copy(arguments, source);
  check(zarr_copy_set_target(copy.get(), layout.get(), to.c_str()));
  check(zarr_copy_run(copy.get()));
  return layout;
}

void check_chosen_nodes(Import& import, zarr_store* source, const Arguments& arguments) {
  const std::string top = source_node(arguments);
  const Store layout = rehearse(arguments, source, "");
  import.check_node(top);
  if (is_array(layout.get(), "")) return;
  for (const std::string& path : take(get<zarr_names*>(zarr_group_walk, open_group(layout.get(), "").get())))
    import.check_node(member_path(top, path));
}

// Of a size such as 256M that the library has checked or written.
uint64_t bytes_in(const std::string& size) {
  char* unit = nullptr;
  const uint64_t number = std::strtoull(size.c_str(), &unit, 10);
  while (*unit == ' ') ++unit;
  const size_t power = std::string_view("kmgt").find(static_cast<char>(std::tolower(*unit)));
  return power == std::string_view::npos ? number : number << 10 * (power + 1);
}

// libnetcdf works on one chunk at a time, of which it holds several copies. Small ones are lost in the memory
// that any process needs; large ones are taken from the budget.
void reserve_memory(zarr_copy* copy, const Arguments& arguments, size_t chunk_bytes) {
  const auto given = arguments.value("max-memory");
  if (!given || chunk_bytes <= (4 << 20)) return;
  const uint64_t reserved = 4 * chunk_bytes;
  const uint64_t left = std::max(bytes_in(*given), reserved + 1) - reserved;
  check(zarr_copy_set(copy, "max_memory", std::to_string(left).c_str()));
  char* plan = nullptr;
  const zarr_status status = zarr_copy_plan(copy, &plan);
  zarr_free(plan);
  constexpr std::string_view advice = "the least that would do is ";
  const std::string message = zarr_last_error();
  if (status != ZARR_LIMIT || message.rfind(advice) == std::string::npos) return check(status);
  const uint64_t least = reserved + bytes_in(message.substr(message.rfind(advice) + advice.size()));
  throw Failure("--max-memory " + *given + " is too small for netCDF chunks of " + size_text(chunk_bytes) +
                "; " + std::string(advice) + std::to_string((least + (1 << 20) - 1) >> 20) + 'M');
}

int deflate_level(const Arguments& arguments) {
  const std::string codec = arguments.value("codec").value_or("zlib");
  if (codec == "none") return 0;
  const std::string level = codec.substr(std::min<size_t>(4, codec.size()));
  if (codec.starts_with("zlib") || codec.starts_with("gzip")) {
    if (level.empty()) return 1;
    if (level.size() == 2 && level[0] == ':' && level[1] >= '0' && level[1] <= '9') return level[1] - '0';
  }
  throw UsageError("--codec for a netCDF file is none, zlib or zlib:LEVEL, not " + quote(codec));
}

// Returns false if the copy is to be skipped.
bool check_export(const Files& files, const Arguments& arguments) {
  for (const char* option : {"shards", "zarr-format", "resume", "metadata-only"}) {
    if (arguments.has(option))
      throw UsageError(std::string("--") + option + " does not apply to writing a netCDF file");
  }
  std::error_code ignored;
  if (!fs::exists(fs::symlink_status(files.target, ignored))) return true;
  if (!fs::is_regular_file(files.target, ignored))
    throw Failure(files.target + ": this name is that of a netCDF file, but something else is there");
  for (const std::string& source : files.sources) {
    if (fs::equivalent(source, files.target, ignored))
      throw UsageError(files.target + ": the target is also a source");
  }
  const std::string if_exists = arguments.value("if-exists").value_or("fail");
  if (if_exists == "fail")
    throw Failure(files.target + ": the file exists; --if-exists replace would replace it");
  return if_exists != "skip";
}

// The path in the file of what is copied. An array at the root has no name, and gets that of the file.
std::string exported_path(const Files& files, const Arguments& arguments, zarr_store* source) {
  const std::string node = source_node(arguments);
  std::string to = arguments.value("to").value_or("");
  to.erase(to.find_last_not_of('/') + 1).erase(0, to.find_first_not_of('/'));
  if (!to.empty() || !is_array(source, node)) return to;
  return (node.empty() ? fs::path(files.target).stem() : fs::path(node).filename()).string();
}

void export_file(const Files& files, Arguments arguments, zarr_store* source, size_t source_chunk_bytes,
                 Output& out) {
  const int level = deflate_level(arguments);
  const bool replace = arguments.value("if-exists") == "replace";
  const bool is_dry = arguments.has("dry-run");
  arguments.options["codec"] = arguments.options["shards"] = {"none"};
  const std::string to = exported_path(files, arguments, source);
  const Store layout = rehearse(arguments, source, to);
  const auto is_sparse = [&](const std::string& path) {
    if (!files.sources.empty()) return false;
    const std::string below = path.substr(to.empty() ? 0 : std::min(to.size() + 1, path.size()));
    const std::string top = source_node(arguments);
    const Array array = open_array(source, below.empty() ? top : member_path(top, below));
    int64_t stored = 0;
    return zarr_array_storage(array.get(), &stored, nullptr) == ZARR_OK &&
           stored < element_count(per_axis(zarr_array_grid_shape, array.get()));
  };

  ProgressBar bar("copy", !is_dry);  // from here on, Ctrl-C removes the draft
  std::optional<Draft> draft;
  if (!is_dry) draft.emplace(files.target);
  // The disk that takes the file has more room than TMPDIR usually does.
  if (draft && !arguments.has("temporary"))
    arguments.options["temporary"] = {fs::path(draft->path()).parent_path().string()};
  File file(draft ? draft->path() : "", draft ? File::Access::create : File::Access::rehearse, files.target);
  Export target(file, {layout.get(), files.target, level, is_sparse});
  const Store store = target.open(store_options(arguments, Side::target).get());
  const Copy copy = describe_copy(arguments, source);
  check(zarr_copy_set(copy.get(), "if_exists", "fail"));
  check(zarr_copy_set_target(copy.get(), store.get(), to.c_str()));
  reserve_memory(copy.get(), arguments, std::max(source_chunk_bytes, target.largest_chunk_bytes()));
  if (is_dry) return plan_or_copy(copy.get(), arguments, out);

  check(zarr_copy_set_progress(copy.get(), report_progress, &bar, nullptr));
  const zarr_status status = zarr_copy_run(copy.get());
  if (status == ZARR_CANCELLED) throw Failure(files.target + ": interrupted");  // with no offer to resume
  check(status);
  target.finish(bar);
  file.close();
  if (report_progress(&bar, 0, 0, nullptr) != ZARR_OK) throw Failure(files.target + ": interrupted");
  draft->publish(replace);
}

}  // namespace

void copy_files(const Files& files, Arguments arguments, Output& out) {
  if (!files.target.empty() && !check_export(files, arguments)) return;
  if (files.sources.empty()) return export_file(files, arguments, open_store(arguments).get(), 0, out);

  Import import(join_files(files.sources, arguments.value("join").value_or(""), arguments.has("unpack")));
  const Store source = import.open(store_options(arguments).get());
  if (files.target.empty()) arguments.options.try_emplace("codec", Words{"blosc"});
  check_chosen_nodes(import, source.get(), arguments);
  if (!files.target.empty())
    return export_file(files, arguments, source.get(), import.largest_chunk_bytes(), out);

  const Copy copy = describe_copy(arguments, source.get());
  set_copy_target(copy.get(), arguments);
  reserve_memory(copy.get(), arguments, import.largest_chunk_bytes());
  plan_or_copy(copy.get(), arguments, out);
}

}  // namespace zarrctl::netcdf
