#include "tree/metadata_watch.h"

#include "metadata/meaning.h"
#include "tree/outline.h"

namespace zarr::core {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Clock::duration longest_trust = std::chrono::seconds(1);

constexpr std::string_view what_to_do = "; open or refresh it again";

// Whether the chunks that both have lie in the same places.
bool has_same_grid(const Layout& a, const Layout& b) {
  for (size_t axis = 0; axis < a.metadata.rank(); ++axis) {
    const bool are_regular = a.metadata.edges[axis].size() == 1 && b.metadata.edges[axis].size() == 1;
    const int64_t shared = std::min(a.metadata.shape[axis], b.metadata.shape[axis]);
    const int64_t chunks = are_regular ? 1 : a.grid.axis(axis).chunks_covering(shared);
    for (int64_t i = 0; i < chunks; ++i) {
      if (a.grid.axis(axis).length(i) != b.grid.axis(axis).length(i)) return false;
    }
  }
  return true;
}

// Another library may spell the same layout differently when it changes an attribute.
bool has_same_layout(const Json& before, const Json& now, size_t max_chunk_bytes) {
  const auto is_unchanged = [&](const auto& field) {
    return field.first == "shape" || field.first == "attributes" || before.get(field.first) == field.second;
  };
  if (before.object().size() == now.object().size() &&
      std::all_of(now.object().begin(), now.object().end(), is_unchanged))
    return true;
  const Layout a(parse_array(before, Json::Object()), max_chunk_bytes);
  const Layout b(parse_array(now, Json::Object()), max_chunk_bytes);
  const auto first_key = [](const Layout& layout) {
    return print_chunk_key(Shape(layout.metadata.rank()), layout.metadata.keys);
  };
  return a.metadata.type == b.metadata.type && a.metadata.rank() == b.metadata.rank() &&
         a.metadata.absent_element() == b.metadata.absent_element() && first_key(a) == first_key(b) &&
         has_same_grid(a, b) && print_codec_list(a.codecs()) == print_codec_list(b.codecs());
}

// Invariant: at `checked_at_` or later, the stored array had the layout of `record_`, and the shape
// `found_shape_`.
class MetadataWatch final : public ArrayWatch {
 public:
  MetadataWatch(Hierarchy& hierarchy, std::string path, std::shared_ptr<const NodeRecord> record,
                Decoding decoding)
      : store_(hierarchy.store()),
        max_chunk_bytes_(hierarchy.settings().max_chunk_bytes),
        path_(std::move(path)),
        record_(std::move(record)),
        key_(join_key(path_, record_->metadata_file_name())),
        decoding_(decoding),
        own_attributes_(store_.stamp(join_key(path_, v2_attributes_file))),
        listed_at_(hierarchy.consolidated().read_at()),
        checked_at_(listed_at_.value_or(Clock::now())),
        known_shape_(parse_field(record_->document, "shape", parse_shape)),
        found_shape_(known_shape_) {
    metadata_.digest = record_->digest;
  }

  bool is_due(Occasion occasion) const override {
    const Clock::duration trust = trust_for(occasion);
    return trust == Clock::duration::zero() || Clock::now() - checked_at_.load() >= trust;
  }

  void check(Occasion occasion) override {
    if (!is_due(occasion)) return;
    if (!is_slow()) return look();
    const KeyLock one_request = store_.lock(path_ + "//watch");
    if (is_due(occasion)) look();
  }

  void require_room(FunctionRef<Shape()> end) override {
    if (!has_shrunk_) return;
    const Shape wanted = end();
    const auto lacks_room = [&] {
      const std::lock_guard lock(mutex_);
      for (size_t axis = 0; axis < std::min(wanted.size(), found_shape_.size()); ++axis) {
        if (found_shape_[axis] < std::min(known_shape_[axis], wanted[axis]))
          return std::optional(found_shape_);
      }
      return std::optional<Shape>();
    };
    if (!lacks_room()) return;
    look();  // It may have grown again.
    if (const auto shape = lacks_room())
      fail(concat("another writer has cut the array to the shape ", shown_shape(*shape), what_to_do));
  }

  int64_t room_along(size_t axis) const override {
    const std::lock_guard lock(mutex_);
    return found_shape_[axis] < known_shape_[axis] ? found_shape_[axis] : INT64_MAX;
  }

  void require_same(const Json& document) const override {
    bool is_same = false;
    try {
      is_same = parse_field(document, "shape", parse_shape).size() ==
                    loose_lengths(record_->document.at("shape")).size() &&
                has_same_layout(record_->document, document, max_chunk_bytes_);
    } catch (const Error& error) {
      if (error.kind() == Kind::no_memory) throw;
    }
    if (!is_same) {
      fail(concat("the array was replaced by one with another type, codec, fill value or chunks", what_to_do,
                  listed_at_ ? "; if that does not help, its consolidated metadata is stale" : ""));
    }
    if (record_->format == 2) return;
    const Json& names = record_->document.get("dimension_names");
    if (decoding_ == Decoding::by_attributes && names != Json::List() && !names.is_null() &&
        document.get("dimension_names") != names)
      fail(concat("the array was replaced by one with other dimensions", what_to_do));
    require_same_decoding(document.get("attributes"));
  }

  void note_length(std::string_view text, size_t axis, int64_t length) override {
    const std::lock_guard lock(mutex_);
    ++own_changes_;
    metadata_ = {digest_of_metadata(text), true};
    if (axis < known_shape_.size()) known_shape_[axis] = found_shape_[axis] = length;
  }

 private:
  struct Sighting {
    size_t digest = 0;
    bool was_found = false;
    std::string version = {};
    bool is_certain = false;  // that no other content has this version
  };

  bool is_slow() const { return store_.traits().requests_in_flight > 0; }

  Clock::duration trust_for(Occasion occasion) const {
    const Clock::duration took = took_;
    // A folder's check costs less than a chunk.
    if (occasion == Occasion::read)
      return store_.traits().is_folder ? Clock::duration::zero() : longest_trust;
    // Replacing an array in a bucket takes more round trips than that.
    if (occasion == Occasion::write)
      return is_slow() ? std::min(8 * took, longest_trust) : Clock::duration::zero();
    return store_.traits().is_folder ? std::min(32 * took, longest_trust) : longest_trust;
  }

  [[noreturn]] void fail(std::string_view cause) const {
    ArrayGone error(cause);
    error.locate(store_.name(), path_);
    throw std::move(error);
  }

  bool minds_attributes() const { return decoding_ == Decoding::by_attributes && own_attributes_.holds(); }

  // After a change by this process the handle makes a new watch, and the writes that wait are packed already.
  void require_same_decoding(const Json& attributes) const {
    if (minds_attributes() && changes_decoding(record_->attributes, attributes))
      fail(concat("another writer has changed its packing, missing value, dimensions or units of time",
                  what_to_do));
  }

  // Brings `seen` up to date, and gives `judge` the file's content if that is new. False if it is absent.
  bool look_at(const std::string& key, Sighting& seen, FunctionRef<void(const Json&)> judge) const {
    if (seen.is_certain && store_.still_has(key, seen.version)) return true;
    bool exists = false;
    store_.retry_if_replaced(key, [&] {
      const auto file = store_.open(key);
      exists = file != nullptr;
      if (!exists) return;
      std::string version = file->likely_version();
      if (seen.is_certain && version == seen.version) return;
      const bool is_certain = !file->version().empty();
      const size_t digest = file->size() <= Json::max_bytes ? digest_of_metadata(as_text(file->whole())) : 0;
      if (digest != seen.digest || digest == 0) judge(parse_metadata_file(store_, key, *file));
      seen = {digest, true, std::move(version), is_certain};
    });
    return exists;
  }

  // A server may hold the consolidated metadata alone.
  bool is_only_listed() const {
    if (!listed_at_) return false;
    const auto root = read_outline(store_, holder_key("", record_->format));
    return root && root->lists(path_);
  }

  void look() {
    const Clock::time_point start = Clock::now();
    std::unique_lock lock(mutex_);
    const uint64_t own_changes = own_changes_;
    Sighting metadata = metadata_;
    Sighting attributes = attributes_;
    lock.unlock();

    std::optional<Shape> shape;
    const auto judge = [&](const Json& document) {
      require_same(document);
      shape = parse_field(document, "shape", parse_shape);
    };
    if (!look_at(key_, metadata, judge) && (metadata.was_found || !is_only_listed()))
      fail("the array no longer exists");
    if (record_->format == 2 && minds_attributes() && metadata.was_found) {
      const auto judge_attributes = [&](const Json& found) { require_same_decoding(found); };
      if (!look_at(join_key(path_, v2_attributes_file), attributes, judge_attributes))
        judge_attributes(Json::Object());
    }

    lock.lock();
    checked_at_ = start;
    // The quickest check tells what one costs, since a slow one may have been interrupted.
    quickest_ = std::min(quickest_, Clock::now() - start);
    if (++looks_ > 1) took_ = quickest_;
    attributes_ = std::move(attributes);
    if (own_changes != own_changes_) return;
    metadata_ = std::move(metadata);
    if (shape) found_shape_ = std::move(*shape);
    has_shrunk_ =
        !std::equal(known_shape_.begin(), known_shape_.end(), found_shape_.begin(), std::less_equal<>());
  }

  Store& store_;
  const size_t max_chunk_bytes_;
  const std::string path_;
  const std::shared_ptr<const NodeRecord> record_;
  const std::string key_;
  const Decoding decoding_;
  const Stamp own_attributes_;
  const std::optional<Clock::time_point> listed_at_;  // if the record came from consolidated metadata

  std::atomic<Clock::time_point> checked_at_;
  std::atomic<Clock::duration> took_{};
  std::atomic<bool> has_shrunk_{false};

  mutable Mutex mutex_;
  Sighting metadata_;
  Sighting attributes_;
  Shape known_shape_;  // to the handle
  Shape found_shape_;
  uint64_t own_changes_ = 0;
  uint64_t looks_ = 0;
  Clock::duration quickest_ = Clock::duration::max();
};

}  // namespace

std::shared_ptr<ArrayWatch> watch_metadata(Hierarchy& hierarchy, std::string path,
                                           std::shared_ptr<const NodeRecord> record, Decoding decoding) {
  return std::make_shared<MetadataWatch>(hierarchy, std::move(path), std::move(record), decoding);
}

}  // namespace zarr::core
