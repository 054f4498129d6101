#include "dataset/append.h"

#include "base/first_failure.h"
#include "base/size_text.h"
#include "cf/conventions.h"
#include "cf/dimension_link.h"
#include "cf/quantization.h"
#include "dataset/compare.h"
#include "dataset/new_steps.h"

namespace zarr::core {
namespace {

std::shared_ptr<Variable> variable_at(Dataset& dataset, const std::string& path) {
  return dataset.variable(relative_to(path, dataset.group().path()));
}

// How many steps the root's consolidated metadata shows, if it lists the variable.
std::optional<int64_t> published_steps(const VariablePart& variable, size_t axis) {
  const auto shown = unless_refused([&] { return read_consolidated(variable.array.store()); }, Kind::corrupt);
  if (!shown || !*shown) return std::nullopt;
  const auto document = (*shown)->find(variable.array.metadata_key());
  if (document == (*shown)->end()) return 0;  // A time without steps may be left out.
  const Shape shape = parse_field(document->second, "shape", parse_shape);
  return axis < shape.size() ? std::optional(shape[axis]) : std::nullopt;
}

VariablePart as_one_step(VariablePart part, size_t axis, const std::string& dimension) {
  part.added_axis = axis;
  part.dimensions.insert(part.dimensions.begin() + axis, dimension);
  part.window.start.insert(part.window.start.begin() + axis, 0);
  part.window.count.insert(part.window.count.begin() + axis, 1);
  return part;
}

// With the committed steps, if `dimension` grows.
VariableSet variables_of(Dataset& dataset, const std::string& dimension) {
  const int64_t steps =
      dataset.dimension(dimension).grows ? dataset.steps() : dataset.dimension(dimension).length;
  std::set<std::string> names;
  for (const auto& some :
       {dataset.variables_along(dimension), dataset.coordinate_names(), dataset.data_names()})
    names.insert(some.begin(), some.end());
  std::vector<VariablePart> parts;
  for (const std::string& name : names) {
    const auto variable = dataset.variable(name);
    VariablePart& part = parts.emplace_back(
        VariablePart::whole(variable->array().snapshot_for_reading(), *variable->attributes()));
    if (const auto axis = part.axis_of(dimension)) part.window.count[*axis] = steps;
  }
  return {dataset.group().shared_hierarchy(), dataset.group().path(), std::move(parts)};
}

}  // namespace

template <class... Parts>
void Append::refuse(const Parts&... cause) const {
  // To a copy, the target is in the way.
  target_.store().fail(rules_.is_copy ? Kind::exists : Kind::invalid_argument, target_.path_of(""),
                       "cannot append: ", cause...);
}

Append::Append(std::span<Dataset* const> datasets, VariableSet& target, std::span<VariableSet> sources,
               const AppendRules& rules)
    : target_(target), rules_(rules) {
  for (Dataset* dataset : datasets) {
    Series& series = series_.emplace_back(Series{dataset, dataset->growing(), dataset->steps()});
    if (dataset->dimension(series.dimension).length != series.steps)
      refuse("steps are open; commit them first");
    for (const auto& [name, member] : target.members()) {
      const auto link = dimension_link(member.attributes, member.dimensions);
      if (link && link->counts(series.dimension) && is_within(member.path, dataset->group().path()))
        refuse(link_text(name, *link), ", which would be untrue of the new steps");
    }
    for (const std::string& name : dataset->variables_along(series.dimension)) {
      const auto variable = dataset->variable(name);
      const VariablePart* const known = target.find(target.name_at(variable->path()).value_or(""));
      if (known == nullptr) refuse(quote(name), " was added meanwhile; try again");
      const size_t axis = series.axes.emplace_back(known->axis_of(series.dimension).value_or(0));
      series.variables.push_back(known->slice(axis, 0, series.steps));
      stepped_.insert(variable->path());
    }
  }
  for (VariableSet& source : sources) {
    for (Series& series : series_) series.pieces.push_back(take_piece(series, source));
    require_same_surroundings(source);
  }
  for (Series& series : series_) choose_steps(series);
}

Append::Piece Append::take_piece(const Series& series, VariableSet& source) const {
  const std::string group = target_.name_at(series.dataset->group().path()).value_or("");
  const VariablePart* const time = source.find(join_key(group, series.dimension));
  const bool is_one_step = time != nullptr && time->dimensions.empty();
  Piece piece;
  for (size_t i = 0; i < series.variables.size(); ++i) {
    const VariablePart& ours = series.variables[i];
    const size_t axis = series.axes[i];
    const std::string name = target_.name_at(ours.path).value_or("");
    const VariablePart* const found = source.find(name);
    if (found == nullptr)
      refuse("only the dataset has the variable ", quote(name), ", and each needs the new steps");
    const bool lacks_axis = is_one_step && found->dimensions.size() + 1 == ours.dimensions.size();
    VariablePart theirs = lacks_axis ? as_one_step(*found, axis, series.dimension) : *found;
    if (const std::string difference = difference_in_form(ours, theirs, axis); !difference.empty())
      refuse(quote(name), ' ', difference);
    const std::string our_own = listed_only_by(ours.attributes, theirs.attributes, ours.dimensions);
    if (const std::string their_own = listed_only_by(theirs.attributes, ours.attributes, ours.dimensions);
        !our_own.empty() && !their_own.empty())
      refuse(quote(name), " has the coordinate ", quote(our_own), ", but in the source ", quote(their_own));
    if (i > 0 && theirs.window.count[axis] != piece.steps)
      refuse("in the source ", quote(name), " has ", theirs.window.count[axis], " steps, but others have ",
             piece.steps);
    piece.steps = theirs.window.count[axis];
    piece.variables.push_back(std::move(theirs));
  }
  return piece;
}

// The source may repeat a fixed field in each step, as files with a scalar time do.
std::string Append::difference_from_fixed(const VariablePart& ours, const VariablePart& theirs) const {
  for (const Series& series : series_) {
    const auto axis = theirs.axis_of(series.dimension);
    if (!axis || ours.axis_of(series.dimension) || ours.dimensions.size() + 1 != theirs.dimensions.size())
      continue;
    const VariablePart step = as_one_step(ours, *axis, series.dimension);
    std::string difference;
    for (int64_t i = 0; i < theirs.window.count[*axis] && difference.empty(); ++i)
      difference = difference_between(step, theirs.slice(*axis, i, 1));
    return difference;
  }
  return difference_between(ours, theirs);
}

// Compares all that has no steps: what the variables rely on, wherever that lies, and what both have.
void Append::require_same_surroundings(VariableSet& source) const {
  using Pair = std::pair<const VariablePart*, const VariablePart*>;
  std::vector<Pair> pairs;
  std::set<Pair> seen;
  std::set<const VariablePart*> matched;
  const auto add = [&](const VariablePart* ours, const VariablePart* theirs) {
    if (seen.emplace(ours, theirs).second) pairs.emplace_back(ours, theirs);
    matched.insert(theirs);
  };
  for (const auto& [name, theirs] : source.members()) {
    if (const VariablePart* ours = target_.find(name)) add(ours, &theirs);
  }
  for (size_t next = 0; next < pairs.size(); ++next) {
    const auto [ours, theirs] = pairs[next];
    const std::string name = target_.name_at(ours->path).value_or(ours->path);
    const bool has_steps = stepped_.contains(ours->path);
    if (const std::string difference = has_steps ? "" : difference_from_fixed(*ours, *theirs);
        !difference.empty())
      refuse(quote(name), ' ', difference);
    for (const VariablePart* user : {ours, theirs}) {
      for (const Reliance& reliance : reliances_of(*user)) {
        const VariablePart* const our = target_.follow(ours->path, *ours, reliance);
        if (our != nullptr && stepped_.contains(our->path)) continue;
        const VariablePart* const their = source.follow(theirs->path, *theirs, reliance);
        if (our != nullptr && their != nullptr) add(our, their);
        if ((our == nullptr) != (their == nullptr) && reliance.is_coordinate)
          refuse("only the ", our != nullptr ? "dataset" : "source", " has the coordinate ",
                 quote(reliance.name));
      }
    }
  }
  for (const auto& [name, theirs] : source.members()) {
    const auto has_steps = [&part = theirs](const Series& series) {
      return part.axis_of(series.dimension).has_value();
    };
    if (!matched.contains(&theirs) && !is_quantization_container(theirs.attributes) &&
        (rules_.is_copy || std::any_of(series_.begin(), series_.end(), has_steps)))
      refuse("only the source has the variable ", quote(name),
             rules_.is_copy ? "; name the variables to append, or add this one to the target first" : "");
  }
}

// The coordinate, or else a series of rising times, such as WRF's XTIME.
std::optional<size_t> Append::labelling_variable(const Series& series) const {
  const auto& variables = series.variables;
  for (size_t i = 0; i < variables.size(); ++i) {
    if (variables[i].is_index() && parent_of(variables[i].path) == series.dataset->group().path()) return i;
  }
  for (size_t i = 0; i < variables.size() && rules_.is_copy; ++i) {
    if (variables[i].dimensions.size() != 1 || !variables[i].encoding.time) continue;
    const auto rises = [&](const VariablePart& part) {
      const std::vector<Label> times = read_stored_labels(part, part.encoding);
      return std::adjacent_find(times.begin(), times.end(),
                                [](const Label& a, const Label& b) { return !(a < b); }) == times.end();
    };
    const auto rises_in = [&](const Piece& piece) { return rises(piece.variables[i]); };
    if (rises(variables[i]) && std::all_of(series.pieces.begin(), series.pieces.end(), rises_in)) return i;
  }
  return std::nullopt;
}

// Whether the dataset's steps from `first` to its end are the first of the pieces.
bool Append::are_stored_from(const Series& series, int64_t first) const {
  for (const Piece& piece : series.pieces) {
    const int64_t count = std::min(piece.steps, series.steps - first);
    for (size_t i = 0; i < series.variables.size(); ++i) {
      const size_t axis = series.axes[i];
      if (!difference_between(series.variables[i].slice(axis, first, count),
                              piece.variables[i].slice(axis, 0, count))
               .empty())
        return false;
    }
    first += count;
  }
  return first == series.steps;
}

void Append::skip_steps(Series& series, Piece& piece, int64_t count) const {
  piece.steps -= count;
  series.skipped += count;
  for (size_t i = 0; i < piece.variables.size(); ++i)
    piece.variables[i] = piece.variables[i].slice(series.axes[i], count, piece.steps);
  if (!piece.labels.empty()) piece.labels.erase(piece.labels.begin(), piece.labels.begin() + count);
}

void Append::choose_steps(Series& series) const {
  if (series.variables.empty()) refuse("no variable has the dimension ", quote(series.dimension));
  std::erase_if(series.pieces, [](const Piece& piece) { return piece.steps == 0; });
  std::optional<StepSequence> sequence;
  if (const auto labelling = labelling_variable(series)) {
    const VariablePart& ours = series.variables[*labelling];
    ours.array.with_error_context([&] {
      for (Piece& piece : series.pieces)
        piece.labels = read_stored_labels(piece.variables[*labelling], ours.encoding);
      sequence.emplace(ours);
    });
  }
  if (sequence && sequence->rises()) {
    std::stable_sort(series.pieces.begin(), series.pieces.end(),
                     [](const Piece& a, const Piece& b) { return a.labels[0] < b.labels[0]; });
  }
  // A copy that was killed just before it showed its steps has stored them all.
  const int64_t shown = rules_.is_copy
                            ? published_steps(series.variables[0], series.axes[0]).value_or(series.steps)
                            : series.steps;
  int64_t present = 0;
  if (shown < series.steps && are_stored_from(series, shown)) {
    present = series.steps - shown;
  } else if (!sequence && rules_.skips_present && !series.pieces.empty()) {
    if (!are_stored_from(series, 0))
      refuse(quote(series.dimension), " has no coordinate, and the source does not begin with the ",
             series.steps, " steps that are there, so nothing tells which are new");
    present = series.steps;
  }
  for (Piece& piece : series.pieces) {
    const int64_t known = std::min(present, piece.steps);
    present -= known;
    skip_steps(series, piece, known);
    try {
      if (sequence) skip_steps(series, piece, sequence->add(piece.labels, rules_.skips_present));
    } catch (const Error& error) {
      const auto group = target_.name_at(series.dataset->group().path()).value_or("");
      refuse(group.empty() ? "" : concat("in ", quote(group), ' '), error.what());
    }
    series.added += piece.steps;
  }
  std::erase_if(series.pieces, [](const Piece& piece) { return piece.steps == 0; });
}

// For the steps from `first` on. Only once they are begun may it write.
BlockCopy Append::copy_of(const Series& series, size_t variable, const Piece& piece, int64_t first) const {
  VariablePart ours = series.variables[variable];
  const size_t axis = series.axes[variable];
  ours.array = variable_at(*series.dataset, ours.path)->array().snapshot();
  ours.array.growing_axis = axis;
  Shape shape = ours.window.count;
  shape[axis] = series.steps + series.added;
  return {piece.variables[variable], ours.reshaped(shape).slice(axis, first, piece.steps), rules_.limits};
}

void Append::rehearse(bool all) const {
  constexpr int64_t quick_bytes = 1 << 20;
  for (const Series& series : series_) {
    for (const Piece& piece : series.pieces) {
      Piece start = piece;
      start.steps = 1;
      for (size_t i = 0; i < series.variables.size(); ++i) {
        const BlockCopy whole = copy_of(series, i, piece, series.steps);
        start.variables[i] = piece.variables[i].slice(series.axes[i], 0, 1);
        if (all || piece.variables[i].bytes() <= quick_bytes) {
          whole.rehearse();
        } else {
          copy_of(series, i, start, series.steps).rehearse();
        }
      }
    }
  }
}

int64_t Append::bytes() const {
  int64_t total = 0;
  for (const Series& series : series_) {
    for (size_t i = 0; i < series.variables.size(); ++i)
      total = checked_add(total, series.variables[i].slice(series.axes[i], 0, series.added).bytes());
  }
  return total;
}

std::vector<std::string> Append::describe() const {
  std::vector<std::string> lines;
  for (const Series& series : series_) {
    const std::string group = target_.name_at(series.dataset->group().path()).value_or("");
    lines.push_back(
        concat(join_key(group, series.dimension), ": ", count_text(series.added, "step"), " after the ",
               series.steps, " that are there",
               series.skipped > 0 ? concat("; ", series.skipped, " of the source are among those") : ""));
    for (size_t i = 0; i < series.variables.size() && series.added > 0; ++i) {
      const VariablePart& ours = series.variables[i];
      const auto differs = [&](const Piece& piece) {
        return !piece.variables[i].encoding.stores_alike(ours.encoding);
      };
      lines.push_back(concat(
          "  ", target_.name_at(ours.path).value_or(""), ": ",
          size_text(ours.slice(series.axes[i], 0, series.added).bytes()),
          std::any_of(series.pieces.begin(), series.pieces.end(), differs) ? ", converted exactly" : ""));
    }
  }
  return lines;
}

void Append::write_series(Series& series, Meter& meter) const {
  Dataset& dataset = *series.dataset;
  const std::string coordinate = join_key(dataset.group().path(), series.dimension);
  const auto is_coordinate = [&](const VariablePart& part) {
    return part.path == coordinate && part.is_index();
  };
  std::vector<Label> labels;
  for (const Piece& piece : series.pieces)
    labels.insert(labels.end(), piece.labels.begin(), piece.labels.end());
  const bool has_labels = std::any_of(series.variables.begin(), series.variables.end(), is_coordinate);
  dataset.begin_steps(series.added, has_labels ? &labels : nullptr, Dataset::Unwritten::none);
  const std::vector<std::string> names = dataset.variables_along(series.dimension);
  if (dataset.steps() != series.steps || names.size() != series.variables.size())
    dataset.group().store().fail(Kind::exists, dataset.group().path(),
                                 "another writer has changed it meanwhile; try again");
  series.was_begun = true;
  int64_t first = series.steps;
  for (const Piece& piece : series.pieces) {
    std::vector<BlockCopy> copies;
    for (size_t i = 0; i < series.variables.size(); ++i) {
      if (!is_coordinate(series.variables[i])) copies.push_back(copy_of(series, i, piece, first));
    }
    for_each_copy(target_.store(), copies, [&](size_t i) { copies[i].write_all(meter); });
    first += piece.steps;
  }
}

void Append::write(Meter& meter) {
  try {
    for (Series& series : series_) {
      if (series.added > 0) write_series(series, meter);
    }
  } catch (...) {
    for (const Series& series : series_) series.dataset->drop_open_steps();
    throw;
  }
}

void Append::drop_stale_ranges() {
  for (const Series& series : series_) {
    for (size_t i = 0; i < series.variables.size() && series.added > 0; ++i) {
      const VariablePart& ours = series.variables[i];
      Json stale = Json::Object();
      for (const std::string_view key : {"actual_range", "valid_range", "valid_min", "valid_max"}) {
        const Json& value = ours.attributes.get(key);
        const auto has_it = [&](const Piece& piece) {
          return piece.variables[i].attributes.get(key) == value;
        };
        // Some files give the span of their own times as the valid range, which would mask the new ones.
        const bool is_span = (ours.is_index() || ours.encoding.time) &&
                             !std::all_of(series.pieces.begin(), series.pieces.end(), has_it);
        if (!value.is_null() && (key == "actual_range" || is_span)) stale.set(key, value);
      }
      if (stale.object().empty()) continue;
      dropped_.emplace_back(variable_at(*series.dataset, ours.path), stale)
          .first->array()
          .edit_attributes([&](Json& attributes) {
            for (const auto& attribute : stale.object()) attributes.erase(attribute.first);
          });
    }
  }
}

void Append::undo(bool has_rival) {
  FirstFailure failure;
  for (const Series& series : series_) {
    failure.attempt([&] {
      series.dataset->drop_open_steps();
      if (series.was_begun && (!has_rival || series.dataset->steps() > series.steps))
        series.dataset->truncate(series.steps);
    });
  }
  failure.rethrow();
  for (const auto& one : std::exchange(dropped_, {}))
    one.first->array().edit_attributes([&](Json& attributes) { attributes.merge(one.second); });
}

void append_dataset(Dataset& target, Dataset& source) {
  const std::string growing = target.growing();
  VariableSet ours = variables_of(target, growing);
  VariableSet theirs = variables_of(source, growing);
  Append append(std::array{&target}, ours, {&theirs, 1},
                {.limits = {.threads = target.hierarchy().settings().threads}});
  append.rehearse(false);
  Meter meter({});
  append.write(meter);
  if (target.dimension(growing).length == target.steps()) return;
  try {
    append.drop_stale_ranges();
    target.commit();
  } catch (Error& error) {
    // Any other failure may have stored the lengths, and then a second append would double the steps.
    const bool was_refused = error.kind() == Kind::invalid_argument || error.kind() == Kind::exists;
    if (was_refused) {
      target.drop_open_steps();
    } else {
      error.append("; the appended steps are still open, so commit again");
    }
    throw;
  }
}

}  // namespace zarr::core
