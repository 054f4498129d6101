// zarrctl resample: daily, monthly and other statistics over time.
#include "dataset/resample/resample.h"

#include "base/option_values.h"
#include "cli/commands/copy_arguments.h"
#include "cli/progress.h"
#include "codec/codec_text.h"
#include "netcdf/jobs/file_names.h"
#include "store/pending.h"

namespace zarrctl {
namespace {

template <class Parse>
auto parse_resample_option(const Arguments& arguments, const std::string& name, const Parse& parse) {
  const auto value = arguments.value(name);
  if (!value) throw usage_error("--", name, " is needed, as in --every month --method mean");
  return in_context("--" + name, [&] { return from_caller([&] { return parse(*value); }); });
}

ResampleRequest resample_request(const Arguments& arguments) {
  ResampleRequest request{nullptr, "", parse_resample_option(arguments, "every", Frequency::parse),
                          parse_resample_option(arguments, "method", parse_cell_method)};
  const auto read = [&](const char* name, auto& setting, const auto& parse) {
    if (arguments.has(name)) setting = parse_resample_option(arguments, name, parse);
  };
  read("least-valid", request.least_valid, [](const std::string& text) {
    const auto fraction = parse_number<double>(trim(text));
    if (!fraction) refuse_value(text, "a fraction, such as 0.8");
    return checked_least_valid(*fraction);
  });
  read("codec", request.encoding.codecs, [](const std::string& text) { return parse_codec_text(text); });
  read("zarr-format", request.format, parse_format);
  read("max-memory", request.max_memory, parse_size);
  request.time = name_of(arguments.value("join").value_or(""));
  for (const std::string& list : arguments.all("variables")) {
    for (std::string& name : parse_list(list)) request.variables.push_back(std::move(name));
  }
  return request;
}

// A folder takes its name only once it is whole.
std::shared_ptr<Hierarchy> create_result(const Arguments& arguments) {
  const std::string& url = arguments.operands.back();
  Settings settings = Settings::resolve(option_list(arguments, Side::target));
  const auto path = local_path(url);
  settings.all_or_nothing = path && !is_zip(*path);
  return std::make_shared<Hierarchy>(open_committable_store(url, Mode::create_new, settings, nullptr),
                                     settings);
}

int run_resample(const Arguments& arguments, Output&) {
  ResampleRequest request = resample_request(arguments);
  if (netcdf::export_path(arguments.operands.back()))
    throw usage_error(
        "the result is a Zarr store; make a netCDF file of it afterwards with: zarrctl copy STORE FILE.nc");
  OptionList options = source_options(arguments);
  // A store has nothing to join, so there the option only names its time.
  if (!netcdf::names_netcdf(arguments.operands[0]))
    std::erase_if(options.values, [](const auto& option) { return option.first == "join"; });
  const Settings settings = Settings::resolve(options);
  auto source = open_operand(arguments.store, Mode::read, settings);
  // One file with a scalar time is one step, as it would be among others.
  if (const auto* const file = dynamic_cast<netcdf::SourceStore*>(source.get())) {
    if (auto stepped = file->with_time_axis()) source = std::move(stepped);
  }
  request.source = std::make_shared<Hierarchy>(source, settings);
  request.path = node_path(*request.source, arguments.value("node").value_or(""));
  const netcdf::Caller caller = command_line_caller();
  if (netcdf::SourceStore* const files = netcdf::files_of(*request.source)) {
    const CopyRequest whole{
        .source = request.source, .source_path = request.path, .variables = request.variables};
    request.reserved_memory = netcdf::library_bytes(files->check_copy(whole, caller.notify));
  }
  Resampling resampling(std::move(request));
  const auto result = create_result(arguments);
  for (const std::string& note : resampling.notes()) caller.notify(note);
  ProgressBar bar("resample");
  resampling.run(result, bar.progress());
  return 0;
}

}  // namespace

Command resample_command() {
  return {
      "resample",
      "Make a new store of means, extremes or sums over days, months and the like",
      "SRC is a store, or netCDF files, which are joined along time. Missing values are skipped cell by\n"
      "cell, and steps with time bounds count by their length. A period that is not whole gets the bounds\n"
      "of what it has. Variables without time are copied.",
      {{"every", "PERIOD", "such as day, month, season, year, \"6 hours\" or \"10 steps\""},
       {"method", "METHOD", "mean, minimum, maximum, sum, standard_deviation, or point for the first step",
        "mean|minimum|maximum|sum|standard_deviation|point"},
       {"least-valid", "FRACTION", "make a cell missing where less of its period is valid, as 0.8"},
       {"variables", "NAMES", "only these, with all that describes them, as temperature,wind"},
       {"node", "PATH", "the group to resample; by default the root"},
       {"join", "DIMENSION", "the time, if that is not evident"},
       {"codec", "CODEC", "of the result, such as zstd:3"},
       {"zarr-format", "2|3", "of the result; by default that of SRC"},
       {"max-memory", "SIZE", "for all threads together, such as 256M; by default 1G"},
       {"source-option", "KEY=VALUE", "as --option, but only for SRC"},
       {"target-option", "KEY=VALUE", "as --option, but only for DST"}},
      {"resample climate.zarr monthly.zarr --every month --method mean",
       "resample climate.zarr wettest.zarr --every season --method maximum --variables precipitation"},
      run_resample,
      {"SRC... DST", 2, SIZE_MAX}};
}

}  // namespace zarrctl
