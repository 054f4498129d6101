// Tries codecs on a sample of the stored chunks.
#include <cmath>
#include <ctime>

#include "base/pieces.h"
#include "cf/number.h"
#include "codec/codec_text.h"
#include "codec/registry.h"
#include "copy/nodes.h"
#include "inspect/inspection.h"
#include "inspect/listed_array.h"
#include "tree/builder.h"

namespace zarr::core {
namespace {

// Every Zarr library reads these.
constexpr const char* usual_codecs[] = {"none",
                                        "blosc:cname=lz4",
                                        "blosc:cname=lz4,shuffle=bitshuffle",
                                        "blosc",
                                        "blosc:shuffle=bitshuffle",
                                        "blosc:clevel=3",
                                        "blosc:clevel=5",
                                        "zstd:1",
                                        "zstd:3",
                                        "zstd:9",
                                        "gzip:5"};
constexpr int64_t most_samples = 512;

// Each figure is scaled from the sample to all that is stored.
struct CodecTrial {
  std::optional<std::string> codec;         // empty: each array's own
  std::optional<Precision> precision = {};  // to which reals are rounded before it
  double values_bytes = 0;
  double stored_bytes = 0;
  double write_seconds = 0;
  double read_seconds = 0;
  bool is_lossy = false;
  LargestErrors errors = {};

  void add(const CodecTrial& sample, double weight) {
    values_bytes += weight * sample.values_bytes;
    stored_bytes += weight * sample.stored_bytes;
    write_seconds += weight * sample.write_seconds;
    read_seconds += weight * sample.read_seconds;
    is_lossy = is_lossy || sample.is_lossy;
    errors.add(sample.errors);
  }
};

// Of this thread's own work, so that a busy machine matters little. What is quick is tried again, when warm.
double cpu_seconds_of(FunctionRef<void()> work) {
  const auto now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  };
  double least = HUGE_VAL;
  for (int tries = 0; tries < 2 && (tries == 0 || least < 0.01); ++tries) {
    const double start = now();
    work();
    least = std::min(least, now() - start);
  }
  return std::max(least, 1e-9);
}

// The codecs that the innermost chunks go through.
std::string own_codec_text(const Layout& layout) { return print_codec_text(layout.codecs()); }

// `rounded_attributes` are those of the array, or null if a copy would not round it.
Layout trial_layout(const ArraySnapshot& array, const Shape& shape, const CodecTrial& trial,
                    const Json* rounded_attributes) {
  const std::optional<std::string>& codec = trial.codec;
  const ArrayMetadata& own = array.layout->metadata;
  ArrayBuilder builder;
  builder.type = own.type.with_byte_order(false);
  builder.shape = shape;
  builder.chunks = shape;
  builder.codecs = parse_codec_text(codec.value_or(own_codec_text(*array.layout)));
  if (trial.precision && rounded_attributes != nullptr)
    add_rounding(builder.codecs, trial.precision->limited_to(own.type), own.type, *rounded_attributes);
  ArrayMetadata metadata = builder.describe(own.format);
  metadata.fill = own.fill;
  metadata.missing = own.missing;
  metadata.valid = own.valid;
  return {std::move(metadata), array.io->settings().max_chunk_bytes,
          codec ? Strictness::builder : Strictness::stored};
}

CodecTrial try_codec(const Layout& layout, Bytes elements) {
  const Shape& shape = layout.metadata.shape;
  const DataType& type = layout.metadata.type;
  const Selection all = Selection::whole(shape, type.size);
  Team alone(1);
  const Context context{.team = alone, .max_chunk_bytes = SIZE_MAX / 2, .store_fill_chunks = true};
  CodecTrial trial;
  Buffer stored;
  trial.write_seconds = cpu_seconds_of([&] {
    Encoded encoded;
    layout.chain().write({shape, shape, all, {elements.data()}}, nullptr, encoded, context);
    stored = join_pieces(encoded.pieces);
  });
  const Buffer decoded(elements.size());
  Arena text;
  const StringKeeper keeper(text);
  trial.read_seconds = cpu_seconds_of([&] {
    MemorySource source(stored.span());
    layout.chain().read(source, shape, all, {decoded.data(), type.is_variable() ? &keeper : nullptr},
                        context);
  });
  trial.stored_bytes = static_cast<double>(stored.size());
  trial.is_lossy = !type.is_variable() && as_text(decoded.span()) != as_text(elements);
  if (trial.is_lossy) trial.errors = largest_errors(type, elements, decoded.span());
  size_t bytes = type.is_variable() ? 0 : elements.size();
  for (size_t at = 0; type.is_variable() && at < elements.size(); at += type.size)
    bytes += sizeof(uint32_t) + load<StringCell>(&elements[at]).size();
  trial.values_bytes = static_cast<double>(bytes);
  return trial;
}

// Number `i` of `count` places below `total`: one in each stretch, but not at even steps, which could always
// fall on the same part of a map.
int64_t sampled_place(int64_t i, int64_t count, int64_t total) {
  constexpr double golden = 0.6180339887498949;
  const int64_t begin = static_cast<int64_t>(Wide{total} * i / count);
  const int64_t end = static_cast<int64_t>(Wide{total} * (i + 1) / count);
  return begin + static_cast<int64_t>(std::fmod(0.5 + golden * static_cast<double>(i), 1) *
                                      static_cast<double>(end - begin));
}

// A huge chunk is sampled by its middle.
Box cut_to_size(Box box, size_t element_bytes, size_t most_bytes) {
  for (size_t axis = 0; axis < box.count.size(); ++axis) {
    const auto parts = static_cast<int64_t>(divide_up(byte_count(box.count, element_bytes), most_bytes));
    const int64_t length = std::max<int64_t>(1, box.count[axis] / parts);
    box.start[axis] += (box.count[axis] - length) / 2;
    box.count[axis] = length;
  }
  return box;
}

// Adds one array to the trials, by a sample of about `sample_bytes`.
void tune_array(const ListedArray& array, const Json* rounded_attributes, size_t sample_bytes,
                size_t most_bytes, std::vector<CodecTrial>& trials, Meter& meter) {
  Team team = choose_team(array.snapshot);
  const size_t element_bytes = array.snapshot.layout->metadata.type.size;
  const size_t unit_bytes =
      std::min(byte_count(array.snapshot.layout->largest_unit(), element_bytes), most_bytes);
  const auto wanted = std::min(static_cast<int64_t>(divide_up(sample_bytes, unit_bytes)), most_samples);
  const int64_t chunk_count = std::min(wanted, array.chunks.size());
  const double chunk_weight = static_cast<double>(array.chunks.size()) / static_cast<double>(chunk_count);

  const auto sample_chunk = [&](OpenChunk& chunk) {
    std::vector<Box> units;
    chunk.visit_units([&](const Box& unit) { units.push_back(chunk.inside_array(unit)); });
    const auto total = static_cast<int64_t>(units.size());
    const int64_t count = std::min(divide_up(wanted, chunk_count), total);
    for (int64_t i = 0; i < count; ++i) {
      const Box& unit = units[sampled_place(i, count, total)];
      const Box box = cut_to_size(unit, element_bytes, most_bytes);
      const double weight = chunk_weight *
                            static_cast<double>(size_of_shape(unit.count) / size_of_shape(box.count)) *
                            static_cast<double>(total) / static_cast<double>(count);
      chunk.read(box, [&](Bytes elements) {
        for (CodecTrial& trial : trials) {
          array.snapshot.with_error_context([&] {
            const auto make = [&] {
              return trial_layout(array.snapshot, box.count, trial, rounded_attributes);
            };
            trial.add(try_codec(trial.codec ? from_caller(make) : make(), elements), weight);
          });
          meter.add(static_cast<int64_t>(sample_bytes) / (chunk_count * count));
        }
      });
    }
  };
  int64_t place = 0;
  int64_t taken = 0;
  array.chunks.for_each([&](const Shape& index) {
    if (taken == chunk_count || place++ != sampled_place(taken, chunk_count, array.chunks.size())) return;
    ++taken;
    array.snapshot.io->with_chunk(array.snapshot, index, team, sample_chunk);
  });
}

// Those that hold a share of the bytes that matters.
std::vector<ListedArray> arrays_to_tune(const Inspection& inspection, Meter& meter) {
  std::vector<ListedArray> arrays;
  int64_t largest = 0;
  for (const std::string& path : nodes_from(*inspection.hierarchy, inspection.path)) {
    if (const auto array = array_at(inspection.hierarchy, join_key(inspection.path, path)))
      largest = std::max(largest, arrays.emplace_back(array->snapshot(), meter).bytes);
  }
  std::erase_if(arrays, [&](const ListedArray& array) { return array.bytes <= largest / 200; });
  return arrays;
}

// The attributes of the arrays that a copy would round, by their paths from the inspected node.
std::map<std::string, Json> find_rounded_arrays(const Inspection& inspection) {
  std::map<std::string, Json> rounded;
  if (!inspection.precision) return rounded;
  const CopyRequest copy{
      .source = inspection.hierarchy, .source_path = inspection.path, .precision = inspection.precision};
  for (const CopiedNode& node : find_copied_nodes(copy, 0)) {
    if (node.array && !node.is_coordinate && can_be_rounded(node.array->layout->metadata.type))
      rounded[node.name] = node.record.attributes;
  }
  return rounded;
}

// A codec that loses digits itself is tried as it is.
CodecTrial new_trial(const std::string& codec, const Inspection& inspection) {
  const std::vector<CodecSpec> codecs = parse_codec_text(codec);
  return {codec,
          std::any_of(codecs.begin(), codecs.end(), may_lose_digits) ? std::nullopt : inspection.precision};
}

Report report_trials(std::vector<CodecTrial> trials, const std::optional<std::string>& own_codec,
                     double bandwidth) {
  std::stable_sort(trials.begin(), trials.end(),
                   [](const CodecTrial& a, const CodecTrial& b) { return a.stored_bytes < b.stored_bytes; });
  const auto rank = [&](const CodecTrial& trial) {
    const double seconds = trial.write_seconds + trial.read_seconds + 2 * trial.stored_bytes / bandwidth;
    // A small gain is not worth a copy, and may be noise.
    return std::pair(trial.is_lossy && !trial.precision, trial.codec ? seconds : 0.95 * seconds);
  };
  const auto best =
      std::min_element(trials.begin(), trials.end(),
                       [&](const CodecTrial& a, const CodecTrial& b) { return rank(a) < rank(b); });
  Report report;
  for (const CodecTrial& trial : trials) {
    ReportRow& row = report.emplace_back();
    if (trial.codec || own_codec) row.text("codec", trial.codec ? *trial.codec : *own_codec);
    row.count("bytes", std::round(trial.stored_bytes)).real("ratio", trial.values_bytes / trial.stored_bytes);
    row.real("write_speed", trial.values_bytes / trial.write_seconds)
        .real("read_speed", trial.values_bytes / trial.read_seconds);
    row.integer("current", trial.codec ? 0 : 1).integer("lossy", trial.is_lossy ? 1 : 0);
    row.real("absolute_error", trial.errors.absolute).real("relative_error", trial.errors.relative);
    row.integer("rounded", trial.precision ? 1 : 0);
    row.integer("recommended", &trial == &*best ? 1 : 0);
  }
  return report;
}

}  // namespace

Report run_tune(const Inspection& inspection) {
  // A netCDF file has no codec of Zarr's to keep.
  std::vector<CodecTrial> trials(inspection.hierarchy->store().traits().is_stand_in ? 0 : 1);
  for (const std::string& codec : inspection.codecs) trials.push_back(new_trial(codec, inspection));
  for (const char* codec : usual_codecs) {
    if (inspection.codecs.empty()) trials.push_back(new_trial(codec, inspection));
  }
  return run_metered(inspection.progress, [&](Meter& meter) {
    const std::vector<ListedArray> arrays = arrays_to_tune(inspection, meter);
    long double bytes = 0;
    for (const ListedArray& array : arrays) bytes += static_cast<long double>(array.bytes);
    const long double share = std::min(1.0L, static_cast<long double>(inspection.sample_bytes) / bytes);
    meter.expect(capped(share * bytes * static_cast<long double>(trials.size())));
    const std::map<std::string, Json> rounded = find_rounded_arrays(inspection);
    std::set<std::string> own_codecs;
    for (const ListedArray& array : arrays) {
      const int64_t sample_bytes =
          std::max<int64_t>(1, capped(share * static_cast<long double>(array.bytes)));
      const auto found = rounded.find(std::string(relative_to(array.snapshot.path, inspection.path)));
      tune_array(array, found != rounded.end() ? &found->second : nullptr, sample_bytes,
                 std::max(inspection.sample_bytes / 2, size_t{1} << 16), trials, meter);
      own_codecs.insert(own_codec_text(*array.snapshot.layout));
    }
    if (trials[0].values_bytes == 0)
      inspection.hierarchy->store().fail(Kind::not_found, inspection.path,
                                         "no chunk is stored, so there is nothing to try codecs on");
    return report_trials(trials, own_codecs.size() == 1 ? std::optional(*own_codecs.begin()) : std::nullopt,
                         static_cast<double>(inspection.bandwidth));
  });
}

}  // namespace zarr::core
