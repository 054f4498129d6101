// Adds to a copy what netCDF files need on either side.
#include <filesystem>

#include "base/size_text.h"
#include "codec/codec_text.h"
#include "copy/copy.h"
#include "copy/select.h"
#include "netcdf/jobs/file_names.h"
#include "netcdf/jobs/jobs.h"
#include "netcdf/jobs/split.h"
#include "store/open.h"

namespace zarr::core::netcdf {
namespace {

class AnyCopy {
 public:
  AnyCopy(CopyRequest request, const Caller& caller) : request_(std::move(request)), caller_(caller) {
    try {
      check();
    } catch (Error& error) {
      add_remedy(error);
      throw;
    }
  }

  std::string describe() const {
    if (!exports_) return describe_copy(request_);
    std::string text;
    for (const ExportedFile& part : skipped_)
      text += concat(escape_controls(part.path), ": skipped since it is there\n");
    for (const ExportedFile& part : parts_)
      text += describe_copy(prepare(part, true, caller_.notify).request);
    return text;
  }

  void run() const {
    if (!exports_) return run_copy(request_);
    if (parts_.size() == 1) return write(parts_[0], request_.progress, caller_.notify);
    // What would fail in a later file is found before the first is written.
    long double total = 0;
    for (const ExportedFile& part : parts_) {
      describe_copy(prepare(part, true, caller_.notify).request);
      total += part.bytes;
    }
    long double before = 0;
    long double reached = 0;
    for (const ExportedFile& part : parts_) {
      const Progress progress = [&](int64_t done, int64_t of) {
        reached = std::max(reached, before + (done < of ? part.bytes * done / of : part.bytes));
        if (request_.progress) request_.progress(capped(reached), capped(total));
      };
      write(part, progress, [](const std::string&) {});
      before += part.bytes;
    }
  }

 private:
  struct Prepared {
    CopyRequest request;
    std::shared_ptr<TargetStore> file;
  };

  void check() {
    const auto path = request_.target || !request_.target_url ? std::nullopt : export_path(target_name());
    exports_ = path.has_value();
    if (exports_) check_settings();
    if (exports_) resolve_selection(request_);
    if (!exports_ && (request_.split.by_variable || request_.split.by_year))
      throw Error(Kind::invalid_argument, caller_.spell("split"),
                  " needs a target that ends in .nc, such as out/{variable}_{year}.nc");
    if (request_.append) give_files_a_time_axis();
    if (SourceStore* files = files_of(*request_.source)) {
      request_.source_version = [files] { return files->version(); };
      request_.has_default_codecs = !exports_ && !request_.codecs;
      if (request_.has_default_codecs) request_.set("codec", "blosc");
      source_chunk_bytes_ = files->check_copy(request_, caller_.notify);
    }
    if (!exports_) return reserve_memory(request_, source_chunk_bytes_);
    for (ExportedFile& part : split_export(request_, *path))
      (is_wanted(part.path) ? parts_ : skipped_).push_back(std::move(part));
  }

  // One file with a scalar time is one step, as it would be among others.
  void give_files_a_time_axis() {
    const SourceStore* files = files_of(*request_.source);
    if (files == nullptr) return;
    const Settings settings = request_.source->settings();
    request_.append_along = name_of(settings.netcdf.join);
    if (auto store = files->with_time_axis())
      request_.source = std::make_shared<Hierarchy>(std::move(store), settings);
  }

  // The files of a split may also be given by their folder alone.
  std::string target_name() const {
    const std::string& url = *request_.target_url;
    const auto [by_variable, by_year] = request_.split;
    if (!url.ends_with('/') || !(by_variable || by_year)) return url;
    return concat(url, by_variable ? "{variable}" : "{year}", ".nc");
  }

  void check_settings() {
    if (request_.workers.size > 1)
      throw Error(Kind::invalid_argument, "several processes cannot write a netCDF file; export with one");
    for (const auto& [setting, is_given] : {std::pair{"shards", !request_.shards.empty()},
                                            {"format", request_.format != 0},
                                            {"resume", request_.resume},
                                            {"append", request_.append},
                                            {"if_exists", request_.on_conflict == OnConflict::update},
                                            {"metadata_only", request_.metadata_only}}) {
      if (is_given)
        throw Error(Kind::invalid_argument, caller_.spell(setting),
                    std::string_view(setting) == "if_exists" ? " update" : "",
                    " does not apply to writing a netCDF file");
    }
    if (request_.codecs) deflate_level_ = deflate_level(*request_.codecs);
    // The file compresses its chunks itself, and has no shards.
    request_.set("codec", "none");
    request_.keep_shards = false;
    request_.array_needs_group = true;
  }

  int deflate_level(std::span<const CodecSpec> codecs) const {
    if (codecs.empty()) return 0;
    const std::string_view name = id_of_name(codecs.back().name);
    const bool only_shuffles =
        codecs.size() == 1 || (codecs.size() == 2 && id_of_name(codecs[0].name) == "shuffle");
    if (only_shuffles && (name == "zlib" || name == "gzip" || lower_case(name) == "deflate")) {
      const Json& settings = codecs.back().configuration;
      if (settings.object().empty()) return 1;
      const auto level = parse_number<unsigned>(settings.get("level").compact());
      if (level && *level <= 9 && settings.object().size() == 1) return static_cast<int>(*level);
    }
    throw Error(Kind::invalid_argument, caller_.spell("codec"),
                " for a netCDF file is none, zlib or zlib:LEVEL, not ",
                quote(print_codec_text({codecs.begin(), codecs.end()})));
  }

  // False if the file is to be skipped.
  bool is_wanted(const std::string& path) const {
    namespace fs = std::filesystem;
    std::error_code ignored;
    if (!fs::exists(fs::symlink_status(path, ignored))) return true;
    if (!fs::is_regular_file(path, ignored))
      throw Error(Kind::exists, path, ": this name is that of a netCDF file, but something else is there");
    if (const SourceStore* files = files_of(*request_.source)) {
      for (const std::string& source : files->paths()) {
        if (fs::equivalent(source, path, ignored))
          throw Error(Kind::invalid_argument, path, ": the target is also a source");
      }
    }
    if (request_.on_conflict == OnConflict::replace) return true;
    if (request_.on_conflict == OnConflict::skip) return false;
    throw Error(Kind::exists, path, ": the file exists; ", caller_.spell("if_exists"),
                " replace would replace it");
  }

  // Takes from max_memory what libnetcdf needs for chunks of this size.
  void reserve_memory(CopyRequest& request, size_t chunk_bytes) const {
    request.store_thread_bytes = coding_bytes(chunk_bytes);
    const size_t reserved = library_bytes(chunk_bytes);
    if (!request.max_memory || reserved == 0) return;
    const size_t given = *request.max_memory;
    const size_t left = std::max(given, reserved + 1) - reserved;
    const size_t least = least_copy_memory(request);
    request.max_memory = left;
    if (left >= least) return;
    throw Error(Kind::limit, caller_.spell("max_memory"), " of ", size_text(given),
                " is too small for netCDF chunks of ", size_text(chunk_bytes),
                "; the least that would do is ", divide_up<size_t>(reserved + least, 1 << 20), 'M');
  }

  Prepared prepare(const ExportedFile& part, bool is_dry_run, const Notify& notify) const {
    Prepared prepared{part.request, nullptr};
    try {
      prepared.file = create_target({part.path, deflate_level_, is_dry_run}, prepared.request, notify);
    } catch (Error& error) {
      add_remedy(error);
      throw;
    }
    reserve_memory(prepared.request, std::max(source_chunk_bytes_, prepared.file->largest_chunk_bytes()));
    return prepared;
  }

  void write(const ExportedFile& part, const Progress& progress, const Notify& notify) const {
    Prepared prepared = prepare(part, false, notify);
    prepared.request.progress = progress;
    try {
      run_copy(prepared.request);
      prepared.file->finish(progress);
    } catch (const Error& error) {
      if (error.kind() != Kind::cancelled) throw;
      // An export cannot be resumed, as other copies can.
      throw Error(Kind::cancelled, part.path, ": interrupted");
    }
  }

  void add_remedy(Error& error) const {
    if (dynamic_cast<BadVariable*>(&error) != nullptr)
      error.append(concat("; ", caller_.spell("variables"), " can choose what to copy"));
  }

  CopyRequest request_;
  const Caller& caller_;
  bool exports_ = false;
  int deflate_level_ = 1;
  size_t source_chunk_bytes_ = 0;
  std::vector<ExportedFile> parts_;
  std::vector<ExportedFile> skipped_;
};

}  // namespace

std::string describe_any_copy(const CopyRequest& request, const Caller& caller) {
  std::string notes;
  Caller noting = caller;
  if (!caller.notify)
    noting.notify = [&](const std::string& note) { notes += concat("Note: ", escape_controls(note), '\n'); };
  const std::string plan = AnyCopy(request, noting).describe();
  return plan + notes;
}

void run_any_copy(const CopyRequest& request, const Caller& caller) {
  std::optional<AnyCopy> copy;
  request.workers.together([&] { copy.emplace(request, caller); });
  if (copy) copy->run();
}

}  // namespace zarr::core::netcdf
