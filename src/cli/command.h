// What a command is: one table that drives both its parsing and its help.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/output.h"
#include "cli/wording.h"

namespace zarrctl {

constexpr int exit_failure = 1;  // The data, the store or the output is at fault.
constexpr int exit_usage = 2;    // The command line is at fault.

struct Option {
  const char* name;
  // Its name in the help, or nullptr for a switch. The shell completes FILE and FOLDER as paths, PATH, NODE
  // and NAMES as nodes of the store, and "a|b" as these words.
  const char* value;
  const char* about;
  const char* choices = nullptr;  // "a|b", where that is too long for `value`
};

struct Arguments {
  Words operands;
  std::string store;  // the first operand
  std::string node;   // the second
  std::map<std::string, Words> options;

  bool has(const std::string& name) const { return options.contains(name); }
  Words all(const std::string& name) const { return has(name) ? options.at(name) : Words(); }
  // The last one given.
  std::optional<std::string> value(const std::string& name) const {
    return has(name) ? std::optional(options.at(name).back()) : std::nullopt;
  }
};

struct Operands {
  const char* usage = "STORE [NODE]";
  size_t least = 1;
  size_t most = 2;
  bool ends_options = false;  // All from the first on are operands, as for another program.
};

struct Command {
  const char* name;
  const char* summary;
  const char* details;
  std::vector<Option> options;  // besides --option and --help
  Words examples;               // what follows "zarrctl"; the first also goes in the tool's help
  int (*run)(const Arguments&, Output&);
  Operands operands = {};
};

// Such as "-o", or "".
std::string short_flag(const Option& option);

// With --option and --help.
std::vector<Option> all_options(const Command& command);

// `argv[0]` is the command's name. Throws a usage_error().
Arguments parse_arguments(const Command& command, int argc, char** argv);

// Such as "cat STORE [NODE]".
std::string synopsis(const Command& command);

std::string help_text(const std::string& program, const Command& command);

Command attrs_command();
Command cat_command();
Command chunk_command();
Command consolidate_command();
Command copy_command();
Command delete_command();
Command diff_command();
Command info_command();
Command move_command();
Command plot_command();
Command resample_command();
Command run_command();
Command stats_command();
Command tree_command();
Command tune_command();
Command verify_command();

}  // namespace zarrctl
