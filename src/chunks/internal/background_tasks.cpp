#include "chunks/internal/background_tasks.h"

#include <algorithm>
#include <map>

#include "chunks/threads.h"

namespace zarr::core {
namespace {

thread_local bool in_task = false;

// Invariant: `failure_` belongs to the task `failed_at_`, the earliest that has failed.
class Backlog {
 public:
  Backlog(std::span<BackgroundTask> tasks, FunctionRef<void(size_t)> done)
      : tasks_(tasks), done_(done), failed_at_(tasks.size()) {}

  std::optional<Error> run() && {
    for (size_t begin = 0, end = 0; begin < failed_at_; begin = end + 1) {
      end = std::find_if(tasks_.begin() + begin, tasks_.end(), runs_alone) - tasks_.begin();
      attempt(begin, [&] { write_side_by_side(begin, end); });
      if (end < tasks_.size()) write(end, nullptr);
    }
    for (size_t i = 0; i < failed_at_; ++i) {
      if (tasks_[i].committer == nullptr || is_overtaken(i)) continue;
      attempt(i, [&] { tasks_[i].run(nullptr); });
      tasks_[i].run = nullptr;
      done_(i);
    }
    return std::move(failure_);
  }

 private:
  static bool runs_alone(const BackgroundTask& task) {
    return task.committer == nullptr && task.chunk_key.empty();
  }

  bool is_overtaken(size_t commit) const {
    const auto later = tasks_.first(failed_at_).subspan(commit + 1);
    const auto next = std::find_if(later.begin(), later.end(),
                                   [](const BackgroundTask& task) { return task.committer != nullptr; });
    return next != later.end() && next->committer == tasks_[commit].committer;
  }

  void write_side_by_side(size_t begin, size_t end) {
    std::map<std::string_view, size_t> places;
    std::vector<std::vector<size_t>> by_chunk;
    std::vector<const ArraySnapshot*> arrays;
    for (size_t i = begin; i < end; ++i) {
      if (tasks_[i].chunk_key.empty()) continue;
      const auto [place, is_new] = places.try_emplace(tasks_[i].chunk_key, by_chunk.size());
      if (is_new) by_chunk.emplace_back();
      by_chunk[place->second].push_back(i);
      arrays.push_back(tasks_[i].array);
    }
    if (by_chunk.empty()) return;
    Team team = choose_team(arrays, {Direction::write});
    team.for_each(by_chunk.size(), [&](size_t chunk) {
      for (const size_t i : by_chunk[chunk]) write(i, &team);
    });
  }

  void write(size_t i, Team* team) {
    if (i >= failed_at_) return;
    attempt(i, [&] { tasks_[i].run(team); });
    tasks_[i].run = nullptr;
    done_(i);
  }

  void attempt(size_t i, FunctionRef<void()> body) {
    const bool was_in_task = std::exchange(in_task, true);
    try {
      body();
    } catch (const std::exception&) {
      fail(i, current_error());
    }
    in_task = was_in_task;
  }

  void fail(size_t i, Error error) {
    const std::lock_guard lock(mutex_);
    if (i >= failed_at_) return;
    failed_at_ = i;
    failure_ = std::move(error);
  }

  const std::span<BackgroundTask> tasks_;
  const FunctionRef<void(size_t)> done_;
  std::mutex mutex_;
  std::atomic<size_t> failed_at_;
  std::optional<Error> failure_;
};

}  // namespace

std::optional<Error> run_backlog(std::span<BackgroundTask> tasks, FunctionRef<void(size_t)> done) {
  return Backlog(tasks, done).run();
}

bool is_in_background_task() { return in_task; }

}  // namespace zarr::core
