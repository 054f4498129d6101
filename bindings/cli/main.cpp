// zarrctl: picks the command, and turns failures into a message and an exit status.
#include <zarr.h>

#include <new>

#include "command.h"
#include "failure.h"
#include "handles.h"
#include "progress.h"

namespace zarrctl {
namespace {

std::string overview(const std::vector<Command>& commands) {
  std::vector<Words> rows;
  Words examples;
  for (const Command& command : commands) {
    rows.push_back({command.name, command.summary});
    examples.push_back(command.examples.front());
  }
  return "Usage: zarrctl COMMAND STORE [NODE] [options]\n\n"
         "Looks into Zarr v2 and v3 stores. STORE is a folder, a .zip file or a URL. NODE is the path of\n"
         "an array or group in it, and by default the root.\n\nCommands:\n" +
         columns(rows, "  ") + "\nExamples:\n  zarrctl " + join(examples, "\n  zarrctl ") +
         "\n\n\"zarrctl COMMAND --help\" gives a command's options, and \"zarrctl --version\" the version.\n"
         "The exit status is 0 on success, 1 for a data or store error, and 2 for wrong usage.\n";
}

const Command& find_command(const std::vector<Command>& commands, std::string_view name) {
  if (name.starts_with('-')) throw UsageError(unknown_name("option", name, {"--help", "--version"}));
  Words names;
  for (const Command& command : commands) {
    if (command.name == name) return command;
    names.emplace_back(command.name);
  }
  throw UsageError(unknown_name("command", name, names));
}

int dispatch(int argc, char** argv, Output& out) {
  const std::vector<Command> commands = {info_command(),  tree_command(),   cat_command(),
                                         attrs_command(), chunk_command(),  consolidate_command(),
                                         copy_command(),  verify_command(), diff_command(),
                                         stats_command(), tune_command(),   plot_command()};
  if (argc < 2) throw UsageError("a command is needed; see \"zarrctl --help\"");
  const std::string_view first = argv[1];
  if (first == "--version") {
    out << "zarrctl " << zarr_version() << '\n';
    out << "stores: " << join(take(get<zarr_names*>(zarr_features_stores)), " ") << '\n';
    out << "codecs: " << join(take(get<zarr_names*>(zarr_features_codecs)), " ") << '\n';
  } else if (first == "--help" || first == "-h" || first == "help") {
    out << (argc > 2 ? help_text(find_command(commands, argv[2])) : overview(commands));
  } else {
    const Command& command = find_command(commands, first);
    const Arguments arguments = parse_arguments(command, argc - 1, argv + 1);
    if (!arguments.has("help")) return command.run(arguments, out);
    out << help_text(command);
  }
  return 0;
}

}  // namespace
}  // namespace zarrctl

int main(int argc, char** argv) {
  using namespace zarrctl;
  try {
    Output out;
    const int status = dispatch(argc, argv, out);
    out.finish();
    return status;
  } catch (const UsageError& error) {
    print_error(error.what());
    return exit_usage;
  } catch (const std::bad_alloc&) {
    print_error("out of memory");
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  end_if_interrupted();
  return exit_failure;
}
