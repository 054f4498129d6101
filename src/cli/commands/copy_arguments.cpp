// Translates the options of "copy" into calls of the library.
#include "cli/commands/copy_arguments.h"

#include <algorithm>
#include <charconv>

#include "cli/escape.h"
#include "cli/failure.h"
#include "cli/progress.h"

namespace zarrctl {
namespace {

// The items of every use of a comma-separated option.
Words items_of(const Arguments& arguments, const char* option) {
  Words items;
  for (const std::string& list : arguments.all(option)) {
    for (size_t begin = 0; begin <= list.size();) {
      const size_t end = std::min(list.find(',', begin), list.size());
      const size_t first = std::min(list.find_first_not_of(' ', begin), end);
      items.push_back(list.substr(first, end - first));
      begin = end + 1;
    }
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
    int64_t value = 0;
    const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (fault != std::errc() || end != text.data() + text.size())
      refuse(quote(text) + " is not a whole number");
    return value;
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw UsageError(std::string("--") + option_ + ": " + cause + "; write it like " + example_);
  }

  Words names;
  Words values;

 private:
  const char* option_;
  const char* example_;
};

void set_lengths(zarr_copy* copy, const AxisList& list, decltype(zarr_copy_set_dimension_chunk) by_name,
                 decltype(zarr_copy_set_chunks) by_position) {
  Shape lengths;
  for (const std::string& value : list.values) lengths.push_back(list.number(value));
  for (size_t i = 0; i < list.names.size(); ++i) check(by_name(copy, list.names[i].c_str(), lengths[i]));
  if (list.names.empty() && !lengths.empty()) check(by_position(copy, rank_of(lengths), lengths.data()));
}

void set_region(zarr_copy* copy, const AxisList& list) {
  Shape starts;
  Shape stops;
  for (const std::string_view value : list.values) {
    const size_t colon = value.find(':');
    const int64_t start = colon == 0 ? 0 : list.number(value.substr(0, colon));
    starts.push_back(start);
    if (colon == std::string_view::npos) {
      stops.push_back(start == -1 || start == INT64_MAX ? INT64_MAX : start + 1);
    } else {
      stops.push_back(colon + 1 == value.size() ? INT64_MAX : list.number(value.substr(colon + 1)));
    }
  }
  for (size_t i = 0; i < list.names.size(); ++i)
    check(zarr_copy_set_dimension_region(copy, list.names[i].c_str(), starts[i], stops[i]));
  if (list.names.empty() && !starts.empty())
    check(zarr_copy_set_region(copy, rank_of(starts), starts.data(), stops.data()));
}

}  // namespace

std::vector<Option> copy_options() {
  return {{"chunks", "LENGTHS", "new chunks, as time=365,lat=36 or 365,36,36; -1 is a whole axis"},
          {"shards", "LENGTHS", "new shards, written as for --chunks, or none"},
          {"codec", "CODEC", "a new codec, such as zstd:3 or blosc:cname=lz4"},
          {"keep-bits", "N", "round reals to N bits of mantissa; coordinates are left alone"},
          {"zarr-format", "2|3", "the format of the copy"},
          {"variables", "NAMES", "only these, with their coordinates, as temperature,wind"},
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

Copy describe_copy(const Arguments& arguments, zarr_store* source) {
  Copy copy(get<zarr_copy*>(zarr_copy_new, source, arguments.value("node").value_or("").c_str()));
  for (const auto& [option, key] : {std::pair{"codec", "codec"},
                                    {"keep-bits", "keep_bits"},
                                    {"zarr-format", "format"},
                                    {"if-exists", "if_exists"},
                                    {"max-memory", "max_memory"},
                                    {"temporary", "temporary"}}) {
    if (const auto value = arguments.value(option)) check(zarr_copy_set(copy.get(), key, value->c_str()));
  }
  if (arguments.has("resume")) check(zarr_copy_set(copy.get(), "resume", "true"));
  if (arguments.has("metadata-only")) check(zarr_copy_set(copy.get(), "metadata_only", "true"));

  set_lengths(copy.get(), AxisList(arguments, "chunks", "time=365,lat=36 or 365,36,-1"),
              zarr_copy_set_dimension_chunk, zarr_copy_set_chunks);
  if (arguments.value("shards") == "none") {
    check(zarr_copy_set(copy.get(), "keep_shards", "false"));
  } else {
    set_lengths(copy.get(), AxisList(arguments, "shards", "time=365,lat=-1 or none"),
                zarr_copy_set_dimension_shard, zarr_copy_set_shards);
  }
  set_region(copy.get(), AxisList(arguments, "region", "time=0:365,lat=10:20 or 0:365,:,:"));
  for (const std::string& name : items_of(arguments, "variables"))
    check(zarr_copy_add_variable(copy.get(), name.c_str()));
  return copy;
}

void set_copy_target(zarr_copy* copy, const Arguments& arguments) {
  check(zarr_copy_set_target_url(copy, arguments.operands.back().c_str(),
                                 store_options(arguments, Side::target).get(),
                                 arguments.value("to").value_or("").c_str()));
}

void plan_or_copy(zarr_copy* copy, const Arguments& arguments, Output& out, bool speaks) {
  if (arguments.has("dry-run")) {
    const std::string plan = take(get<char*>(zarr_copy_plan, copy));
    if (speaks) out << printable(plan, "\n");
    return;
  }
  ProgressBar bar("copy", speaks);
  check(zarr_copy_set_progress(copy, report_progress, &bar, nullptr));
  check(zarr_copy_run(copy));
}

}  // namespace zarrctl
