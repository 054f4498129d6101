// Parses a command's arguments and prints its help.
#include "cli/command.h"

#include <getopt.h>
#include <unistd.h>

#include "base/secrets.h"
#include "cli/stores.h"
#include "store/open.h"

namespace zarrctl {
namespace {

constexpr int operand_code = 1;
constexpr int long_option_code = 256;  // past every short option

std::string flag(const Option& option) { return std::string("--") + option.name; }

// getopt_long also takes the beginning of a name, whose meaning a later release's new option would change.
const Option& spelled_in_full(const std::vector<Option>& options, std::string_view word) {
  const std::string_view given = word.substr(0, word.find('='));
  Words flags;
  for (const Option& option : options) {
    if (flags.emplace_back(flag(option)) == given) return option;
    if (const std::string letter = short_flag(option);
        letter == word || (letter == "-o" && word.starts_with(letter)))
      return option;
  }
  throw usage_error(unknown_word("option", given, flags));
}

// One of an option's choices may be in any case.
std::string plain_value(const Option& option, std::string_view value) {
  const char* choices = option.choices != nullptr ? option.choices : option.value;
  for (const std::string_view choice : split(choices != nullptr ? choices : "", '|')) {
    if (choice == lower_case(value)) return std::string(choice);
  }
  return std::string(value);
}

bool looks_like_option(std::string_view operand) {
  const size_t equals = operand.find('=');
  return starts_with_secret(operand) ||
         (equals != std::string_view::npos && Settings::is_option(operand.substr(0, equals)));
}

// Whether its first name exists, here or in the store that an earlier operand names.
bool begins_with_file(std::string_view operand, const Words& earlier) {
  const std::string name(operand.substr(0, operand.find('/')));
  return access(name.c_str(), F_OK) == 0 ||
         (!earlier.empty() && access(join_key(earlier[0], name).c_str(), F_OK) == 0);
}

}  // namespace

std::string short_flag(const Option& option) {
  const std::string_view name = option.name;
  return name == "help" || name == "output" ? concat('-', name[0]) : "";
}

std::vector<Option> all_options(const Command& command) {
  std::vector<Option> options = command.options;
  options.push_back({"option", "KEY=VALUE", "a store option, such as threads=4; may be repeated"});
  options.push_back({"help", nullptr, "show this help"});
  return options;
}

Arguments parse_arguments(const Command& command, int argc, char** argv) {
  const std::vector<Option> options = all_options(command);
  std::vector<option> table(options.size() + 1);
  for (size_t i = 0; i < options.size(); ++i) {
    table[i] = {options[i].name, options[i].value != nullptr ? required_argument : no_argument, nullptr,
                long_option_code};
  }

  Arguments arguments;
  Words& operands = arguments.operands;
  bool lacks_secret = false;
  while (optind < argc) {
    const char* word = argv[optind];
    // "-" lets options follow operands even with POSIXLY_CORRECT, and ":" leaves the messages to us.
    const int code =
        getopt_long(argc, argv, "-:ho:", table.data(), nullptr);  // NOLINT(concurrency-mt-unsafe)
    if (code == -1) break;
    if (code == operand_code) {
      // Otherwise it would be taken for a store or a node, and be named in a message.
      const std::string_view operand = optarg;
      if (lacks_secret)
        throw usage_error("a store option ends before its value; give it as --option \"KEY=VALUE\"");
      if (looks_like_option(operand) && !begins_with_file(operand, operands))
        throw usage_error(
            "an argument looks like a store option or a secret; give it as --option KEY=VALUE, or put ./ "
            "before a new path");
      lacks_secret = Credentials().set(operand, "") && !begins_with_file(operand, operands);
      operands.emplace_back(operand);
      if (command.operands.ends_options) break;
      continue;
    }
    const Option& option = spelled_in_full(options, word);
    if (std::string_view(word).starts_with("-o=")) ++optarg;
    if (code == ':' || code == '?')
      throw usage_error(flag(option), option.value != nullptr ? " needs a value" : " takes no value");
    arguments.options[option.name].push_back(plain_value(option, optarg != nullptr ? optarg : ""));
    lacks_secret = false;
    if (std::string_view(option.name).ends_with("option")) {
      const auto [key, value] = parse_store_option(option.name, arguments.options[option.name].back());
      lacks_secret = Settings::lacks_secret(key, value);
    }
  }
  operands.insert(operands.end(), argv + optind, argv + argc);

  if (arguments.has("help")) return arguments;
  const Operands& wanted = command.operands;
  if (operands.size() < wanted.least) throw usage_error(command.name, " needs ", wanted.usage);
  if (operands.size() > wanted.most) {
    const std::string& extra = operands[wanted.most];
    if (is_netcdf(extra))
      throw usage_error(command.name, " takes ", wanted.usage,
                        "; to join netCDF files, put their pattern in quotes");
    throw usage_error("unexpected ", quote_if_harmless(extra), " after ", wanted.usage);
  }
  arguments.store = operands[0];
  if (operands.size() == 2) arguments.node = operands[1];
  return arguments;
}

std::string synopsis(const Command& command) {
  return concat(command.name, command.operands.ends_options ? " [options] " : " ", command.operands.usage);
}

std::string help_text(const std::string& program, const Command& command) {
  std::vector<Words> rows;
  for (const Option& option : all_options(command))
    rows.push_back({option.value != nullptr ? flag(option) + ' ' + option.value : flag(option),
                    concat(option.about, short_flag(option).empty() ? "" : "; also ", short_flag(option))});
  const std::string indent = "\n  " + program + ' ';
  return "Usage: " + program + ' ' + synopsis(command) + (command.operands.ends_options ? "" : " [options]") +
         "\n\n" + command.summary + ".\n" + command.details + "\n\nOptions:\n" + columns(rows, "  ") +
         "\nExamples:" + indent + join(command.examples, indent) + '\n';
}

}  // namespace zarrctl
