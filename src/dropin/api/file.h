// A store that a program has open through netCDF, with its mode and its ids.
#pragma once

#include <functional>

#include "dropin/api/index.h"
#include "dropin/api/status.h"
#include "dropin/api/table.h"
#include "dropin/storage/storage.h"

namespace zarr::core {
class Store;
namespace dropin {
class ParallelStorage;
}
}  // namespace zarr::core

namespace zarr::core::dropin::api {

class File {
 public:
  // `id` is libnetcdf's, and that of the root group.
  File(const OpenRequest& request, int id);

  // Runs one call of the program. All below is for use within one.
  void use(FunctionRef<void()> call);
  void finish_at_exit();

  int id() const { return id_; }
  const std::string& url() const { return url_; }
  const std::string& location() const { return location_; }
  int mode() const { return mode_; }
  bool is_writable() const { return is_writable_; }
  bool is_shared() const { return (mode_ & NC_SHARE) != 0 && parallel_ == nullptr; }
  netcdf::FileFormat format() const { return header().format; }
  // It follows the rules of the classic library, and not those of netCDF-4.
  bool is_classic() const { return !is_enhanced() && format() != netcdf::FileFormat::netcdf4_classic; }
  // It has netCDF-4's whole data model, and enters and leaves define mode by itself.
  bool is_enhanced() const { return format() == netcdf::FileFormat::netcdf4; }

  Storage& storage() { return *storage_; }
  // The same, or null unless it was opened for parallel access.
  ParallelStorage* parallel() const { return parallel_; }
  const netcdf::Header& header() const { return *header_; }
  // Each is for one change, which nc_abort() may take back. The first is for adding to the lists.
  netcdf::Header& grow_header();
  netcdf::Node& edit_group(size_t place);
  netcdf::Variable& edit_variable(size_t place);
  netcdf::Dimension& edit_dimension(size_t place);
  // For setting one attribute of a group, or of the variable at that place. A new one costs no copy of the
  // others.
  netcdf::Node& edit_attribute(size_t group, std::optional<size_t> variable, const std::string& name);

  bool is_defining() const { return definitions_.has_value(); }
  // Whether the part at this place was defined since define mode began.
  bool is_new_variable(size_t place) const { return definitions_ && place >= definitions_->variable_count; }
  bool is_new_enumeration(size_t place) const {
    return definitions_ && place >= definitions_->enumeration_count;
  }

  void require_writable() const { require(is_writable_, NC_EPERM); }
  // These two change the mode if the format allows, and else refuse the call.
  void need_define_mode();
  void need_data_mode();
  void begin_definitions();
  void end_definitions();

  bool is_closed() const { return is_closed_; }
  void close();
  void abort();

  std::vector<OpenGroup> groups;
  int fill_mode = NC_FILL;
  bool is_all_collective = false;  // The classic formats have one kind of access for all variables.
  size_t opened_variable_count = 0;
  // netCDF-4 chooses chunks by the length of an unlimited dimension as it last looked it up. By place.
  std::vector<int64_t> known_lengths;
  Slab slab;  // kept so that a transfer allocates nothing

 private:
  // The header as it was when define mode began.
  struct Definitions {
    size_t group_count = 0;
    size_t dimension_count = 0;
    size_t enumeration_count = 0;
    size_t variable_count = 0;
    // The places of the older parts that `undoings` restore whole.
    std::set<size_t> groups = {};
    std::set<size_t> dimensions = {};
    std::set<size_t> variables = {};
    std::vector<std::function<void()>> undoings = {};  // to run from the last
  };

  void open_storage(const std::string& url, Storage::Access access,
                    const std::shared_ptr<Ranks>& ranks = nullptr);
  void open_again();
  void take_back_definitions();
  void report_changes();

  int id_;
  std::string url_;
  std::string location_;
  int mode_;
  bool is_writable_;
  bool is_new_;  // created, and never yet out of define mode

  std::mutex mutex_;
  std::shared_ptr<Store> in_memory_;  // a copy, for NC_DISKLESS
  std::unique_ptr<Storage> storage_;
  ParallelStorage* parallel_ = nullptr;
  netcdf::Header* header_ = nullptr;
  std::optional<Definitions> definitions_;
  bool has_changes_ = false;
  bool is_closed_ = false;
  bool was_defining_at_exit_ = false;
  std::vector<std::string> groups_at_exit_;  // their paths, if exit() has closed it
};

// What a call's first argument names.
struct Group {
  File& file;
  size_t place;

  int id() const { return file.id() + static_cast<int>(place); }
  const netcdf::Header& header() const { return file.header(); }
  const std::string& path() const { return header().groups[place].path; }
  OpenGroup& members() const { return file.groups[place]; }

  OpenVariable& variable(int id) const {
    require(id >= 0 && static_cast<size_t>(id) < members().variables.size(), NC_ENOTVAR);
    return members().variables[static_cast<size_t>(id)];
  }

  // netCDF-4 finds a dimension or a type by its id in any group.
  const netcdf::Dimension& dimension(int id) const {
    require(id >= 0 && static_cast<size_t>(id) < header().dimensions.size(), NC_EBADDIM);
    return header().dimensions[static_cast<size_t>(id)];
  }

  size_t enumeration_place(nc_type id, int status = NC_EBADTYPE) const {
    require(id >= enumeration_id(0) && id < enumeration_id(header().enumerations.size()), status);
    return static_cast<size_t>(id - enumeration_id(0));
  }
};

}  // namespace zarr::core::dropin::api
