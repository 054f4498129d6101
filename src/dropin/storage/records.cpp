#include "dropin/storage/records.h"

#include "base/first_failure.h"
#include "chunks/trim.h"
#include "copy/committed.h"
#include "tree/resize.h"

namespace zarr::core::dropin {

Records::Records(FileInStore& file, Writers writers) : file_(file), writers_(writers) {
  for (StoredVariable& variable : file.variables) enter(variable);
}

const std::string& Records::group_of(size_t dimension) const {
  return file_.groups[file_.header.dimensions[dimension].group].path;
}

int64_t Records::shown_length(size_t dimension) const {
  const auto found = dimensions_.find(dimension);
  return found != dimensions_.end() ? found->second.shown : length_of(dimension);
}

void Records::enter(StoredVariable& variable) {
  for (size_t axis = 0; axis < variable.dimensions.size(); ++axis) {
    const size_t dimension = variable.dimensions[axis];
    if (!file_.header.dimensions[dimension].unlimited) continue;
    const auto [found, is_first] = dimensions_.try_emplace(dimension);
    Unlimited& unlimited = found->second;
    if (is_first) unlimited.shown = unlimited.whole = length_of(dimension);
    (axis == variable.record_axis ? unlimited.members : unlimited.further).push_back({&variable, axis});
    if (axis != variable.record_axis) continue;
    const auto layout = variable.array->layout();
    Shape record = layout->metadata.shape;
    for (int64_t& length : record) length = std::max<int64_t>(length, 1);
    record[axis] = 1;
    const long double bytes = size_of_shape(record) * layout->metadata.type.size;
    unlimited.record_bytes += bytes;
    const int64_t records_in_chunk = layout->largest_unit()[axis];
    unlimited.chunk_bytes += bytes * records_in_chunk;
    unlimited.has_own_chunks |= records_in_chunk == 1;
  }
}

void Records::add(StoredVariable& variable) {
  enter(variable);
  if (!variable.record_axis) return;
  const Unlimited& unlimited = dimensions_.at(variable.dimensions[*variable.record_axis]);
  if (unlimited.appender) {
    unlimited.appender->add_member({variable.array, *variable.record_axis, unlimited.shown, unlimited.shown});
  } else {
    is_claimed_ = false;
  }
}

// As the opening found it: the committed length of a dataset, and otherwise the longest.
int64_t Records::read_length(size_t dimension, const Unlimited& unlimited) const {
  Hierarchy& hierarchy = *file_.hierarchy;
  hierarchy.store().refresh();
  hierarchy.consolidated().forget();
  const Catalog catalog = hierarchy.catalog();
  std::vector<Use> uses = unlimited.members;
  uses.insert(uses.end(), unlimited.further.begin(), unlimited.further.end());
  hierarchy.for_each_node(uses.size(), [&](size_t i) {
    uses[i].variable->array->adopt(catalog.require(uses[i].variable->path));
  });
  Committed committed;
  if (const auto group = catalog.find(group_of(dimension)))
    committed.add(file_.hierarchy, group_of(dimension), *group);
  int64_t longest = 0;
  for (const auto& [variable, axis] : uses) {
    const auto found = committed.members.find(variable->path);
    const auto growth = found != committed.members.end() ? found->second.growth : std::nullopt;
    if (growth && growth->axis == axis) return growth->committed;
    longest = std::max(longest, variable->array->stored_shape().at(axis));
  }
  return longest;
}

void Records::look_again() {
  for (auto& [dimension, unlimited] : dimensions_)
    unlimited.shown = unlimited.whole = length_of(dimension) = read_length(dimension, unlimited);
  // The new records are another writer's, and so must not be filled.
  for (StoredVariable& variable : file_.variables) {
    if (variable.prefill && variable.is_unlimited) variable.prefill->take_as_filled(snapshot(variable));
  }
}

Json Records::lead() {
  Json::List state;
  for (const auto& [dimension, unlimited] : dimensions_) {
    Json::Object one{{"dimension", dimension}, {"shown", unlimited.shown}, {"length", length_of(dimension)}};
    if (unlimited.appender) one.emplace_back("claim", unlimited.appender->lead());
    state.emplace_back(std::move(one));
  }
  return state;
}

void Records::follow(const Json& state) {
  for (const Json& one : state.list()) {
    const auto dimension = static_cast<size_t>(one.at("dimension").integer());
    Unlimited& unlimited = dimensions_.at(dimension);
    unlimited.shown = unlimited.whole = one.at("shown").integer();
    length_of(dimension) = one.at("length").integer();
    const Json* const claim = one.find("claim");
    if (claim == nullptr) continue;
    if (!unlimited.appender)
      unlimited.appender = std::make_unique<Appender>(*file_.hierarchy, group_of(dimension));
    std::vector<Appender::Member> members;
    members.reserve(unlimited.members.size());
    for (const auto& [variable, axis] : unlimited.members)
      members.push_back({variable->array, axis, unlimited.shown});
    unlimited.appender->reset(std::move(members), unlimited.shown);
    unlimited.appender->follow(unlimited.shown, length_of(dimension) - unlimited.shown, 0, *claim);
  }
}

void Records::claim_members(size_t dimension, Unlimited& unlimited) {
  // In a dataset's order, so that the claim lies where one looks for it.
  const std::string& group = group_of(dimension);
  std::sort(unlimited.members.begin(), unlimited.members.end(), [&](const Use& a, const Use& b) {
    return std::pair(parent_of(a.variable->path) != group, std::string_view(a.variable->path)) <
           std::pair(parent_of(b.variable->path) != group, std::string_view(b.variable->path));
  });
  auto appender = std::make_unique<Appender>(*file_.hierarchy, group);
  if (writers_ == Writers::several) appender->lead();
  int64_t shortest = INT64_MAX;
  const auto reset = [&] {
    std::vector<Appender::Member> members;
    for (const auto& [variable, axis] : unlimited.members) {
      members.push_back({variable->array, axis, unlimited.shown, variable->array->stored_shape()[axis]});
      shortest = std::min(shortest, members.back().stored_length);
    }
    appender->reset(std::move(members), unlimited.shown);
  };
  const auto fail_overtaken = [&] {
    file_.store().fail(Kind::exists, group, "another writer has changed the length of ",
                       quote(file_.header.dimensions[dimension].name),
                       " since it was read; open the store again");
  };
  const auto stored_lengths = [&] {
    Shape lengths;
    for (const auto& [variable, axis] : unlimited.members)
      lengths.push_back(variable->array->stored_shape()[axis]);
    return lengths;
  };
  // Which records a crash has taken shows only while nobody has the claim.
  const Shape opened_lengths = stored_lengths();
  const bool is_cut = std::ranges::count(opened_lengths, unlimited.shown) != std::ssize(opened_lengths);
  if (is_cut && read_length(dimension, unlimited) != unlimited.shown) fail_overtaken();
  const Shape lengths_before = stored_lengths();
  reset();
  // Such a program cannot go on, so it must not displace the one that can.
  appender->claim_members([&] {
    if (!appender->has_stored_at_most(shortest)) fail_overtaken();
  });
  const bool is_untouched = unlimited.shown == 0 && appender->has_stored_at_most(0) &&
                            std::all_of(unlimited.members.begin(), unlimited.members.end(),
                                        [](const Use& use) { return use.variable->is_new; });
  if (!is_untouched) {
    const int64_t length = read_length(dimension, unlimited);
    if (is_cut ? stored_lengths() != lengths_before : length != unlimited.shown) fail_overtaken();
    reset();
  }
  appender->truncate(unlimited.shown, [&] {
    ChangedNodes nodes;
    std::map<std::string, std::optional<size_t>> axes;
    for (const auto& [variable, axis] : unlimited.members) {
      nodes[variable->path];
      axes[variable->path] = axis;
    }
    file_.hierarchy->consolidated().publish(std::move(nodes), with_length(std::move(axes), unlimited.shown),
                                            {}, appender->claim());
  });
  if (length_of(dimension) > unlimited.shown) appender->begin(length_of(dimension) - unlimited.shown, [] {});
  unlimited.appender = std::move(appender);
}

void Records::claim() {
  if (is_claimed_) return;
  if (!file_.left_out.empty())
    file_.store().fail(Kind::unsupported, file_.left_out[0],
                       "netCDF has no type for it, and it may need the records too");
  for (auto& [dimension, unlimited] : dimensions_) {
    if (!unlimited.appender && !unlimited.members.empty()) claim_members(dimension, unlimited);
  }
  for (const auto& [dimension, unlimited] : dimensions_) {
    if (length_of(dimension) > unlimited.shown) continue;  // What lies past the end is this writer's own.
    for (const auto& [variable, axis] : unlimited.further) {
      if (!variable->is_new) clear_past_end(snapshot(*variable), axis, unlimited.shown);
    }
    store_further_lengths(unlimited);
  }
  is_claimed_ = has_written_ = true;
}

void Records::release() {
  is_claimed_ = false;
  FirstFailure failure;
  for (auto& entry : dimensions_) {
    if (const auto appender = std::move(entry.second.appender)) failure.attempt([&] { appender->close(); });
  }
  failure.rethrow();
}

ArraySnapshot Records::snapshot(const StoredVariable& variable) const {
  const Appender* const appender =
      variable.record_axis ? dimensions_.at(variable.dimensions[*variable.record_axis]).appender.get()
                           : nullptr;
  return file_.with_present_shape(
      appender != nullptr ? appender->snapshot_for_revising(*variable.array) : variable.array->snapshot(),
      variable);
}

ArraySnapshot Records::snapshot_after_run(StoredVariable& variable) const {
  ArraySnapshot array = snapshot(variable);
  if (!variable.run.empty()) variable.run.write_to(array);
  return array;
}

void Records::lengthen(size_t dimension, int64_t length) {
  Unlimited& unlimited = dimensions_.at(dimension);
  if (unlimited.appender) unlimited.appender->begin(length - length_of(dimension), [] {});
  length_of(dimension) = length;
  unlimited.members_in_last = 0;
  if (unlimited.members.empty()) unlimited.whole = length;
}

void Records::prepare_revision(const StoredVariable& variable, Range records) const {
  if (!variable.record_axis) return;
  const Unlimited& unlimited = dimensions_.at(variable.dimensions[*variable.record_axis]);
  if (unlimited.appender && records.start < unlimited.shown)
    unlimited.appender->log_revising(*variable.array, records);
}

void Records::note_written(const StoredVariable& variable, const Slab& slab) {
  if (!variable.record_axis) return;
  const size_t dimension = variable.dimensions[*variable.record_axis];
  Unlimited& unlimited = dimensions_.at(dimension);
  int64_t& reached = reached_[&variable];
  const int64_t end = slab.end(*variable.record_axis);
  if (end > reached && end == length_of(dimension)) ++unlimited.members_in_last;
  reached = std::max(reached, end);
}

bool Records::is_last_written(size_t dimension) const {
  const Unlimited& unlimited = dimensions_.at(dimension);
  return !unlimited.members.empty() && unlimited.members_in_last == unlimited.members.size();
}

bool Records::shares_chunks(size_t dimension) const {
  const Unlimited& unlimited = dimensions_.at(dimension);
  return !unlimited.has_own_chunks || unlimited.chunk_bytes > 4 * unlimited.record_bytes + (64 << 10);
}

void Records::mark_whole(size_t dimension) {
  const auto has_these_records = [&](const Use& use) {
    const auto axis = use.variable->record_axis;
    return axis && use.variable->dimensions[*axis] == dimension;
  };
  for (auto& [other, unlimited] : dimensions_) {
    if (other == dimension || std::ranges::any_of(unlimited.further, has_these_records))
      unlimited.whole = length_of(other);
  }
}

void Records::mark_all_whole() {
  for (auto& [dimension, unlimited] : dimensions_) unlimited.whole = length_of(dimension);
}

void Records::store_further_lengths(const Unlimited& unlimited) const {
  for (const auto& [variable, axis] : unlimited.further) {
    Shape shape = variable->array->stored_shape();
    if (std::exchange(shape[axis], unlimited.whole) == unlimited.whole) continue;
    prepare_revision(*variable, {0, INT64_MAX});  // Its earlier records gain blank chunks.
    lengthen_written_array(*variable->array, shape);
  }
}

void Records::commit() {
  for (StoredVariable& variable : file_.variables) {
    if (!variable.run.empty()) variable.run.write_to(snapshot(variable));
    if (variable.prefill) variable.prefill->fill_all(snapshot(variable));
  }
  std::vector<Unlimited*> grown;
  for (auto& entry : dimensions_) {
    if (entry.second.whole > entry.second.shown) grown.push_back(&entry.second);
  }
  const auto show = [&] {
    for (const Unlimited* unlimited : grown) store_further_lengths(*unlimited);
    for (Unlimited* unlimited : grown) {
      if (unlimited->appender) unlimited->appender->commit_first(unlimited->whole - unlimited->shown);
      unlimited->shown = unlimited->whole;
    }
  };
  ChunkIO& chunks = file_.hierarchy->chunks();
  if (grown.size() > 1 || (grown.size() == 1 && !grown[0]->further.empty())) {
    chunks.settle("");
    // xarray needs all arrays to agree in each length.
    file_.hierarchy->consolidated().publish_together([&] {
      show();
      chunks.wait_for_commits();
    });
  } else {
    show();
    chunks.settle("");
  }
}

}  // namespace zarr::core::dropin
