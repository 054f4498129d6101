#include "base/memory/fresh_memory.h"

#include "base/platform.h"
#include "base/scope_exit.h"

namespace zarr::core {
namespace {

// Beyond this nearly all lies in huge pages, which are best zeroed by their first write, into the cache.
constexpr size_t most_populated_bytes = 8 * huge_page;

// The calls of fill_fresh() that are under way.
constinit Immortal<PerProcess<std::atomic<int>>> fills;

// Returns whether the pages are worth populating.
bool advise_if_fresh(MutableBytes memory) {
  if (memory.size() < 128 << 10 || !is_untouched(&memory[memory.size() / 2])) return false;
  prefer_huge_pages(memory.data(), memory.size());
  return memory.size() <= most_populated_bytes;
}

}  // namespace

void prepare_fresh(MutableBytes memory) {
  if (advise_if_fresh(memory)) populate_pages(memory.data(), memory.size());
}

void fill_fresh(MutableBytes memory, Team& team, FunctionRef<void()> fill) {
  std::atomic<int>& under_way = fills.value.get();
  const ScopeExit end([&] { --under_way; });
  if (++under_way > 1) {
    // Populating locks the process's map of memory, for which the other callers would then wait.
    advise_if_fresh(memory);
  } else if (!team.has_idle_threads()) {
    prepare_fresh(memory);
  } else if (advise_if_fresh(memory)) {
    return team.for_each(2, [&](size_t task) {
      if (task == 0) return fill();
      populate_pages(memory.data(), memory.size());
    });
  }
  fill();
}

}  // namespace zarr::core
