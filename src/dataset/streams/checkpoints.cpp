#include "dataset/streams/checkpoints.h"

#include "dataset/streams/model_clock.h"
#include "tree/metadata_file.h"

namespace zarr::core {
namespace {

constexpr std::string_view run_file = "run.json";
constexpr std::string_view state_file = "state.json";

}  // namespace

std::optional<Checkpoints::Run> Checkpoints::read_run() const {
  const std::string key = join_key(folder_, run_file);
  const auto json = read_metadata_file(hierarchy_.store(), key);
  if (!json) return std::nullopt;
  return hierarchy_.store().with_error_context(key, [&] {
    return Run{json->at("every").string(), parse_nanoseconds(json->at("start")),
               json->at("has_gone_on").boolean()};
  });
}

void Checkpoints::store_run(const Run& run, const Claim* claim) const {
  put(join_key(folder_, run_file),
      Json::Object{
          {"every", run.every}, {"start", print_nanoseconds(run.start)}, {"has_gone_on", run.has_gone_on}},
      claim);
}

std::vector<Instant> Checkpoints::times() const {
  std::vector<Instant> times;
  for (const Entry& entry : hierarchy_.store().list(folder_)) {
    const auto parts = split(entry.name, '_');
    const auto seconds = parse_number<int64_t>(parts[0]);
    const auto rest = parts.size() == 2 ? parse_number<int64_t>(parts[1]) : std::nullopt;
    if (entry.is_folder && seconds && rest) times.push_back(*seconds * one_second + *rest);
  }
  std::sort(times.begin(), times.end());
  return times;
}

Json Checkpoints::read_state(Instant time) const {
  const auto read = [&] {
    return read_metadata_file(hierarchy_.store(), join_key(folder_of(time), state_file)).value_or(Json());
  };
  return unless_refused(read, Kind::corrupt).value_or(Json());
}

bool Checkpoints::is_whole(Instant time, const Json& state) const {
  return state.get("chunks") == measure(time);
}

void Checkpoints::store_state(Instant time, Json state, const Claim* claim) const {
  state.set("chunks", measure(time));
  put(join_key(folder_of(time), state_file), state, claim);
}

void Checkpoints::erase(Instant time, const Claim* claim) const {
  const std::string folder = folder_of(time);
  hierarchy_.chunks().discard(folder, [&] {
    hierarchy_.store().erase(join_key(folder, state_file), claim);
    hierarchy_.store().erase_folder(folder, claim);
  });
}

void Checkpoints::tidy(size_t keep, bool is_closed, const Claim* claim) const {
  auto run = read_run();
  const bool is_new = run && !run->has_gone_on;
  const std::vector<Instant> all = is_new || keep > 0 ? times() : std::vector<Instant>();
  if (is_new && (is_closed || all.size() > 1)) {
    run->has_gone_on = true;
    store_run(*run, claim);
  }
  for (size_t i = 0; keep > 0 && i + keep < all.size(); ++i) erase(all[i], claim);
}

std::string Checkpoints::folder_of(Instant time) const {
  const Json parts = print_nanoseconds(time);
  return join_key(folder_, concat(parts.list()[0].number_text(), '_', parts.list()[1].number_text()));
}

// An absent chunk may also be one that no process held, so only their number and size can show a loss.
Json Checkpoints::measure(Instant time) const {
  int64_t count = 0;
  int64_t total = 0;
  hierarchy_.store().walk(sums_of(time), true, [&](const std::string& key, int64_t bytes) {
    if (!name_of(key).starts_with("c.") || is_leftover_name(name_of(key))) return;
    ++count;
    total += bytes;
  });
  return Json::Object{{"count", count}, {"bytes", total}};
}

void Checkpoints::put(const std::string& key, const Json& json, const Claim* claim) const {
  const std::string text = json.indented();
  const Bytes bytes = as_bytes(text);
  hierarchy_.store().put(key, Pieces(&bytes, 1), claim);
}

}  // namespace zarr::core
