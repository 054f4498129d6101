// Picks the command, and turns failures into a message and an exit status.
#include "cli/program.h"

#include "cli/progress.h"
#include "codec/registry.h"
#include "store/open.h"
#include "store/url.h"

namespace zarrctl {
namespace {

std::string overview(const Program& program) {
  const std::string name = program.name;
  std::vector<Words> rows;
  std::string examples;
  for (const Command& command : program.commands) {
    rows.push_back({command.name, command.summary});
    examples += "  " + name + ' ' + command.examples.front() + '\n';
  }
  return "Usage: " + name + " COMMAND " + program.operands + " [options]\n\n" + program.about +
         "\n\nCommands:\n" + columns(rows, "  ") + "\nExamples:\n" + examples + "\n\"" + name +
         " COMMAND --help\" gives a command's options, and \"" + name + " --version\" the version.\n" +
         "The exit status is 0 on success, 1 for a data or store error, and 2 for wrong usage.\n";
}

std::string version_text(const Program& program) {
  return concat(program.name, ' ', ZARR_VERSION_TEXT, "\nstores: ", join(store_kinds(), " "),
                "\ncodecs: ", join(codec_names(), " "), '\n');
}

const Command& find_command(const std::vector<Command>& commands, std::string_view name) {
  if (name.starts_with('-')) throw usage_error(unknown_word("option", name, {"--help", "--version"}));
  Words names;
  for (const Command& command : commands) {
    if (command.name == name) return command;
    names.emplace_back(command.name);
  }
  throw usage_error(unknown_word("command", name, names));
}

int dispatch(const Program& program, int argc, char** argv, Output& out) {
  if (argc < 2) throw usage_error("a command is needed; see \"", program.name, " --help\"");
  const std::string_view first = argv[1];
  std::string answer;
  if (first == "--version") {
    answer = version_text(program);
  } else if (first == "--help" || first == "-h" || first == "help") {
    answer = argc > 2 ? help_text(program.name, find_command(program.commands, argv[2])) : overview(program);
  } else {
    const Command& command = find_command(program.commands, first);
    const Arguments arguments = parse_arguments(command, argc - 1, argv + 1);
    if (!arguments.has("help")) return command.run(arguments, out);
    answer = help_text(program.name, command);
  }
  if (program.speaks) out << answer;
  return 0;
}

// Any argument may be a URL or a store option in the wrong place, and any message may repeat it.
std::string hide_secrets(std::string message, std::span<char*> arguments) {
  for (std::string_view word : arguments) {
    if (word.starts_with("--")) word.remove_prefix(word.find('=') + 1);
    const std::string shown = without_secrets(word);
    for (size_t at = 0; shown != word && (at = message.find(word, at)) != std::string::npos;
         at += shown.size())
      message.replace(at, word.size(), shown);
  }
  return message;
}

}  // namespace

int run_program(const Program& program, int argc, char** argv) {
  try {
    Output out;
    const int status = dispatch(program, argc, argv, out);
    out.finish();
    end_if_interrupted();
    return status;
  } catch (const std::exception&) {
    const Error error = current_error();
    // An invalid argument came from the command line, also if the core refused it.
    const bool is_usage = error.kind() == Kind::invalid_argument;
    if (program.speaks || !is_usage) print_error(hide_secrets(error.what(), {argv + 1, argv + argc}));
    if (is_usage) return exit_usage;
  }
  end_if_interrupted();
  return exit_failure;
}

}  // namespace zarrctl
