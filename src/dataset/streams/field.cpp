#include "dataset/streams/field.h"

#include "base/memory/strided_copy.h"
#include "dataset/labels.h"

namespace zarr::core {
namespace {

// So many cells stay in the nearest cache from one accumulator to the next.
constexpr size_t cells_for_all_users = 4096;
constexpr size_t cells_gathered_at_once = 512;

bool is_plain_real(Type type) { return type == Type::float32 || type == Type::float64; }

// Calls visit(block) for each.
template <class Visit>
void for_each_block(const Sample& sample, ShapeView field_shape, size_t element_bytes, const Visit& visit) {
  if (sample.form == Sample::Form::strided) return visit(sample.block);
  if (sample.form == Sample::Form::whole) {
    const int64_t count = element_count(field_shape);
    const auto stride = static_cast<int64_t>(element_bytes);
    return visit(CellBlock{{&count, 1}, {&stride, 1}});
  }
  for (ShapeView rest = sample.layouts; !rest.empty(); rest = rest.subspan(1 + 2 * sample.rank))
    visit(CellBlock{rest.subspan(1, sample.rank), rest.subspan(1 + sample.rank, sample.rank), rest[0]});
}

}  // namespace

SampledField::SampledField(const StreamPlan::Field& plan) : plan_(plan) {
  if (!plan.missing) return;
  // A model in double precision may hold the mark as it was declared, or as the field's type rounds it.
  Byte element[sizeof(double)];
  Number::of_real(*plan.missing).store(plan.type, element);
  marks_ = {*plan.missing, Number::load_one(plan.type, element).real()};
}

void SampledField::hold(size_t cells, std::vector<Accumulator*> users) {
  held_cells_ = cells;
  users_ = std::move(users);
}

void SampledField::check(const Sample& sample, Type type) const {
  const size_t size = implied_size(type);
  if (sample.form == Sample::Form::whole && sample.buffer.size() != byte_count(plan_.shape, size))
    throw Error(Kind::invalid_argument, "the buffer's size is ", sample.buffer.size(), " bytes, but shape ",
                plan_.shape, " with elements of ", size, " bytes needs ", byte_count(plan_.shape, size));
  if (sample.form == Sample::Form::strided)
    MemoryLayout::require_shape(sample.block.shape, plan_.shape, plan_.dimensions);
  size_t cells = 0;
  for_each_block(sample, plan_.shape, size, [&](const CellBlock& block) {
    cells = checked_add(cells, checked_cell_count(block, size, sample.buffer.size()));
  });
  if (cells != held_cells_)
    throw Error(Kind::invalid_argument, "the sample has ", cells, " cells, but this process holds ",
                held_cells_.value_or(0));
}

void SampledField::take(const Sample& sample, double weight) {
  if (!sample.type && plan_.is_packed)
    throw Error(Kind::invalid_argument,
                "it is packed, but samples are not; give unpacked values, and their type");
  const Type type = sample.type.value_or(plan_.type);
  if (type > Type::float64)
    throw Error(Kind::invalid_argument, "the memory type of a sample must be an integer or a real type");
  check(sample, type);
  if (!is_plain_real(type) && type != widened_type_) {
    widener_ = make_numeric_converter(type, Type::float64);
    widened_type_ = type;
  }
  size_t done = 0;
  for_each_block(sample, plan_.shape, implied_size(type), [&](const CellBlock& block) {
    for_each_row(block, [&](int64_t offset, size_t count, int64_t stride) {
      add_row(done, sample.buffer.data() + offset, count, stride, type, weight);
      done += count;
    });
  });
  for (Accumulator* const user : users_) user->end_sample(weight);
}

void SampledField::add(size_t first_cell, const SampleRun& run, double weight) const {
  for (Accumulator* const user : users_) user->add(first_cell, run, weight);
}

void SampledField::add_row(size_t first_cell, const Byte* row, size_t count, int64_t stride, Type type,
                           double weight) const {
  const size_t size = implied_size(type);
  const bool is_dense = stride == static_cast<int64_t>(size);
  const size_t most = is_dense && is_plain_real(type) ? cells_for_all_users : cells_gathered_at_once;
  Byte gathered[cells_gathered_at_once * sizeof(double)];
  Byte widened[cells_gathered_at_once * sizeof(double)];
  for (size_t done = 0; done < count; done += most) {
    const size_t now = std::min(most, count - done);
    const Byte* values = row + static_cast<int64_t>(done) * stride;
    if (!is_dense) {
      with_element_size(size, [&](auto bytes) {
        for (size_t i = 0; i < now; ++i)
          std::memcpy(gathered + i * bytes, values + static_cast<int64_t>(i) * stride, bytes);
      });
      values = gathered;
    }
    if (!is_plain_real(type)) {
      widener_->convert(values, widened, now);
      values = widened;
    }
    add(first_cell + done, {values, now, type == Type::float32, marks_}, weight);
  }
}

}  // namespace zarr::core
