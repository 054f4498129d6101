#include "copy/pass.h"

#include "index/split.h"

namespace zarr::core {
namespace {

constexpr size_t most_per_round = 4096;
constexpr size_t bytes_per_round = size_t{256} << 20;

Team team_for(const PassSide& from, const PassSide& to, size_t threads, size_t lanes, size_t spare_bytes) {
  for (const PassSide* side : {&from, &to}) {
    if (!side->snapshot.store().traits().any_thread || !side->snapshot.layout->runs_on_any_thread())
      lanes = 1;
  }
  return Team(std::min(threads, lanes), lanes, spare_bytes);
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

[[noreturn]] void fail_vanished() {
  throw Error(Kind::io,
              "the chunk was there when the copy began, but is gone; the source must not change meanwhile");
}

int64_t bytes_of_chunk(const Tiling& chunks, const Shape& index, size_t element_bytes) {
  return checked_multiply(chunks.elements_of(index), static_cast<int64_t>(element_bytes));
}

// For a small file, handing the turn to another lane would cost more than it is likely to save.
bool may_wait_for_disk(const Store& store, uint64_t bytes) {
  return store.traits().is_folder && bytes >= 128 << 10;
}

Bytes fetch_whole(Value& value) {
  const Waiting waiting;
  return value.whole();
}

bool encloses(const Box& outer, const Box& inner) {
  for (size_t axis = 0; axis < outer.start.size(); ++axis) {
    const int64_t offset = inner.start[axis] - outer.start[axis];
    if (offset < 0 || offset + inner.count[axis] > outer.count[axis]) return false;
  }
  return true;
}

class Recoder {
 public:
  Recoder(const PassSource& from, const PassSide& to, const ChunkSet& chunks, const ChunkSet& units,
          const Pass& pass, const PassSetting& setting)
      : from_(from),
        chunks_(chunks),
        units_(units),
        pass_(pass),
        meter_(setting.meter),
        chunk_tiling_(to.chunks()),
        unit_tiling_(to.units()),
        element_bytes_(to.snapshot.layout->metadata.type.size),
        has_spare_lanes_(pass.lanes > setting.threads),
        team_(team_for(from, to, setting.threads, pass.lanes, pass.spare_bytes)),
        reading_(from.snapshot, Direction::read, &team_),
        writing_(to.snapshot, Direction::write, &team_),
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
    read(select_box({moved_by(from_.window.start, box.start), box.count}, element_bytes_),
         {buffer.data(), reading_.layout->metadata.type.is_variable() ? &keeper : nullptr});
    write(select_box(box, element_bytes_), {buffer.data()});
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
    erase_at_once(reading_.store, keys);
  }

  // Ahead of decoding, while another lane computes. A chunk of an impossible size is for the codecs to
  // refuse.
  bool is_worth_fetching(Value& value, ShapeView shape) const {
    return has_spare_lanes_ && !reading_.layout->has_inner_chunks() &&
           may_wait_for_disk(reading_.store, value.size()) &&
           value.size() <= reading_.chain.encoded_size(shape, reading_.context.max_chunk_bytes).bytes;
  }

  void read(const Selection& selection, const Target& target) {
    const Layout& layout = *reading_.layout;
    const Split split(layout.grid, selection);
    team_.for_each(split.size(), [&](size_t number) {
      const Shape index = split.index(number);
      const Selection part = split.part(number);
      if (!from_.stored.contains(index)) return fill_selection(from_.fill, part, target);
      const std::string key = from_.snapshot.key_of(index);
      const Shape shape = layout.grid.chunk_shape(index);
      const bool wants_all = part.covers(layout.grid.chunk_extent(index, layout.metadata.shape));
      reading_.store.retry_if_replaced(key, [&] {
        // A shard may be far larger than the budget.
        const auto value = reading_.store.open(
            key, reading_.chain.first_read(shape, wants_all && !layout.has_inner_chunks()));
        if (!value && from_.is_exact) fail_vanished();
        if (!value || !wants_all || !is_worth_fetching(*value, shape))
          return reading_.read(value.get(), shape, part, target);
        MemorySource fetched(fetch_whole(*value));
        reading_.read(&fetched, shape, part, target);
      });
      meter_.add(0);
    });
  }

  void write(const Selection& selection, const Origin& origin) {
    const Layout& layout = *writing_.layout;
    const Split split(layout.grid, selection);
    team_.for_each(split.size(), [&](size_t number) {
      const Shape index = split.index(number);
      if (!chunks_.contains(index)) return;
      const std::string key = writing_.array.key_of(index);
      const Patch patch{layout.grid.chunk_shape(index),
                        layout.grid.chunk_extent(index, layout.metadata.shape), split.part(number), origin};
      Encoded encoded;
      if (writing_.store.with_error_context(
              key, [&] { return writing_.chain.write(patch, nullptr, encoded, writing_.context); })) {
        std::optional<Waiting> waiting;
        if (may_wait_for_disk(writing_.store, total_bytes(encoded.pieces))) waiting.emplace();
        writing_.store.put(key, encoded.pieces);
      } else {
        ++blank_chunks_;
      }
      meter_.add(bytes_of_chunk(chunk_tiling_, index, element_bytes_));
    });
  }

  const PassSource& from_;
  const ChunkSet& chunks_;
  const ChunkSet& units_;
  const Pass& pass_;
  CopyMeter& meter_;
  const Tiling chunk_tiling_;
  const Tiling unit_tiling_;
  const size_t element_bytes_;
  const bool has_spare_lanes_;
  Team team_;
  ChunkWork reading_;
  ChunkWork writing_;
  std::vector<Buffer> buffers_;
  std::atomic<int64_t> blank_chunks_{0};
};

}  // namespace

CopyMeter::CopyMeter(const Progress& progress, int64_t total, size_t workers)
    : progress_(progress), total_(total), workers_(static_cast<int64_t>(workers)) {}

void CopyMeter::add(int64_t bytes) {
  const int64_t own = own_ += bytes;
  if (total_ == 0 || std::this_thread::get_id() != caller_) return;
  const int64_t done = own < total_ / workers_ ? own * workers_ : total_ - 1;
  const auto now = std::chrono::steady_clock::now();
  if (done - reported_ <= total_ / 1000 && now - reported_at_ < std::chrono::milliseconds(50)) return;
  reported_ = done;
  reported_at_ = now;
  progress_(done, total_);
}

void CopyMeter::finish() { progress_(total_, total_); }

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
          source.retry_if_replaced(key, [&] {
            const auto value = source.open(key);
            if (!value && from.is_exact) fail_vanished();
            if (!value) return from.snapshot.require_readable_absence();
            to.snapshot.store().put(to.snapshot.key_of(*own[i]), value->whole());
          });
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
