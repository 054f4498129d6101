#include "dataset/resample/reduction.h"

#include "chunks/checked_write.h"
#include "dataset/streams/accumulator.h"
#include "tree/read.h"

namespace zarr::core {
namespace {

// Smaller chunks of a result would cost more for their files than for their values.
constexpr size_t least_result_cells = size_t{1} << 16;
constexpr size_t usual_read_bytes = size_t{2} << 20;
constexpr size_t compressor_allowance = size_t{2} << 20;
// The sums of so many cells stay in the nearest cache while the steps of a read are added.
constexpr size_t cells_through_all_steps = 2048;

// Lays `box` out with the time first, whichever axis that is.
Query with_time_first(const Box& box, size_t time_axis, size_t element_bytes) {
  Query query = Query::box(box.start, box.count);
  Shape step = box.count;
  step[time_axis] = 1;
  query.strides = {c_strides(step, element_bytes), 0};
  query.strides->bytes[time_axis] = static_cast<int64_t>(byte_count(step, element_bytes));
  return query;
}

}  // namespace

// Gives a tile's steps in order, and reads each chunk once.
class Reduction::Reader {
 public:
  Reader(const Reduction& job, Box tile, size_t cells, int64_t end, Team& team)
      : job_(job),
        box_(std::move(tile)),
        cells_(cells),
        end_(end),
        team_(team),
        values_(Buffer::exactly(std::min(job.steps_at_once_, end) * cells * job.element_bytes_)) {
    const std::vector<std::string>& missing = job.packing_.missing;
    for (size_t i = 0; job.is_read_as_stored_ && i < missing.size(); ++i)
      marks_.at(i) = Number::load_one(job.packing_.stored.code, as_bytes(missing[i]).data()).real();
  }

  void add_to(Accumulator& sums, const SourcePeriod& period) {
    const std::vector<double>& weights = job_.periods_.weights;
    const size_t size = job_.element_bytes_;
    for (int64_t first = period.first, end = 0; first < period.first + period.count; first = end) {
      if (first >= held_.start + held_.count) read_from(first);
      end = std::min(period.first + period.count, held_.start + held_.count);
      for (size_t cell = 0; cell < cells_; cell += cells_through_all_steps) {
        for (int64_t step = first; step < end; ++step) {
          const Byte* const values = values_.data() + ((step - held_.start) * cells_ + cell) * size;
          sums.add(cell,
                   {values, std::min(cells_through_all_steps, cells_ - cell), size == sizeof(float), marks_},
                   weights[step]);
        }
      }
      for (int64_t step = first; step < end; ++step) sums.end_sample(weights[step]);
    }
  }

 private:
  void read_from(int64_t step) {
    const int64_t at_once = job_.steps_at_once_;
    held_ = {step, std::min(end_, (step / at_once + 1) * at_once) - step};
    box_.start[job_.time_axis_] = held_.start;
    box_.count[job_.time_axis_] = held_.count;
    const Query query = with_time_first(box_, job_.time_axis_, job_.element_bytes_);
    const bool is_plain = job_.is_read_as_stored_;
    BufferDestination destination(is_plain ? std::nullopt : std::optional(Type::float64), values_.span(),
                                  is_plain ? nullptr : job_.packing_.unpacker(Type::float64));
    read_array(job_.source_.array, &query, destination, ReadPolicy{.uses_cache = false, .team = &team_});
  }

  const Reduction& job_;
  Box box_;
  const size_t cells_;
  const int64_t end_;
  Team& team_;
  const Buffer values_;
  SampleRun::Marks marks_ = SampleRun::no_marks;
  Range held_{0, 0};
};

Reduction::Reduction(const VariablePart& source, size_t time_axis, const SourcePeriods& periods,
                     CellMethod method, size_t task_bytes, size_t threads)
    : source_(source),
      time_axis_(time_axis),
      periods_(periods),
      method_(method),
      packing_(source.encoding.packing_of_valid()) {
  const Type type = packing_.stored.code;
  is_read_as_stored_ = (type == Type::float32 || type == Type::float64) && !packing_.is_scaled() &&
                       !packing_.valid_range && packing_.missing.size() <= SampleRun::no_marks.size();
  element_bytes_ = is_read_as_stored_ ? packing_.stored.size : sizeof(double);

  const Shape& shape = source.window.count;
  tile_ = source.array.layout->largest_unit();
  for (size_t axis = 0; axis < shape.size(); ++axis)
    tile_[axis] = std::clamp<int64_t>(shape[axis], 1, std::max<int64_t>(tile_[axis], 1));
  const auto chunk_steps = static_cast<size_t>(std::exchange(tile_[time_axis], 1));
  // A slow store needs many chunks in one read, to have many requests in flight.
  const bool is_slow = source.array.store().traits().requests_in_flight > 0;
  const size_t read_bytes = std::min(usual_read_bytes * (is_slow ? 8 : 1), task_bytes / 16);
  const size_t wanted_cells = std::min(4 * least_result_cells, read_bytes / (chunk_steps * element_bytes_));
  for (size_t axis = shape.size(); axis-- > 0;) {
    const auto times = static_cast<int64_t>(std::max<size_t>(wanted_cells / tile_cells(), 1));
    if (axis != time_axis) tile_[axis] = std::clamp<int64_t>(shape[axis], 1, tile_[axis] * times);
  }
  for (size_t axis = 0; axis < shape.size(); ++axis)
    tile_counts_.push_back(axis == time_axis ? 1 : divide_up(shape[axis], tile_[axis]));
  const size_t result_cells = std::min(least_result_cells, read_bytes / sizeof(double));
  tile_[time_axis] =
      static_cast<int64_t>(std::clamp<size_t>(result_cells / tile_cells(), 1, periods.periods.size()));

  const size_t chunks_bytes = chunk_steps * tile_cells() * element_bytes_;
  size_t chunks = std::max<size_t>(read_bytes / chunks_bytes, 1);
  steps_at_once_ = static_cast<int64_t>(chunk_steps);
  plan_runs();
  // Idle threads can then take whole chunks of a read.
  if (task_count() < threads) chunks = std::max(chunks, std::min(threads, task_bytes / 4 / chunks_bytes));
  if (method != CellMethod::point) steps_at_once_ *= static_cast<int64_t>(chunks);
}

size_t Reduction::tile_cells() const {
  return std::max<int64_t>(element_count(tile_) / tile_[time_axis_], 1);
}

// Two runs both decode the chunk in which they meet, so a run is several chunks long.
void Reduction::plan_runs() {
  const std::vector<SourcePeriod>& periods = periods_.periods;
  run_starts_ = {0};
  for (size_t next = tile_[time_axis_]; next < periods.size(); next += tile_[time_axis_]) {
    const int64_t first = periods[next].first;
    if (first % steps_at_once_ == 0 || first - periods[run_starts_.back()].first >= 8 * steps_at_once_)
      run_starts_.push_back(next);
  }
  run_starts_.push_back(periods.size());
}

size_t Reduction::scratch_bytes() const {
  const Layout& layout = *source_.array.layout;
  return 2 * std::max(byte_count(layout.largest_unit(), layout.metadata.type.size),
                      byte_count(tile_, sizeof(double)));
}

size_t Reduction::memory_bytes() const {
  return tile_cells() * (steps_at_once_ * element_bytes_ + Accumulator::planes_of(method_) * sizeof(double)) +
         byte_count(tile_, sizeof(double)) + scratch_bytes() + compressor_allowance;
}

void Reduction::run(size_t task, Variable& result, double least_valid, Team& team, Meter& meter) const {
  const auto tiles = std::max<size_t>(element_count(tile_counts_), 1);
  Box box{unflatten_index(static_cast<int64_t>(task % tiles), tile_counts_), tile_};
  for (size_t axis = 0; axis < tile_.size(); ++axis) {
    box.start[axis] *= tile_[axis];
    box.count[axis] =
        axis == time_axis_ ? 1 : std::min(tile_[axis], source_.window.count[axis] - box.start[axis]);
  }
  const auto cells = static_cast<size_t>(element_count(box.count));
  const size_t end = run_starts_[task / tiles + 1];
  const SourcePeriod& last = periods_.periods[end - 1];
  Reader reader(*this, box, cells, last.first + last.count, team);
  Accumulator sums(method_, cells);
  std::vector<double> results(cells * tile_[time_axis_]);
  for (size_t first = run_starts_[task / tiles]; first < end; first += tile_[time_axis_]) {
    const size_t count = std::min<size_t>(tile_[time_axis_], end - first);
    for (size_t i = 0; i < count; ++i) {
      const SourcePeriod& period = periods_.periods[first + i];
      reader.add_to(sums, period);
      // Steps that are not there count as missing ones.
      sums.finish(least_valid / (period.coverage * period.fraction), std::span(results).subspan(i * cells));
      sums.clear();
      meter.add(period.count * static_cast<int64_t>(cells * packing_.stored.size));
    }
    box.start[time_axis_] = static_cast<int64_t>(first);
    box.count[time_axis_] = static_cast<int64_t>(count);
    const Query query = with_time_first(box, time_axis_, sizeof(double));
    const Bytes bytes(reinterpret_cast<const Byte*>(results.data()), count * cells * sizeof(double));
    write_array(result.array().snapshot(), &query, *result.input(Type::float64, bytes, false),
                {.may_wait = false, .is_exclusive = true, .team = &team});
  }
}

}  // namespace zarr::core
