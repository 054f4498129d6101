#include "store/claim.h"

#include <map>

#include "store/claim_contest.h"
#include "store/local/file.h"

namespace zarr::core {
namespace {

// The claims of this process, by the hash of their folder.
struct Holders {
  std::mutex mutex;
  std::map<uint64_t, std::weak_ptr<Claim>> by_folder;
};
constinit Immortal<PerProcess<Holders>> holders;

std::shared_ptr<Claim> holder_in_process(uint64_t folder) {
  Holders& all = holders.value.get();
  const std::lock_guard lock(all.mutex);
  const auto found = all.by_folder.find(folder);
  return found != all.by_folder.end() ? found->second.lock() : nullptr;
}

void register_holder(uint64_t folder, const std::shared_ptr<Claim>& claim) {
  Holders& all = holders.value.get();
  const std::lock_guard lock(all.mutex);
  std::erase_if(all.by_folder, [](const auto& entry) { return entry.second.expired(); });
  all.by_folder[folder] = claim;
}

// Of the node in `folder`, and of all below it.
void require_no_living_holder(Store& store, const std::string& folder, bool with_members) {
  store.with_error_context(folder, [&] {
    for (const ClaimHolder& holder : find_locked_claims(store, folder)) {
      if (!is_void(holder)) fail_at_work(holder);
    }
  });
  const auto has = [&](std::string_view name) { return store.contains(join_key(folder, name)); };
  if (!with_members || has(v2_array_file) || !(has(v3_metadata_file) || has(v2_group_file))) return;
  for (const Entry& entry : store.list(folder)) {
    if (entry.is_folder) require_no_living_holder(store, join_key(folder, entry.name), true);
  }
}

std::unique_ptr<ClaimPlace> place_for(Store& store, const std::string& folder, const ClaimHolder& self) {
  if (store.traits().is_folder) return claim_in_folder(store, folder, self);
  return store.traits().is_bucket ? claim_in_key(store, folder, self) : nullptr;
}

}  // namespace

std::string ClaimHolder::print() const {
  Json::Object fields{{"token", token}, {"host", host}, {"process", process}, {"lasting", is_lasting}};
  if (!draft.empty()) fields.emplace_back("turn", Json::List{draft, setbacks});
  return Json(std::move(fields)).compact();
}

ClaimHolder ClaimHolder::parse(std::string_view text) {
  try {
    const Json json = Json::parse(text);
    ClaimHolder holder{json.at("token").string(), json.at("host").string(), json.at("process").integer(),
                       json.at("lasting").boolean()};
    if (const Json* turn = json.find("turn"); turn != nullptr && turn->list().size() == 2) {
      holder.draft = turn->list()[0].string();
      holder.setbacks = turn->list()[1].integer();
    }
    return holder;
  } catch (const Error& error) {
    if (error.kind() == Kind::no_memory) throw;
    return {};
  }
}

Claim::Claim(Store& store, std::string folder, ClaimHolder self)
    : folder_(std::move(folder)),
      location_(store.location(folder_)),
      self_(std::move(self)),
      place_(place_for(store, folder_, self_)),
      store_(store) {}

std::shared_ptr<Claim> Claim::take(Store& store, const Request& request) {
  const std::vector<std::string>& folders = request.folders;
  store.require_writable(folders[0]);
  std::shared_ptr<Claim> claim(new Claim(store, folders[0], this_process(request.term == Term::until_close)));
  claim->hurry_ = request.hurry;
  const uint64_t hash = store.hash_of(folders[0]);
  store.with_error_context(folders[0], [&] {
    for (Contest contest(claim->self_);; contest.pause()) {
      std::optional<KeyLock> among_threads(std::in_place, hash, "//claim");
      const auto other = holder_in_process(hash);
      // The newer of two handles goes on, as when a notebook's cell is run again.
      if (other && other->self_.is_lasting) other->release();
      if (!other || other->is_lost()) {
        claim->enter(request);
        return register_holder(hash, claim);
      }
      among_threads.reset();
      if (other->hurry_) other->hurry_();
      ClaimHolder living = other->self_;
      living.is_locked = true;
      contest.must_wait_for(living);
    }
  });
  return claim;
}

bool Claim::is_alive(Store& store, const std::string& folder) {
  if (const auto own = holder_in_process(store.hash_of(folder)); own && !own->is_lost()) return true;
  return store.traits().is_folder &&
         store.with_error_context(folder, [&] { return !find_locked_claims(store, folder).empty(); });
}

void Claim::require_no_other_holder(Store& store, const std::string& folder) {
  if (store.traits().is_folder) require_no_living_holder(store, folder, false);
}

void Claim::clear_away(Store& store, const std::string& folder) {
  if (store.traits().is_folder) require_no_living_holder(store, folder, true);
  const std::string location = store.location(folder);
  std::vector<std::shared_ptr<Claim>> own;
  Holders& all = holders.value.get();
  std::unique_lock lock(all.mutex);
  own.reserve(all.by_folder.size());
  for (const auto& entry : all.by_folder) own.push_back(entry.second.lock());
  lock.unlock();
  for (const auto& claim : own) {
    if (claim && is_within(claim->location_, location)) claim->release();
  }
}

void Claim::enter(const Request& request) {
  taken_in_ = fork_generation();
  if (!place_) return;
  Contest contest(self_);
  const auto is_in_the_way = [&](const ClaimHolder& other) { return contest.is_in_the_way(other); };
  const auto displacing = [&](const ClaimHolder& other) {
    if (contest.has_surely_ended(other)) return;
    if (request.before_displacing) request.before_displacing();
    must_fence_ = true;
  };
  while (!place_->enter(request.folders, is_in_the_way, displacing)) contest.pause();
}

Json Claim::describe() const {
  return place_ ? Json(Json::List{folder_, self_.token, store_.tried_guards()}) : Json();
}

std::shared_ptr<Claim> Claim::join(Store& store, const Json& description) {
  const std::string& token = description.list().at(1).string();
  if (!is_valid_key(token)) throw Error(Kind::invalid_argument, quote(token), " is no writer's token");
  store.adopt_guards(description.list().at(2).integer());
  return std::shared_ptr<Claim>(new Claim(store, normal_path(description.list().at(0).string()), {token}));
}

void Claim::check() const {
  if (!is_lost() && place_ && !place_->holds()) is_lost_ = true;
  check_known();
}

void Claim::check_known() const {
  if (is_released_) throw Error(Kind::exists, "another writer of this process has taken over");
  if (is_lost_)
    throw Error(Kind::exists,
                "another writer has taken over, or has deleted the array, so this one can write no more");
}

void Claim::fence_displaced(FunctionRef<void()> fence) {
  if (must_fence_) fence();
  must_fence_ = false;
}

void Claim::release() noexcept {
  kept_files_.close(true);
  if (is_released_.exchange(true) || !place_ || taken_in_ != fork_generation()) return;
  for (int tries = 0; tries < 2; ++tries) {
    try {
      return place_->leave(must_fence_);
    } catch (const std::exception&) {
      continue;  // If it stays, the next writer displaces it.
    }
  }
}

}  // namespace zarr::core
