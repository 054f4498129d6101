#include "codec/blosc_source.h"

#include <algorithm>
#include <array>

#include "codec/blosc_seal.h"

namespace zarr::core {

BloscSource::BloscSource(Source& encoded, const Context& context) : encoded_(encoded), team_(context.team) {
  // Parts take at least one more request, which a small chunk does not repay.
  if (!encoded.has_parts() || encoded.size() <= 4 * encoded.request_cost()) {
    in_memory_ = encoded.whole();
    read_table(in_memory_);
  } else {
    std::array<Byte, 4096> start;
    encoded.read(0, start);
    read_table(start);
  }
  if (!checksums_.empty()) context.note_checksum();
  if (context.audit != nullptr && !header_.suits_library())
    throw Error(Kind::corrupt,
                "the chunk's header is damaged, so other libraries refuse it; rewrite the chunk");
}

void BloscSource::read_table(Bytes start) {
  header_ = BloscHeader::parse(start, encoded_.size());
  if (header_.has(BloscHeader::plain_copy)) return;
  Buffer longer;
  const auto reach = [&](size_t end) {
    if (end <= start.size()) return;
    longer = Buffer(end);
    encoded_.read(0, longer.span());
    start = longer.span();
  };
  reach(std::min(blosc_seal_end(header_), header_.encoded_bytes));
  offsets_.resize(header_.blocks());
  copy_bytes(start.subspan(BloscHeader::bytes, 4 * offsets_.size()),
             reinterpret_cast<Byte*>(offsets_.data()));
  size_t first_block = header_.encoded_bytes;
  for (const uint32_t offset : offsets_) {
    if (offset < header_.table_end() || offset >= header_.encoded_bytes)
      throw Error(Kind::corrupt, "the chunk's table of blocks is damaged");
    first_block = std::min<size_t>(first_block, offset);
  }
  reach(first_block);
  checksums_ = read_blosc_seal(header_, start, first_block);
  if (std::is_sorted(offsets_.begin(), offsets_.end())) return;
  sorted_offsets_ = offsets_;
  std::sort(sorted_offsets_.begin(), sorted_offsets_.end());
}

// A block's offset and size. It ends where the next begins.
std::pair<size_t, size_t> BloscSource::locate(size_t block) const {
  const std::vector<uint32_t>& sorted = sorted_offsets_.empty() ? offsets_ : sorted_offsets_;
  const auto next = std::upper_bound(sorted.begin(), sorted.end(), offsets_[block]);
  return {offsets_[block], (next == sorted.end() ? header_.encoded_bytes : *next) - offsets_[block]};
}

std::vector<BloscSource::Need> BloscSource::find_needs(std::span<const Request> requests) const {
  std::vector<Need> needs;
  for (size_t i = 0; i < requests.size(); ++i) {
    if (requests[i].into.empty()) continue;
    const size_t last = (requests[i].end() - 1) / header_.block_bytes;
    for (size_t block = requests[i].offset / header_.block_bytes; block <= last; ++block) {
      if (needs.empty() || block > needs.back().block) needs.push_back({block, i, i});
      // Requests are sorted, so from this one's first block on the list has no gaps.
      needs[needs.size() - 1 - (needs.back().block - block)].end_request = i + 1;
    }
  }
  return needs;
}

void BloscSource::read_sorted(std::span<const Request> requests) {
  if (header_.has(BloscHeader::plain_copy)) {
    std::vector<Request> copy(requests.begin(), requests.end());
    MemorySource fetched(in_memory_);
    return SliceSource(in_memory_.empty() ? encoded_ : fetched, BloscHeader::bytes, size()).read(copy);
  }
  // A stripe of blocks is fetched at once, and stays in the processor's cache until it is decoded.
  const std::vector<Need> needs = find_needs(requests);
  const size_t stripe = std::max<size_t>(1, 64 * encoded_.request_cost() / header_.block_bytes);
  team_.for_each(divide_up(needs.size(), stripe), [&](size_t i) {
    decode(std::span(needs).subspan(i * stripe, std::min(stripe, needs.size() - i * stripe)), requests);
  });
}

void BloscSource::decode(std::span<const Need> needs, std::span<const Request> requests) {
  Buffer fetched;
  if (in_memory_.empty()) {
    size_t total = 0;
    for (const Need& need : needs) total += locate(need.block).second;
    fetched = Buffer(total);
    std::vector<Request> ranges;
    Byte* to = fetched.data();
    for (const Need& need : needs) {
      const auto [offset, size] = locate(need.block);
      if (ranges.empty() || ranges.back().end() != offset) ranges.push_back({offset, {to, 0}});
      to += size;
      ranges.back().into = {ranges.back().into.data(), to};
    }
    encoded_.read(ranges);
  }
  size_t used = 0;
  for (const Need& need : needs) {
    const auto [offset, size] = locate(need.block);
    const Bytes stored =
        in_memory_.empty() ? fetched.span().subspan(used, size) : in_memory_.subspan(offset, size);
    if (!checksums_.empty()) check_blosc_block(need.block, stored, checksums_[need.block]);
    decode_blosc_block(header_, need.block, stored,
                       requests.subspan(need.first_request, need.end_request - need.first_request));
    used += size;
  }
}

}  // namespace zarr::core
