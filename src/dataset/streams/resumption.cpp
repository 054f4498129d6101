#include "dataset/streams/resumption.h"

#include <set>

namespace zarr::core {
namespace {

constexpr std::string_view left_out_hint =
    "; a stream that was left out of the schema can only come back under a new name";

// What the store has of a stream.
struct StreamHistory {
  explicit StreamHistory(const Stream& of)
      : stream(of),
        run(of.checkpoints().read_run()),
        steps(of.stored_steps()),
        times(of.checkpoints().times()) {}

  // Null if there is none, or if it counts on steps or chunks that are gone.
  Json checkpoint_at(Instant time) const {
    const auto later = std::lower_bound(times.begin(), times.end(), time);
    for (auto near = later - (later != times.begin() ? 1 : 0); run && near != times.end() && near <= later;
         ++near) {
      Json state = stream.checkpoints().read_state(*near);
      const auto is_usable = [&] {
        return ModelClock::parse(state.at("clock")).is_at(time) && Stream::steps_stored_at(state) <= steps &&
               stream.checkpoints().is_whole(*near, state);
      };
      if (!state.is_null() && unless_refused(is_usable, Kind::corrupt).value_or(false)) return state;
    }
    return {};
  }

  // Until then the model may have been killed before it wrote its first restart file.
  bool has_passed_a_checkpoint() const {
    const Json first = times.empty() ? Json() : checkpoint_at(times[0]);
    return run && (run->has_gone_on || (!first.is_null() && Stream::steps_stored_at(first) < steps));
  }

  bool began_before(Instant time) const {
    return run ? !ModelClock{run->start}.has_reached(time) : steps > 0;
  }

  const Stream& stream;
  std::optional<Checkpoints::Run> run;
  int64_t steps;
  std::vector<Instant> times;
};

std::vector<StreamHistory> histories_of(const std::deque<Stream>& streams) {
  return {streams.begin(), streams.end()};
}

// The latest `most`, from the earliest.
std::vector<Instant> times_in_all(const std::vector<StreamHistory>& histories, size_t most) {
  std::set<Instant, std::greater<>> all;
  for (const StreamHistory& history : histories) all.insert(history.times.begin(), history.times.end());
  std::vector<Instant> found;
  for (auto time = all.begin(); time != all.end() && found.size() < most; ++time) {
    bool is_in_any = false;
    bool is_lacking = false;
    for (const StreamHistory& history : histories) {
      const bool is_there = !history.checkpoint_at(*time).is_null();
      is_in_any = is_in_any || is_there;
      is_lacking = is_lacking || (!is_there && history.began_before(*time));
    }
    if (is_in_any && !is_lacking) found.push_back(*time);
  }
  return {found.rbegin(), found.rend()};
}

class Rewinder {
 public:
  Rewinder(const std::deque<Stream>& streams, Instant time, Calendar calendar)
      : histories_(histories_of(streams)), time_(time), calendar_(calendar) {}

  Json::List find_checkpoints() const {
    Json::List states;
    for (const StreamHistory& history : histories_) {
      const std::string every = history.stream.plan().every.text();
      if (history.run && history.run->every != every)
        history.stream.fail(Kind::exists, "its period is ", quote(history.run->every), " so far, and not ",
                            quote(every), "; give the new stream another name");
      const Json& state = states.emplace_back(history.checkpoint_at(time_));
      if (!state.is_null()) history.stream.require_same_statistics(state);
    }
    const auto resumed =
        std::find_if(states.begin(), states.end(), [](const Json& state) { return !state.is_null(); });
    for (size_t i = 0; i < states.size(); ++i) {
      if (states[i].is_null()) {
        require_fresh_start(histories_[i], resumed != states.end());
      } else if (states[i].get("job") != resumed->get("job")) {
        histories_[i].stream.fail(Kind::invalid_argument, "its checkpoint at ",
                                  print_instant(time_, calendar_), " is from another job than that of ",
                                  quote(histories_[resumed - states.begin()].stream.plan().path),
                                  left_out_hint);
      }
    }
    return states;
  }

 private:
  void require_fresh_start(const StreamHistory& history, bool others_resume) const {
    const Stream& stream = history.stream;
    const std::string time = print_instant(time_, calendar_);
    if (!history.run && history.steps > 0)
      stream.fail(Kind::invalid_argument,
                  "it has steps but no record of their run, as a copy has, so the run cannot go on at ",
                  time);
    if (!history.run) return;
    const std::string start = print_instant(history.run->start, calendar_);
    if (history.began_before(time_))
      stream.fail(Kind::invalid_argument, "no checkpoint lets the run go on at ", time,
                  ", so samples would be repeated or skipped; it began at ", start, latest_checkpoints(),
                  others_resume ? left_out_hint : "");
    // A cut back to the start leaves the point of that instant.
    const bool is_empty = history.steps <= (stream.plan().holds_points() ? 1 : 0);
    if (!others_resume && !is_empty &&
        (history.has_passed_a_checkpoint() || !ModelClock{time_}.is_at(history.run->start)))
      stream.fail(Kind::invalid_argument, "a start at ", time,
                  " would repeat samples, and erase the run that began at ", start, latest_checkpoints(),
                  R"(; to start over, open the store with mode "w")");
  }

  std::string latest_checkpoints() const {
    std::vector<std::string> dates;
    for (const Instant time : times_in_all(histories_, 3)) dates.push_back(print_instant(time, calendar_));
    return dates.empty() ? ", and has no checkpoint"
                         : concat(", and can last be resumed at ", join(dates, " or "));
  }

  const std::vector<StreamHistory> histories_;
  const Instant time_;
  const Calendar calendar_;
};

}  // namespace

Json::List rewind_streams(std::deque<Stream>& streams, Instant time, Calendar calendar) {
  // A job that cannot go on must not displace one that can, which may go on until it is displaced.
  Rewinder(streams, time, calendar).find_checkpoints();
  for (Stream& stream : streams) stream.open().take_claim();
  Json::List states = Rewinder(streams, time, calendar).find_checkpoints();
  for (size_t i = 0; i < streams.size(); ++i) {
    Dataset& dataset = streams[i].open();
    const Checkpoints& checkpoints = streams[i].checkpoints();
    const Json& state = states[i];
    const std::vector<Instant> times = checkpoints.times();
    for (auto later = times.rbegin(); later != times.rend(); ++later) {
      if (state.is_null() || *later > ModelClock::parse(state.at("clock")).now)
        checkpoints.erase(*later, dataset.claim());
    }
    dataset.truncate(state.is_null() ? 0 : Stream::steps_stored_at(state));
    if (state.is_null())
      checkpoints.store_run({streams[i].plan().every.text(), time, false}, dataset.claim());
  }
  return states;
}

std::vector<Instant> resumable_times(const std::deque<Stream>& streams) {
  return times_in_all(histories_of(streams), SIZE_MAX);
}

}  // namespace zarr::core
