// Opens the stores and nodes that a command line names, with its options.
#pragma once

#include "cli/command.h"
#include "netcdf/jobs/jobs.h"
#include "tree/array.h"

namespace zarrctl {

// Of a command with two stores: the first or the second.
enum class Side { source, target };

// The key and value of --`name`. Throws for a wrong one, even if no store would be opened with it.
std::pair<std::string, std::string> parse_store_option(std::string_view name, const std::string& setting);

// From --option, and from --source-option or --target-option.
OptionList option_list(const Arguments& arguments, Side side = Side::source);

// Prints notes if it `speaks`, and names settings as options.
netcdf::Caller command_line_caller(bool speaks = true);

// A store, or to read also netCDF files.
std::shared_ptr<Store> open_operand(const std::string& url, Mode mode, const Settings& settings);

// Opens the first operand, or for Side::target the second. A command that writes must flush the result.
std::shared_ptr<Hierarchy> open_hierarchy(const Arguments& arguments, Mode mode = Mode::read,
                                          Side side = Side::source);

// A node's path as the core takes it. Throws, naming the store, for one that could leave it.
std::string node_path(Hierarchy& hierarchy, std::string_view operand);

// False for an absent node too: opening it as a group then says what is nearby.
bool is_array(Hierarchy& hierarchy, const std::string& path);

// A core::Array, or else a group.
std::shared_ptr<Node> open_node(const std::shared_ptr<Hierarchy>& hierarchy, std::string_view operand);

// Those of a netCDF file are as it has them, without what stands in for its types and dimensions.
Json stored_attributes(Node& node);

// Throws for netCDF files, where only a Zarr store has `what` the command is about.
void require_zarr(const Hierarchy& hierarchy, std::string_view what);

// Opens `arguments.node` of `arguments.store`, for reading.
Array open_array(const Arguments& arguments);

}  // namespace zarrctl
