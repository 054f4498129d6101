#include "cli/stores.h"

#include "cli/commands/copy_operands.h"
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

std::shared_ptr<Hierarchy> open_hierarchy(const Arguments& arguments, Mode mode, Side side) {
  const Settings settings = Settings::resolve(option_list(arguments, side));
  const std::string& url = arguments.operands[side == Side::source ? 0 : 1];
  try {
    return std::make_shared<Hierarchy>(open_store(url, mode, settings), settings);
  } catch (const Error& error) {
    if (error.kind() != Kind::invalid_argument) refuse_as_store(url);
    throw;
  }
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

Array open_array(const Arguments& arguments) {
  const auto hierarchy = open_hierarchy(arguments);
  return {hierarchy, node_path(*hierarchy, arguments.node)};
}

}  // namespace zarrctl
