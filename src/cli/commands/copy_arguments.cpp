// Translates the options of "copy" into a request.
#include "cli/commands/copy_arguments.h"

#include "cli/escape.h"
#include "cli/progress.h"
#include "copy/choices.h"
#include "copy/copy.h"
#include "store/url.h"

namespace zarrctl {
namespace {

// The items of every use of a comma-separated option.
Words items_of(const Arguments& arguments, const char* option) {
  Words items;
  for (const std::string& list : arguments.all(option)) {
    for (const std::string_view item : split(list, ','))
      items.emplace_back(item.substr(std::min(item.find_first_not_of(' '), item.size())));
  }
  return items;
}

// Either all "name=value", or all without a name.
class AxisList {
 public:
  AxisList(const Arguments& arguments, const char* option, const char* example)
      : option_(option), example_(example) {
    for (const std::string& item : items_of(arguments, option)) {
      const size_t equals = item.rfind('=');
      if (equals != std::string::npos) names.push_back(item.substr(0, equals));
      values.push_back(item.substr(equals + 1));
    }
    if (!names.empty() && names.size() != values.size()) refuse("it mixes names and positions");
  }

  int64_t number(std::string_view text) const {
    const auto value = parse_number<int64_t>(text);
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

}  // namespace

std::vector<Option> copy_options() {
  return {{"chunks", "LENGTHS", "new chunks, as time=365,lat=36 or 365,36,36; -1 is a whole axis"},
          {"shards", "LENGTHS", "new shards, written as for --chunks, or none"},
          {"codec", "CODEC", "a new codec, such as zstd:3 or blosc:cname=lz4"},
          {"keep-bits", "N", "round reals to N bits of mantissa; coordinates are left alone"},
          {"zarr-format", "2|3", "the format of the copy"},
          {"variables", "NAMES", "only these, with all that describes them, as temperature,wind"},
          {"region", "RANGES", "only these positions, as time=0:365,lat=-10: or 0:365,:,:"},
          {"node", "PATH", "the array or group to copy; by default the root"},
          {"to", "PATH", "where in DST it goes; by default the root"},
          {"if-exists", "fail|replace|skip", "what to do about a node that is there; by default fail"},
          {"resume", nullptr, "go on with an interrupted copy"},
          {"max-memory", "SIZE", "for all threads together, such as 256M; by default 1G"},
          {"temporary", "FOLDER", "where a temporary store may go"},
          {"metadata-only", nullptr, "create the groups and arrays, but copy no values"},
          {"dry-run", nullptr, "print the plan, and change nothing"},
          {"source-option", "KEY=VALUE", "as --option, but only for SRC"},
          {"target-option", "KEY=VALUE", "as --option, but only for DST"}};
}

CopyRequest copy_request(const Arguments& arguments, std::shared_ptr<Hierarchy> source) {
  CopyRequest request{std::move(source)};
  request.source_path = node_path(*request.source, arguments.value("node").value_or(""));
  for (const auto& [option, key] : {std::pair{"codec", "codec"},
                                    {"keep-bits", "keep_bits"},
                                    {"zarr-format", "format"},
                                    {"if-exists", "if_exists"},
                                    {"max-memory", "max_memory"},
                                    {"temporary", "temporary"}}) {
    if (const auto value = arguments.value(option)) request.set(key, *value);
  }
  request.resume = arguments.has("resume");
  request.metadata_only = arguments.has("metadata-only");
  request.chunks = lengths_of(AxisList(arguments, "chunks", "time=365,lat=36 or 365,36,-1"));
  request.keep_shards = arguments.value("shards") != "none";
  if (request.keep_shards)
    request.shards = lengths_of(AxisList(arguments, "shards", "time=365,lat=-1 or none"));
  request.region = region_of(AxisList(arguments, "region", "time=0:365,lat=10:20 or 0:365,:,:"));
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
    const std::string plan = describe_copy(request);
    if (speaks) out << printable(plan, "\n");
    return;
  }
  ProgressBar bar("copy", speaks);
  request.progress = bar.progress();
  core::run_copy(request);
}

}  // namespace zarrctl
