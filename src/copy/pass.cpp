#include "copy/pass.h"

namespace zarr::core {
namespace {

constexpr size_t most_per_round = 4096;
constexpr size_t bytes_per_round = size_t{256} << 20;

Team team_for(const PassSide& from, const PassSide& to, size_t threads, size_t lanes, size_t spare_bytes) {
  return choose_team(
      std::array{&from.snapshot, &to.snapshot},
      {.threads = std::min(threads, lanes), .chunks_in_flight = lanes, .spare_bytes = spare_bytes});
}

// Runs work(this worker's share), which counts blank chunks, for each round. All workers end it together.
void in_rounds(const ChunkSet& tasks, size_t per_worker, const PassSetting& setting,
               FunctionRef<int64_t(const std::vector<const Shape*>&)> work, RoundDone finished) {
  const WorkerGroup& workers = setting.workers;
  in_batches(tasks, per_worker * workers.size, [&](const std::vector<Shape>& round) {
    const auto counts = workers.share([&] {
      std::vector<const Shape*> own;
      for (size_t i = (workers.own + setting.first_worker) % workers.size; i < round.size();
           i += workers.size)
        own.push_back(&round[i]);
      setting.meter.add(0);
      setting.before_round();
      return concat(work(own));
    });
    int64_t blank_chunks = 0;
    for (const std::string& count : counts) blank_chunks += parse_number<int64_t>(count).value_or(0);
    finished(round.back(), blank_chunks);
  });
}

int64_t bytes_of_chunk(const Tiling& chunks, const Shape& index, size_t element_bytes) {
  return checked_multiply(chunks.elements_of(index), static_cast<int64_t>(element_bytes));
}

bool encloses(const Box& outer, const Box& inner) {
  for (size_t axis = 0; axis < outer.start.size(); ++axis) {
    const int64_t offset = inner.start[axis] - outer.start[axis];
    if (offset < 0 || offset + inner.count[axis] > outer.count[axis]) return false;
  }
  return true;
}

// Makes the target's chunks block by block. Invariant: it holds at most `pass.blocks_at_once` blocks.
class Recoder {
 public:
  Recoder(const PassSource& from, const PassSide& to, const ChunkSet& chunks, const ChunkSet& units,
          const Pass& pass, const PassSetting& setting)
      : from_(from),
        target_(to.snapshot),
        chunks_(chunks),
        units_(units),
        pass_(pass),
        meter_(setting.meter),
        chunk_tiling_(to.chunks()),
        unit_tiling_(to.units()),
        element_bytes_(to.snapshot.layout->metadata.type.size),
        known_{.stored = from.stored,
               .fill = from.fill,
               .must_still_exist = from.is_exact,
               .is_memory_tight = true,
               .fetches_ahead = pass.lanes > setting.threads,
               .meter = &setting.meter},
        team_(team_for(from, to, setting.threads, pass.lanes, pass.spare_bytes)),
        buffers_(pass.blocks_at_once) {}

  // Each lane keeps its buffer, so that its pages are faulted in once. Returns the number of blank chunks.
  int64_t run(const std::vector<const Shape*>& blocks) {
    std::atomic<size_t> next{0};
    team_.for_each(std::min(buffers_.size(), blocks.size()), [&](size_t lane) {
      try {
        for (size_t i = next++; i < blocks.size(); i = next++) make_block(*blocks[i], buffers_[lane]);
      } catch (...) {
        next = blocks.size();
        throw;
      }
    });
    return blank_chunks_.exchange(0);
  }

 private:
  // The least box around the block's units that matter.
  Box box_of_block(const Shape& block) const {
    Box indices{block, pass_.block};
    for (size_t axis = 0; axis < block.size(); ++axis) {
      indices.start[axis] *= pass_.block[axis];
      indices.count[axis] = std::min(pass_.block[axis], chunks_.counts()[axis] - indices.start[axis]);
    }
    Shape low(block.size(), INT64_MAX);
    Shape high(block.size(), 0);
    visit_box(indices, [&](const Shape& chunk) {
      if (!chunks_.contains(chunk)) return;
      visit_box(unit_tiling_.chunks_touching(chunk_tiling_.box_of(chunk)), [&](const Shape& unit) {
        if (!units_.contains(unit)) return;
        for (size_t axis = 0; axis < unit.size(); ++axis) {
          low[axis] = std::min(low[axis], unit[axis]);
          high[axis] = std::max(high[axis], unit[axis]);
        }
      });
    });
    Box box = unit_tiling_.box_of(low);
    const Box last = unit_tiling_.box_of(high);
    for (size_t axis = 0; axis < block.size(); ++axis)
      box.count[axis] = last.start[axis] + last.count[axis] - box.start[axis];
    return box;
  }

  void make_block(const Shape& block, Buffer& buffer) {
    const Box box = box_of_block(block);
    if (const size_t bytes = byte_count(box.count, element_bytes_); bytes > buffer.size()) {
      buffer = {};
      buffer = Buffer::exactly(bytes);
    }
    Arena text;
    const StringKeeper keeper(text);
    const ArraySnapshot& source = from_.snapshot;
    source.io->read(source, select_box({moved_by(from_.window.start, box.start), box.count}, element_bytes_),
                    {buffer.data(), source.layout->metadata.type.is_variable() ? &keeper : nullptr},
                    {.known = &known_, .team = &team_});
    target_.io->create_chunks(target_, select_box(box, element_bytes_), {buffer.data()}, chunks_, team_,
                              [&](const Shape& index, bool is_stored) {
                                if (!is_stored) ++blank_chunks_;
                                meter_.add(bytes_of_chunk(chunk_tiling_, index, element_bytes_));
                              });
    if (from_.is_used_up) erase_within(box);
  }

  // Their pages then serve the target's files, and those that have not reached the disk never do.
  void erase_within(const Box& box) {
    const Tiling tiling = from_.chunks();
    std::vector<std::string> keys;
    visit_box(tiling.chunks_touching(box), [&](const Shape& index) {
      const Box chunk = tiling.box_of(index);
      if (from_.stored.contains(index) && encloses(box, chunk)) keys.push_back(from_.snapshot.key_of(index));
    });
    erase_at_once(from_.snapshot.store(), keys);
  }

  const PassSource& from_;
  const ArraySnapshot& target_;
  const ChunkSet& chunks_;
  const ChunkSet& units_;
  const Pass& pass_;
  Meter& meter_;
  const Tiling chunk_tiling_;
  const Tiling unit_tiling_;
  const size_t element_bytes_;
  const KnownChunks known_;
  Team team_;
  std::vector<Buffer> buffers_;
  std::atomic<int64_t> blank_chunks_{0};
};

}  // namespace

int64_t bytes_in(const PassSide& side, const ChunkSet& chunks) {
  const Tiling tiling = side.chunks();
  int64_t bytes = 0;
  chunks.for_each([&](const Shape& index) {
    bytes = checked_add(bytes, bytes_of_chunk(tiling, index, side.snapshot.layout->metadata.type.size));
  });
  return bytes;
}

void erase_at_once(Store& store, std::span<const std::string> keys) {
  constexpr size_t lanes = 16;
  overlap_requests(keys.size(), lanes, [&](size_t i) { store.erase(keys[i]); });
}

void copy_stored(const PassSource& from, const PassSide& to, const ChunkSet& chunks, size_t lanes,
                 size_t spare_bytes, const PassSetting& setting) {
  Team team = team_for(from, to, setting.threads, lanes, spare_bytes);
  const Tiling tiling = to.chunks();
  const Shape first = from.chunks().all_chunks().start;
  Store& source = from.snapshot.store();
  in_rounds(
      chunks, most_per_round, setting,
      [&](const std::vector<const Shape*>& own) {
        team.for_each(own.size(), [&](size_t i) {
          const std::string key = from.snapshot.key_of(moved_by(*own[i], first));
          const auto copy = [&](Value& value) {
            to.snapshot.store().put(to.snapshot.key_of(*own[i]), value.whole());
          };
          if (!from.snapshot.io->with_stored(key, {}, copy)) {
            source.with_error_context(key, [&] {
              if (from.is_exact) fail_vanished_chunk();
              from.snapshot.require_readable_absence();
            });
          }
          setting.meter.add(bytes_of_chunk(tiling, *own[i], to.snapshot.layout->metadata.type.size));
        });
        return int64_t{0};
      },
      [](const Shape&, int64_t) {});
}

void recode(const PassSource& from, const PassSide& to, const ChunkSet& chunks, const ChunkSet& units,
            const Pass& pass, const PassSetting& setting, RoundDone finished) {
  const Box all{Shape(pass.block.size()), chunks.counts()};
  const ChunkSet blocks = overlapping(chunks, {Grid::regular(Shape(pass.block.size(), 1)), all},
                                      {Grid::regular(pass.block), all});
  const size_t turns =
      std::max<size_t>(std::min(most_per_round, bytes_per_round / pass.block_bytes) / pass.blocks_at_once, 1);
  Recoder recoder(from, to, chunks, units, pass, setting);
  in_rounds(
      blocks, turns * pass.blocks_at_once, setting,
      [&](const std::vector<const Shape*>& own) { return recoder.run(own); }, finished);
}

}  // namespace zarr::core
