#include "cli/stores.h"

#include "netcdf/jobs/file_names.h"
#include "store/open.h"

namespace zarrctl {

std::pair<std::string, std::string> parse_store_option(std::string_view name, const std::string& setting) {
  const size_t equals = setting.find('=');
  if (equals == std::string::npos) throw usage_error("--", name, " needs KEY=VALUE, such as threads=4");
  std::pair option(setting.substr(0, equals), setting.substr(equals + 1));
  Settings().set(option.first, option.second);
  return option;
}

OptionList option_list(const Arguments& arguments, Side side) {
  OptionList options;
  for (const std::string name : {"option", side == Side::source ? "source-option" : "target-option"}) {
    for (const std::string& setting : arguments.all(name))
      options.values.push_back(parse_store_option(name, setting));
  }
  return options;
}

netcdf::Caller command_line_caller(bool speaks) {
  const auto notify = [speaks](const std::string& note) {
    if (speaks) print_error("note: " + note);
  };
  const auto spell = [](std::string_view setting) {
    std::string option = concat("--", setting == "format" ? "zarr-" : "", setting);
    std::replace(option.begin(), option.end(), '_', '-');
    return option;
  };
  return {notify, spell, false};
}

std::shared_ptr<Store> open_operand(const std::string& url, Mode mode, const Settings& settings) {
  const bool may_be_remote_file = !local_path(url) && netcdf::has_netcdf_suffix(url);
  const auto open_zarr = [&] {
    auto store = open_store(url, mode, settings);
    // A web server shows only now that no store is there.
    if (may_be_remote_file && !store->traits().can_list && !Catalog(*store).find_declared(""))
      store->fail(Kind::not_found, "", "there is no Zarr store here");
    return store;
  };
  try {
    return netcdf::open_files_or(open_zarr, url, mode, settings, command_line_caller());
  } catch (netcdf::NoJoinDimension& error) {
    error.append(" in copy, and otherwise with --option join=DIMENSION");
    throw;
  } catch (const Error& error) {
    if (error.kind() != Kind::not_found || !may_be_remote_file) throw;
    throw usage_error(error.what());
  }
}

std::shared_ptr<Hierarchy> open_hierarchy(const Arguments& arguments, Mode mode, Side side) {
  const Settings settings = Settings::resolve(option_list(arguments, side));
  const std::string& url = arguments.operands[side == Side::source ? 0 : 1];
  return std::make_shared<Hierarchy>(open_operand(url, mode, settings), settings);
}

std::string node_path(Hierarchy& hierarchy, std::string_view operand) {
  return hierarchy.store().with_error_context("", [&] { return normal_path(operand); });
}

bool is_array(Hierarchy& hierarchy, const std::string& path) {
  const auto record = hierarchy.catalog().find(path);
  return record && record->kind == NodeKind::array;
}

std::shared_ptr<Node> open_node(const std::shared_ptr<Hierarchy>& hierarchy, std::string_view operand) {
  const std::string path = node_path(*hierarchy, operand);
  if (is_array(*hierarchy, path)) return std::make_shared<Array>(hierarchy, path);
  return std::make_shared<Node>(hierarchy, path, NodeKind::group);
}

Json stored_attributes(Node& node) {
  const netcdf::SourceStore* files = netcdf::files_of(node.hierarchy());
  return files != nullptr ? files->attributes_of(node.path()) : *node.attributes();
}

void require_zarr(const Hierarchy& hierarchy, std::string_view what) {
  if (netcdf::files_of(hierarchy) == nullptr) return;
  hierarchy.store().fail(Kind::wrong_kind, "", "this is a netCDF file, and only a Zarr store has ", what,
                         "; import it first with: zarrctl copy FILE STORE");
}

Array open_array(const Arguments& arguments) {
  const auto hierarchy = open_hierarchy(arguments);
  return {hierarchy, node_path(*hierarchy, arguments.node)};
}

}  // namespace zarrctl
