// Writes a program's man page in roff, and its completion in bash.
#include "cli/program.h"

namespace zarrctl {
namespace {

// Lines of running text. What a user might copy keeps its ASCII hyphens and quotes.
std::string roff_text(std::string_view text) {
  const std::map<char, const char*> escapes = {{'\\', "\\e"},  {'-', "\\-"},   {'\'', "\\(aq"},
                                               {'"', "\\(dq"}, {'`', "\\(ga"}, {'^', "\\(ha"},
                                               {'~', "\\(ti"}};
  std::string roff;
  for (const char letter : text) {
    if (letter == '.' && (roff.empty() || roff.back() == '\n')) roff += "\\&";
    const auto escape = escapes.find(letter);
    roff += escape != escapes.end() ? escape->second : std::string(1, letter);
  }
  return roff;
}

std::string roff_option(const Option& option) {
  return ".TP\n\\fB\\-\\-" + roff_text(option.name) + "\\fR" +
         (option.value != nullptr ? " \\fI" + roff_text(option.value) + "\\fR" : "") + '\n' +
         roff_text(concat(option.about, short_flag(option).empty() ? "" : "; also ", short_flag(option))) +
         '\n';
}

std::string roff_command(const std::string& program, const Command& command) {
  std::string roff = ".SS \"" + roff_text(program + ' ' + synopsis(command)) + "\"\n" +
                     roff_text(command.summary + std::string(".\n") + command.details) + '\n';
  for (const Option& option : command.options) roff += roff_option(option);
  roff += ".PP\nExamples:\n.RS 4\n";
  const std::string start = ".ti -2\n" + program + ' ';
  for (const std::string& example : command.examples) roff += start + roff_text(example) + '\n';
  return roff + ".RE\n";
}

constexpr std::string_view closing_sections = R"(.SH ENVIRONMENT
.TP
.B ZARR_OPTIONS
Defaults for the store options, as threads=4,fsync=true.
.TP
.B ZARR_NETCDF_PATHS, ZARR_NETCDF_CODEC, ZARR_NETCDF_FORMAT
.TQ
.B ZARR_NETCDF_KEEP_BITS, ZARR_NETCDF_ABSOLUTE_ERROR, ZARR_NETCDF_RELATIVE_ERROR
Defaults for the options of run, which sets them for its program.
.TP
.B NO_COLOR
If set, a plot in the terminal is plain text.
.TP
.B COLORTERM
If truecolor or 24bit, a plot in the terminal has all colours, and otherwise 256.
.SH "EXIT STATUS"
.TP
.B 0
Success.
.TP
.B 1
The store or its data is at fault, a check found a difference, or the output could not be written.
.TP
.B 2
Wrong usage.
.SH "SEE ALSO"
docs/cli.md in the source of libzarr.
)";

// What the shell offers for a value: "files", "folders", "nodes", "=" and words, or "-" for nothing.
std::string completion_kind(const Option& option) {
  const std::string value = option.choices != nullptr ? option.choices : option.value;
  if (value == "FILE") return "files";
  if (value == "FOLDER") return "folders";
  if (value == "PATH" || value == "NODE" || value == "NAMES") return "nodes";
  return value.find('|') != std::string::npos ? '=' + value : "-";
}

std::string completion_case(const Command& command) {
  std::string text = std::string("    ") + command.name + ")\n      options=(";
  for (const Option& option : all_options(command))
    text += std::string(" [--") + option.name + "]='" +
            (option.value != nullptr ? completion_kind(option) : "") + '\'';
  if (command.operands.ends_options) return text + " )\n      places=( programs ) most=9999 ;;\n";
  text += " )\n      places=(";
  for (const std::string_view word : split(command.operands.usage, ' '))
    text += word.find("NODE") != std::string_view::npos ? " nodes" : " files";
  return text + " ) most=" + std::to_string(std::min<size_t>(command.operands.most, 9999)) + " ;;\n";
}

constexpr std::string_view completion_script =
#include "completion.bash.inc"
    ;

}  // namespace

std::string man_page(const Program& program) {
  const std::string name = program.name;
  std::string roff = ".TH ZARRCTL 1 \"\" \"libzarr " + std::string(ZARR_VERSION_TEXT) +
                     "\" \"User Commands\"\n.nh\n.ad l\n.SH NAME\n" + name +
                     " \\- look into, copy, check and plot Zarr stores\n.SH SYNOPSIS\n.B " + name +
                     "\nCOMMAND " + program.operands + " [options]\n.br\n.B " + name +
                     "\n\\-\\-help | \\-\\-version\n.SH DESCRIPTION\n" + roff_text(program.about) +
                     "\n.SH OPTIONS\nEvery command takes these:\n";
  for (const Option& option : all_options({})) roff += roff_option(option);
  roff += ".SH COMMANDS\n";
  for (const Command& command : program.commands) roff += roff_command(name, command);
  return roff.append(closing_sections);
}

std::string bash_completion(const Program& program) {
  std::string script(completion_script);
  std::string names;
  std::string cases;
  for (const Command& command : program.commands) {
    names += std::string("|") + command.name;
    cases += completion_case(command);
  }
  for (const auto& [mark, text] :
       {std::pair<std::string, std::string>{"|COMMANDS", names}, {"    # CASES\n", cases}})
    script.replace(script.find(mark), mark.size(), text);
  return script;
}

}  // namespace zarrctl
