// Translates the options of "copy" into a request.
#include "cli/commands/copy_arguments.h"

#include "base/option_values.h"
#include "cli/escape.h"
#include "cli/progress.h"
#include "cli/slice.h"
#include "copy/choices.h"
#include "netcdf/jobs/file_names.h"
#include "store/url.h"

namespace zarrctl {
namespace {

// The items of every use of a comma-separated option.
Words items_of(const Arguments& arguments, const char* option) {
  Words items;
  for (const std::string& list : arguments.all(option)) {
    for (std::string& item : parse_list(list)) items.push_back(std::move(item));
  }
  return items;
}

// "12x6x6" and "12 6 6" are several lengths.
Words lengths_in(const Words& items) {
  if (items.size() != 1 || items[0].find_first_not_of("-0123456789xX ") != std::string::npos) return items;
  const std::string text = lower_case(items[0]);
  const bool has_x = text.find('x') != std::string::npos;
  Words lengths;
  for (const std::string_view length : split(text, has_x ? 'x' : ' ')) {
    if (has_x || !length.empty()) lengths.emplace_back(length);
  }
  return lengths.empty() ? items : lengths;
}

// Either all "name=value", or all without a name. A length may also be "name:value".
class AxisList {
 public:
  AxisList(const Arguments& arguments, const char* option, const char* example)
      : option_(option), example_(example) {
    const bool has_lengths = std::string_view(option) != "region";
    const Words items = items_of(arguments, option);
    for (const std::string_view item : has_lengths ? lengths_in(items) : items) {
      const size_t equals =
          has_lengths && item.find('=') == std::string::npos ? item.rfind(':') : item.rfind('=');
      if (equals != std::string::npos) names.emplace_back(without_quotes(trim(item.substr(0, equals))));
      values.emplace_back(trim(item.substr(equals + 1)));
    }
    if (!names.empty() && names.size() != values.size()) refuse("it mixes names and positions");
  }

  int64_t number(std::string_view text) const {
    const auto value = parse_number<int64_t>(trim(text));
    if (!value) refuse(quote(text) + " is not a whole number");
    return *value;
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw usage_error("--", option_, ": ", cause, "; write it like ", example_);
  }

  Words names;
  Words values;

 private:
  const char* option_;
  const char* example_;
};

ByAxis<int64_t> lengths_of(const AxisList& list) {
  Shape given;
  for (const std::string& value : list.values) given.push_back(list.number(value));
  ByAxis<int64_t> lengths;
  for (size_t i = 0; i < list.names.size(); ++i) choose_length(lengths, list.names[i], given[i]);
  if (list.names.empty() && !given.empty()) lengths.placed = checked_lengths(given, given.size());
  return lengths;
}

// "start:stop", either of which may be left out, or one position.
Stretch stretch_of(const AxisList& list, std::string_view text) {
  constexpr int64_t to_the_end = Stretch::to_the_end;
  const size_t colon = text.find(':');
  const int64_t start = colon == 0 ? 0 : list.number(text.substr(0, colon));
  if (colon == std::string_view::npos)
    return {start, start == -1 || start == to_the_end ? to_the_end : start + 1};
  return {start, colon + 1 == text.size() ? to_the_end : list.number(text.substr(colon + 1))};
}

ByAxis<Stretch> region_of(const AxisList& list) {
  std::vector<Stretch> given;
  for (const std::string& value : list.values) given.push_back(stretch_of(list, value));
  ByAxis<Stretch> region;
  for (size_t i = 0; i < list.names.size(); ++i) region.named[checked_dimension(list.names[i])] = given[i];
  if (list.names.empty() && !given.empty()) region.placed = given;
  return region;
}

// Several netCDF files are joined into one source instead.
bool appends_stores(const Arguments& arguments) {
  return arguments.has("append") && !netcdf::names_netcdf(arguments.operands[0]);
}

}  // namespace

std::vector<Option> copy_options() {
  return {{"chunks", "LENGTHS", "new chunks, as time=365,lat=36 or 365,36,36; -1 is a whole axis"},
          {"shards", "LENGTHS", "new shards, written as for --chunks, or none"},
          {"codec", "CODEC", "a new codec, such as zstd:3 or blosc:cname=lz4"},
          {"keep-bits", "N", "round reals to N bits of mantissa; coordinates are left alone"},
          {"absolute-error", "E", "round reals so that none is off by more than E, in its own units"},
          {"relative-error", "E", "round reals so that none is off by more than E times itself, as 0.001"},
          {"zarr-format", "2|3", "the format of the copy"},
          {"variables", "NAMES", "only these, with all that describes them, as temperature,wind"},
          select_option,
          {"region", "RANGES", "only these positions, as time=0:365,lat=-10: or 0:365,:,:"},
          {"node", "PATH", "the array or group to copy; by default the root"},
          {"to", "PATH", "where in DST it goes; by default the root"},
          {"if-exists", "fail|replace|skip|update", "what to do about a node that is there; by default fail"},
          {"append", nullptr, "add the steps of each SRC to DST, all or nothing; an absent DST is created"},
          {"resume", nullptr, "go on with an interrupted copy"},
          {"max-memory", "SIZE", "for all threads together, such as 256M; by default 1G"},
          {"temporary", "FOLDER", "where a temporary store may go"},
          {"metadata-only", nullptr, "create the groups and arrays, but copy no values"},
          {"dry-run", nullptr, "print the plan, and change nothing"},
          {"join", "DIMENSION", "what several netCDF files join along; by default their time"},
          {"unpack", nullptr, "apply a netCDF file's scale_factor and add_offset, and store reals"},
          {"source-option", "KEY=VALUE", "as --option, but only for SRC"},
          {"target-option", "KEY=VALUE", "as --option, but only for DST"}};
}

OptionList source_options(const Arguments& arguments) {
  OptionList options = option_list(arguments);
  if (appends_stores(arguments)) {
    if (arguments.has("unpack")) throw usage_error("--unpack applies only where the source is netCDF files");
    return options;
  }
  for (size_t i = 1; i + 1 < arguments.operands.size(); ++i)
    options.values.emplace_back("join_file", arguments.operands[i]);
  if (const auto dimension = arguments.value("join")) options.values.emplace_back("join", *dimension);
  if (arguments.has("unpack")) options.values.emplace_back("unpack", "true");
  return options;
}

CopyRequest copy_request(const Arguments& arguments, std::shared_ptr<Hierarchy> source) {
  CopyRequest request{std::move(source)};
  request.source_path = node_path(*request.source, arguments.value("node").value_or(""));
  for (const auto& [option, key] : {std::pair{"codec", "codec"},
                                    {"keep-bits", "keep_bits"},
                                    {"absolute-error", "absolute_error"},
                                    {"relative-error", "relative_error"},
                                    {"zarr-format", "format"},
                                    {"if-exists", "if_exists"},
                                    {"max-memory", "max_memory"},
                                    {"temporary", "temporary"}}) {
    if (const auto value = arguments.value(option)) request.set(key, *value);
  }
  if (arguments.has("split")) request.set("split", join(arguments.all("split"), ","));
  request.resume = arguments.has("resume");
  request.append = arguments.has("append");
  if (appends_stores(arguments)) {
    request.append_along = arguments.value("join").value_or("");
    const Settings& settings = request.source->settings();
    for (size_t i = 1; i + 1 < arguments.operands.size(); ++i) {
      if (netcdf::names_netcdf(arguments.operands[i]))
        throw usage_error(quote_argument(arguments.operands[i]),
                          ": append stores or netCDF files, but not both at once");
      request.further_sources.push_back(
          std::make_shared<Hierarchy>(open_operand(arguments.operands[i], Mode::read, settings), settings));
    }
  }
  request.metadata_only = arguments.has("metadata-only");
  request.chunks = lengths_of(AxisList(arguments, "chunks", "time=365,lat=36 or 365,36,-1"));
  request.keep_shards = lower_case(arguments.value("shards").value_or("")) != "none";
  if (request.keep_shards)
    request.shards = lengths_of(AxisList(arguments, "shards", "time=365,lat=-1 or none"));
  request.region = region_of(AxisList(arguments, "region", "time=0:365,lat=10:20 or 0:365,:,:"));
  request.select = selected_labels(arguments);
  for (const std::string& name : items_of(arguments, "variables")) choose_variable(request, name);

  request.target_url = arguments.operands.back();
  request.target_options = option_list(arguments, Side::target);
  request.target_path = in_context(without_secrets(arguments.operands.back()),
                                   [&] { return normal_path(arguments.value("to").value_or("")); });
  return request;
}

void plan_or_copy(CopyRequest request, const Arguments& arguments, Output& out) {
  const bool speaks = request.workers.leads();
  if (arguments.has("dry-run")) {
    const std::string plan = netcdf::describe_any_copy(request, command_line_caller(speaks));
    if (speaks) out << printable(plan, "\n");
    return;
  }
  ProgressBar bar("copy", speaks);
  request.progress = bar.progress();
  netcdf::run_any_copy(request, command_line_caller(speaks));
}

}  // namespace zarrctl
