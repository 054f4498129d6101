#include "dataset/ragged.h"

#include <list>

#include "base/first_failure.h"
#include "base/scope_exit.h"
#include "tree/read.h"

namespace zarr::core {
namespace {

int64_t length_of(Array& array) { return array.layout()->metadata.shape[0]; }

Query stretch(int64_t first, int64_t count) { return {{Range{first, count}}, {}, {}}; }

Bytes bytes_of(ShapeView numbers) {
  return {reinterpret_cast<const Byte*>(numbers.data()), numbers.size_bytes()};
}

}  // namespace

Ragged::Ragged(std::shared_ptr<Hierarchy> hierarchy, std::string path)
    : group_(std::make_shared<Node>(std::move(hierarchy), std::move(path), NodeKind::group)) {
  load();
}

void Ragged::load() {
  const auto attributes = group_->attributes();
  std::map<std::string, std::shared_ptr<Array>> arrays;
  const auto open = [&](const std::string& name, Type type, int64_t least_length) {
    auto& array = arrays[name];
    if (!array)
      array = std::make_shared<Array>(group_->shared_hierarchy(), join_key(group_->path(), name),
                                      Follow::attributes);
    const auto layout = array->layout();
    const ArrayMetadata& metadata = layout->metadata;
    if (metadata.type.code != type || metadata.rank() != 1 || metadata.shape[0] < least_length)
      group_->store().fail(Kind::corrupt, array->path(), "it is ", metadata.type.name(), ' ', metadata.shape,
                           ", but the form and length need at least ", least_length, ' ',
                           DataType(type).name(), " on one axis");
  };
  group_->with_error_context([&] {
    if (attributes->find("form") == nullptr)
      throw Error(Kind::wrong_kind, R"(this group is no ragged array: it lacks the attribute "form")");
    const int64_t rows = Appender::stored_rows(*attributes);
    auto fields = parse_field(*attributes, "form", parse_ragged_form);
    for (const RaggedField& field : fields) {
      open(field.offsets, field.offsets_type, rows + 1);
      open(field.data, field.type, 0);
    }
    appender_.drop_open_steps();
    appender_.reset({}, rows);
    fields_ = std::move(fields);
  });
  arrays_ = std::move(arrays);
}

// In a forked child they are the parent's.
void Ragged::commit_waiting_rows() {
  if (appender_.open_steps() > 0 && appender_.has_turn()) appender_.commit();
  appender_.end_append();
}

void Ragged::store_waiting_rows() {
  const Exclusive lock(mutex_.get());
  commit_waiting_rows();
  hierarchy().chunks().settle(group_->path());
}

void Ragged::refresh() {
  const Exclusive lock(mutex_.get());
  commit_waiting_rows();
  group_->reload_after_commits();
  hierarchy().chunks().refresh(group_->path());
  load();
}

void Ragged::close() {
  const Exclusive lock(mutex_.get());
  FirstFailure failure;
  failure.attempt([&] { commit_waiting_rows(); });
  appender_.drop_open_steps();
  failure.attempt([&] { hierarchy().chunks().settle(group_->path()); });
  appender_.end_append();
  failure.attempt([&] { hierarchy().consolidated().refresh(); });
  failure.rethrow();
}

int64_t Ragged::rows() {
  const Shared lock(mutex_.get());
  return appender_.length();
}

std::vector<RaggedField> Ragged::fields() {
  const Shared lock(mutex_.get());
  return fields_;
}

const RaggedField& Ragged::find_field(std::string_view name) const {
  std::vector<std::string> names;
  for (const RaggedField& field : fields_) {
    if (field.name == name || (name.empty() && fields_.size() == 1)) return field;
    names.push_back(field.name);
  }
  group_->store().fail(Kind::not_found, group_->path(), "there is no field ", quote(name),
                       suggest(name, names));
}

Type Ragged::type(std::string_view field) {
  const Shared lock(mutex_.get());
  return find_field(field).type;
}

Shape Ragged::read_offsets(const RaggedField& field, int64_t first, int64_t count) {
  const int64_t rows = appender_.length();
  if (first < 0 || count < 0 || first > rows || count > rows - first)
    group_->store().fail(Kind::invalid_argument, group_->path(), count, " rows from row ", first,
                         " are out of the bounds of its ", rows, " rows");
  Array& array = *arrays_.at(field.offsets);
  Shape offsets(count + 1);
  const Query query = stretch(first, count + 1);
  BufferDestination destination(Type::int64,
                                {reinterpret_cast<Byte*>(offsets.data()), offsets.size() * sizeof(int64_t)});
  read_array(array, &query, destination);
  const int64_t values = length_of(*arrays_.at(field.data));
  for (int64_t i = 0; i <= count; ++i) {
    if (offsets[i] < (i > 0 ? offsets[i - 1] : 0) || offsets[i] > values)
      group_->store().fail(Kind::corrupt, array.path(), "offset ", first + i, " is ", offsets[i],
                           offsets[i] > values
                               ? concat(", past the ", values, " values of ", quote(field.data))
                               : ", so the offsets fall");
  }
  return offsets;
}

Shape Ragged::offsets(std::string_view field, int64_t first, int64_t count) {
  const Shared lock(mutex_.get());
  return read_offsets(find_field(field), first, count);
}

void Ragged::read(std::string_view name, int64_t first, int64_t count, Destination& destination) {
  const Shared lock(mutex_.get());
  const RaggedField& field = find_field(name);
  const Shape offsets = read_offsets(field, first, count);
  const Query query = stretch(offsets[0], offsets.back() - offsets[0]);
  read_array(*arrays_.at(field.data), &query, destination);
}

void Ragged::check_new_rows(ShapeView offsets, std::span<const Values> values) const {
  if (values.size() != fields_.size())
    throw Error(Kind::invalid_argument, values.size(), " buffers were given for ", fields_.size(), " fields");
  if (offsets[0] != 0 || !std::is_sorted(offsets.begin(), offsets.end()))
    throw Error(Kind::invalid_argument, "the offsets must start at 0 and never fall");
  for (size_t i = 0; i < values.size(); ++i) {
    const size_t size = implied_size(values[i].type.value_or(fields_[i].type));
    if (size > 0 && values[i].bytes.size() != checked_multiply<size_t>(offsets.back(), size))
      throw Error(Kind::invalid_argument, "the offsets end at ", offsets.back(),
                  ", but the buffer of the field ", quote(fields_[i].name), " holds ",
                  values[i].bytes.size() / size, " values in its ", values[i].bytes.size(), " bytes");
  }
}

// Another handle may have appended meanwhile.
void Ragged::take_turn() {
  group_->store().require_writable(group_->path());
  std::vector<Appender::Member> arrays;
  for (const auto& entry : arrays_) arrays.push_back({entry.second, 0, 0});
  appender_.claim_arrays(arrays, [weak = weak_from_this()] {
    if (const auto self = weak.lock()) self->store_waiting_rows();
  });
  if (appender_.keeps_turn()) return;
  group_->reload_after_commits();
  load();
  appender_.take_turn();
}

void Ragged::enlist_arrays() {
  const int64_t rows = appender_.steps();
  std::vector<Appender::Member> members;
  std::map<std::string, int64_t> ends;  // Fields may share their offsets.
  for (const RaggedField& field : fields_) {
    if (!ends.contains(field.offsets)) ends[field.offsets] = read_offsets(field, rows, 0)[0];
    members.push_back({arrays_.at(field.data), 0, ends.at(field.offsets)});
  }
  for (const auto& end : ends) members.push_back({arrays_.at(end.first), 0, rows + 1});
  appender_.reset(std::move(members), rows);
}

// The arrays have their new lengths already.
void Ragged::write_rows(ShapeView offsets, std::span<const Values> values) {
  struct Write {
    Write(ArraySnapshot array, int64_t count, const Values& what)
        : query(stretch(array.layout->metadata.shape[0] - count, count)),
          input(what.type, what.bytes),
          checked(std::move(array), &query, input) {}
    Query query;
    BufferInput input;
    CheckedWrite checked;
  };
  std::list<Write> writes;
  std::map<std::string, Shape> new_ends;
  for (size_t i = 0; i < fields_.size(); ++i) {
    Array& data = *arrays_.at(fields_[i].data);
    writes.emplace_back(appender_.snapshot_for_writing(data), offsets.back(), values[i]);
    const auto [ends, is_new] = new_ends.try_emplace(fields_[i].offsets, offsets.begin() + 1, offsets.end());
    const int64_t first = length_of(data) - offsets.back();
    for (int64_t& end : ends->second) end += is_new ? first : 0;
  }
  for (const auto& [name, ends] : new_ends)
    writes.emplace_back(appender_.snapshot_for_writing(*arrays_.at(name)), std::ssize(ends),
                        Values{Type::int64, bytes_of(ends)});
  for (const Write& write : writes) hierarchy().chunks().write(write.checked);
}

void Ragged::append(ShapeView offsets, std::span<const Values> values) {
  const Exclusive lock(mutex_.get());
  const ScopeExit end([&] { appender_.end_append(); });
  take_turn();
  group_->with_error_context([&] { check_new_rows(offsets, values); });
  const int64_t rows = std::ssize(offsets) - 1;
  if (rows == 0) {
    group_->reload_after_commits();
    return publish_rows();
  }
  if (appender_.members().empty()) enlist_arrays();
  const bool is_deferred = appender_.defer_commit([weak = weak_from_this()] {
    if (const auto self = weak.lock()) self->store_waiting_rows();
  });
  Shape growth(fields_.size(), offsets.back());
  growth.resize(appender_.members().size(), rows);
  appender_.begin(
      rows, [&] { write_rows(offsets, values); }, growth);
  if (!is_deferred) appender_.commit_or_undo();
}

void Ragged::truncate(int64_t rows) {
  const Exclusive lock(mutex_.get());
  const ScopeExit end([&] { appender_.end_append(); });
  take_turn();
  if (rows < 0 || rows > appender_.length())
    group_->store().fail(Kind::invalid_argument, group_->path(), "it cannot keep ", rows,
                         " rows, since it has ", appender_.length());
  if (appender_.open_steps() > 0) appender_.commit();
  appender_.truncate(rows, [&] { publish_rows(); });
}

// An appender that was killed may have stored more than it published.
void Ragged::publish_rows() {
  ConsolidatedMetadata& consolidated = hierarchy().consolidated();
  consolidated.note_change(group_->path());
  for (const auto& entry : arrays_) consolidated.note_change(entry.second->path());
  consolidated.refresh(ConsolidatedMetadata::Scope::commit);
}

}  // namespace zarr::core
