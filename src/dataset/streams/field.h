// A field that the model samples: it checks each sample, and hands it to the accumulators that use it.
#pragma once

#include <atomic>

#include "base/elements/converter.h"
#include "dataset/streams/accumulator.h"
#include "dataset/streams/layout.h"
#include "dataset/streams/stream_plan.h"

namespace zarr::core {

struct Sample {
  enum class Form {
    whole,    // all cells, in C order
    strided,  // all cells, as `block` lays them out
    blocks    // those that this process holds; `layouts` has the offset, shape and strides of each block
  };
  Form form;
  std::optional<Type> type;  // empty: the field's own
  Bytes buffer;
  CellBlock block = {};
  size_t rank = 0;
  ShapeView layouts = {};
};

// One thread at a time may use it.
class SampledField {
 public:
  explicit SampledField(const StreamPlan::Field& plan);

  const StreamPlan::Field& plan() const { return plan_; }
  bool is_used() const { return is_used_; }
  void note_use() { is_used_ = true; }

  // How many cells this process samples. Empty until it is known.
  std::optional<size_t> held_cells() const { return held_cells_; }
  void hold(size_t cells, std::vector<Accumulator*> users);

  // If it throws, no accumulator has changed. It allocates only for the first sample of another type.
  void take(const Sample& sample, double weight);

  std::atomic<bool> is_sampled{false};  // in the current step

 private:
  void check(const Sample& sample, Type type) const;
  void add(size_t first_cell, const SampleRun& run, double weight) const;
  void add_row(size_t first_cell, const Byte* row, size_t count, int64_t stride, Type type,
               double weight) const;

  const StreamPlan::Field& plan_;
  SampleRun::Marks marks_ = SampleRun::no_marks;
  bool is_used_ = false;
  std::optional<size_t> held_cells_;
  std::vector<Accumulator*> users_;
  Type widened_type_ = Type::float64;
  std::unique_ptr<Converter> widener_;  // from that to float64
};

}  // namespace zarr::core
