#include "dropin/storage/opening.h"

#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "dropin/storage/overrides.h"
#include "store/local/file.h"
#include "store/local/folder.h"
#include "store/open.h"
#include "tree/appender.h"
#include "tree/create.h"
#include "tree/tree.h"

namespace zarr::core::dropin {
namespace {

// Output is often a link to a larger disk, where nothing lies yet.
std::filesystem::path end_of_links(std::filesystem::path path) {
  constexpr int most_links = 40;
  std::error_code fault;
  for (int i = 0; i < most_links && is_symlink(path, fault); ++i)
    path = path.parent_path() / read_symlink(path, fault);
  return path;
}

// As netCDF would: the folder above must be there, and a file is replaced.
void make_room(const std::string& url, bool replaces) {
  const auto path = local_path(url);
  if (!path) return;
  const std::filesystem::path target = end_of_links(*path);
  if (is_zip(target)) return;
  const auto there = file_info(target);
  if (!there && !file_info(std::filesystem::path(absolute_path(target)).parent_path()))
    throw Error(Kind::not_found, *path, ": the folder above it does not exist");
  if (there && there->is_regular && !replaces) throw Error(Kind::exists, *path, ": a file is there");
  in_context(*path, [&] {
    if (there && there->is_regular) remove_file(target);
    if (target != *path) make_folders(target, false);
  });
}

// netCDF has no way to tell a program, and a copy would silently lack them.
void warn_of_left_out(const FileInStore& file) {
  for (const std::string& path : file.left_out) {
    Error warning(Kind::unsupported, "this array is not shown, since netCDF or libzarr cannot read its kind");
    warning.locate(file.store().name(), path);
    (void)std::fprintf(stderr, "libzarr_netcdf: %s\n", warning.what());
  }
}

std::shared_ptr<Hierarchy> open_hierarchy(const std::string& url, Mode mode, const Settings& settings) {
  if (mode == Mode::replace || mode == Mode::create_new) make_room(url, mode == Mode::replace);
  auto hierarchy = std::make_shared<Hierarchy>(open_store(url, mode, settings, withdraw_store), settings);
  if (mode != Mode::read) Appender::claim(*hierarchy, "");
  return hierarchy;
}

}  // namespace

FileInStore open_in_store(const std::string& url, Storage::Access access, const Settings& settings,
                          Json* description) {
  using enum Storage::Access;
  if (access == read || access == write) {
    FileInStore file = FileInStore::load(
        open_hierarchy(url, access == read ? Mode::read : Mode::update, settings), description);
    warn_of_left_out(file);
    return file;
  }
  const int format = Overrides::from_environment().format;
  FileInStore file{open_hierarchy(url, access == create ? Mode::replace : Mode::create_new, settings),
                   format};
  create_root(*file.hierarchy, file.format);
  create_group(*file.hierarchy, "", file.format, IfExists::keep);
  file.header.groups.emplace_back();
  file.groups.emplace_back().exists = true;
  if (description != nullptr) *description = Json::Object{{"format", format}};
  return file;
}

void discard_store(FileInStore& file) {
  delete_node(*file.hierarchy, "");
  if (local_path(file.store().name())) rmdir(file.store().location("").c_str());
}

}  // namespace zarr::core::dropin
