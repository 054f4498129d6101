#include "codec/deflate/stream.h"

#include <cmath>

#include "base/shape.h"
#include "codec/deflate/coders.h"
#include "codec/deflate/survey.h"

namespace zarr::core {
namespace deflating {
namespace {

constexpr size_t most_stripe_bytes = 1 << 20;
constexpr size_t trial_bytes = 16 << 10;
constexpr size_t least_tried_bytes = 384 << 10;

std::vector<Stripe> cut_stripes(Bytes in, size_t planes) {
  if (in.size() / planes < least_surveyed_bytes) planes = 1;
  const size_t plane_bytes = in.size() / planes;
  const size_t count = planes * std::max<size_t>(1, divide_up(plane_bytes, most_stripe_bytes));
  const size_t per_plane = count / planes;
  const auto start_of = [&](size_t i) {
    return i == count ? in.size() : i / per_plane * plane_bytes + i % per_plane * (plane_bytes / per_plane);
  };
  std::vector<Stripe> stripes(count);
  for (size_t i = 0; i < count; ++i)
    stripes[i] = {in.subspan(start_of(i), start_of(i + 1) - start_of(i)), i + 1 == count};
  return stripes;
}

double share_of(size_t size, Bytes in) { return static_cast<double>(size) / static_cast<double>(in.size()); }

struct Trial {
  Coder winner = nullptr;
  double share = 0;  // that it left of the piece
};

// Looks for a fast coder that does as well as zlib with a piece from the middle, behind a full window.
Trial hold_trial(const Survey& survey, Bytes in, int level, Byte* scratch) {
  const Bytes both = in.subspan(in.size() / 2, window_bytes + trial_bytes);
  const Bytes window = both.first(window_bytes);
  const Bytes piece = both.last(trial_bytes);
  double zlibs = 0;
  for (const Coder coder : {isal_coder, survey.needs_short_repeats() ? code_short_repeats : nullptr}) {
    if (coder == nullptr) continue;
    const double share =
        share_of(coder({both, true}, scratch), piece) - share_of(coder({window, true}, scratch), piece);
    if (share < 0.35) break;  // Among so many repeats, zlib's search all but always wins.
    if (zlibs == 0) zlibs = share_of(code_with_zlib({piece, true}, level, scratch, window), piece);
    // The rest of 2% is for the start of the stripe, where the window is empty.
    if (share <= 1.017 * zlibs) return {coder, share};
  }
  return {};
}

// At level 1 a fast coder is as good as zlib. But ours takes the latest repeat and not the longest, which
// matters where long ones abound.
size_t code_quickly(Coder fast, Stripe stripe, Byte* to) {
  const size_t size = fast(stripe, to);
  const bool has_long_repeats = fast == code_short_repeats && share_of(size, stripe.bytes) < 0.25;
  return has_long_repeats ? code_at_level(stripe, 2, to) : size;
}

// Above level 1 it is as good if a trial says so, or if the stripe is plain: one run, or mostly runs and
// noise, in which a longer search has nothing to find.
size_t code_thoroughly(Coder fast, const Survey& survey, Stripe stripe, int level, Byte* to) {
  const Bytes in = stripe.bytes;
  const bool seems_plain = (survey.entropy > 7 && survey.repeat_share < 0.9) || survey.run_share == 1;
  if (!seems_plain && in.size() >= least_tried_bytes) {
    if (const Trial trial = hold_trial(survey, in, level, to); trial.winner != nullptr) {
      const size_t size = trial.winner(stripe, to);
      const bool piece_was_typical = std::abs(share_of(size, in) - trial.share) < 0.1 * trial.share;
      if (piece_was_typical) return size;
    }
  }
  const size_t fast_size = seems_plain ? fast(stripe, to) : SIZE_MAX;
  const double share = share_of(fast_size, in);
  if (seems_plain && (share < 1.0 / 512 || share > std::max(0.2, 0.8 * (1 - survey.run_share))))
    return fast_size;
  const size_t size = code_at_level(stripe, level, to);
  return size <= fast_size ? size : fast(stripe, to);  // Short repeats may count for more than the search.
}

size_t code_stripe(Stripe stripe, int level, Byte* to) {
  if (level == 0 || stripe.bytes.empty()) return code_stored(stripe, to);
  if (stripe.bytes.size() < least_surveyed_bytes) return code_at_level(stripe, level, to);
  const Survey survey(stripe.bytes);
  if (survey.is_noise()) return code_stored(stripe, to);
  const Coder fast = survey.needs_short_repeats() ? code_short_repeats : isal_coder;
  // Past zlib's usual level, size counts for more than time.
  if (fast == nullptr || level > 6) return code_at_level(stripe, level, to);
  return level == 1 ? code_quickly(fast, stripe, to) : code_thoroughly(fast, survey, stripe, level, to);
}

void write_stripes(std::span<const Stripe> stripes, int level, Output& out, Team* team) {
  std::vector<size_t> slots{0};
  for (const Stripe& stripe : stripes) slots.push_back(slots.back() + blocks_bound(stripe.bytes.size()));
  Byte* const to = out.room(slots.back() + 8).data();  // with the trailer
  std::vector<size_t> sizes;
  if (team != nullptr && slots.back() >= 256 << 10 && team->has_idle_threads()) {
    sizes.resize(stripes.size());
    team->for_each(stripes.size(),
                   [&](size_t i) { sizes[i] = code_stripe(stripes[i], level, to + slots[i]); });
  }
  size_t end = 0;
  for (size_t i = 0; i < stripes.size(); ++i) {
    if (!sizes.empty()) std::memmove(to + end, to + slots[i], sizes[i]);
    end += sizes.empty() ? code_stripe(stripes[i], level, to + end) : sizes[i];
  }
  out.commit(end);
}

void append(Output& out, std::initializer_list<Byte> bytes) {
  copy_bytes(bytes, out.take(bytes.size()).data());
}

}  // namespace

size_t code_stored(Stripe stripe, Byte* to) {
  BlockWriter writer(to);
  writer.write_stored(stripe.bytes, stripe.is_last);
  return writer.finish(stripe.is_last) - to;
}

}  // namespace deflating

void deflate_stream(Bytes in, const DeflateSettings& settings, Output& out, Team* team) {
  using namespace deflating;
  const int level = settings.level;
  // Both headers have a hint at the level. gzip's names no time and no system.
  if (settings.framing == Framing::zlib)
    append(out, {0x78, static_cast<Byte>(level < 2 ? 0x01 : level < 6 ? 0x5e : level == 6 ? 0x9c : 0xda)});
  if (settings.framing == Framing::gzip)
    append(out, {0x1f, 0x8b, 8, 0, 0, 0, 0, 0, static_cast<Byte>(level < 2 ? 4 : level == 9 ? 2 : 0), 255});
  write_stripes(cut_stripes(in, settings.planes), level, out, team);
  if (settings.framing == Framing::zlib) store(out.take(4).data(), __builtin_bswap32(sum_adler32(in)));
  if (settings.framing == Framing::gzip)
    store(out.take(8).data(), extend_crc32(0, in) | uint64_t{in.size()} << 32);
}

}  // namespace zarr::core
