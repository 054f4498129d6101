// Random arrays under random operations, against a plain array in memory.
#include <algorithm>

#include "support/api.h"
#include "support/random.h"

namespace test {
namespace {

// Calls visit(index) for each index below `shape`, in C order.
void for_each_index(const Shape& shape, const std::function<void(const Shape&)>& visit) {
  Shape index(shape.size());
  for (size_t place = 0; place < count(shape); ++place) {
    visit(index);
    for (size_t axis = shape.size(); axis-- > 0 && ++index[axis] == shape[axis];) index[axis] = 0;
  }
}

// A selection, with the array index of each element of its result in C order.
struct Choice {
  Selection selection;
  Shape shape;
  std::vector<Shape> elements;
};

// Where each element of a result lies in a buffer with halos, and axes permuted or reversed.
struct Memory {
  Memory(Random& random, const Choice& choice, size_t element_bytes, bool strided) {
    Shape order(choice.shape.size());
    std::iota(order.rbegin(), order.rend(), 0);
    for (size_t i = 1; strided && i < order.size(); ++i)
      std::swap(order[i], order[random.between(0, static_cast<int64_t>(i))]);
    Shape strides(order.size());
    int64_t first = 0;
    for (const int64_t axis : order) {
      const int64_t halo = strided ? random.between(0, 1) : 0;
      const bool reversed = strided && choice.shape[axis] > 0 && random.one_in(4);
      strides[axis] = reversed ? -size : size;
      first += size * (halo + (reversed ? choice.shape[axis] - 1 : 0));
      size *= choice.shape[axis] + 2 * halo;
    }
    for_each_index(choice.shape, [&](const Shape& index) {
      places.push_back(std::inner_product(index.begin(), index.end(), strides.begin(), first));
    });
    for (int64_t& stride : strides) stride *= static_cast<int64_t>(element_bytes);
    if (strided)
      ok(zarr_selection_set_memory_strides(choice.selection, rank(strides), strides.data(),
                                           first * static_cast<int64_t>(element_bytes)));
  }

  int64_t size = 1;
  Shape places;
};

class Trial {
 public:
  explicit Trial(uint32_t seed) : random_(seed), strings_(random_.one_in(6)) {
    url_ = random_.pick<std::string>(
        {"memory://model", "memory://model", scratch_ / "s.zarr", scratch_ / "s.zip"});
    options_ = {{"threads", random_.pick({"1", "3"})},
                {"cache_bytes", random_.pick({"0", "0", "3K", "1M"})},
                {"write_buffer_bytes", random_.pick({"0", "0", "4K", "1M"})},
                {"background_bytes", random_.pick({"0", "0", "6K", "1M"})},
                {"store_fill_chunks", random_.pick({"false", "false", "true"})}};
    store_ = open_store(url_, "w", options_);
    create_array();
  }

  void step() {
    const int64_t action = random_.between(0, 11);
    if (action < 4)
      return strings_            ? write_strings()
             : random_.one_in(2) ? write_numbers<int32_t>()
                                 : write_numbers<double>();
    if (action < 9)
      return strings_            ? read_strings(choose())
             : random_.one_in(2) ? read_numbers<int32_t>(choose())
                                 : read_numbers<double>(choose());
    if (action == 9) return resize_randomly();
    if (action == 10) return append();
    ok(zarr_store_flush(store_));
    store_ = open_store(url_, "r+", options_);
    array_ = open_array(store_);
  }

  void check_all() { strings_ ? read_strings(choose(true)) : read_numbers<int32_t>(choose(true)); }

 private:
  void create_array() {
    const int64_t axes = random_.between(0, 4);
    large_ = axes > 0 && axes < 3 && !strings_ && random_.one_in(8);  // so that chunks are read in parts
    Spec spec{.shape = {}, .format = random_.pick({2, 3, 3})};
    const bool sharded = spec.format == 3 && axes > 0 && random_.one_in(2);
    for (int64_t axis = 0; axis < axes; ++axis) {
      spec.shape.push_back(random_length(axes));
      spec.chunks.push_back(large_ ? random_length(axes) + 20 : random_.between(1, 5));
      if (sharded) spec.shards.push_back(spec.chunks.back() * random_.between(1, 3));
    }
    std::string codec = random_.pick({"", "", "transpose:order=F+"});
    if (!strings_)
      codec += random_.pick({"", "", "", "delta+", "astype:encode_dtype=<f8+",
                             "fixedscaleoffset:offset=5,scale=2+", "bytes:endian=big+"});
    codec += random_.pick(
        {"none", "none", "blosc:blocksize=1024", "blosc:cname=lz4,blocksize=4096", "zstd", "gzip:1+crc32c"});
    spec.codec = codec.c_str();
    spec.type = strings_ ? random_.pick({"string", "bytes", "U8", "S8"})
                         : random_.pick({"int32", "int64", "float64"});
    fill_ = random_.pick({0, 7});
    if (!strings_) spec.fill = fill_;
    const Builder builder = make_builder(spec);
    if (strings_)
      ok(zarr_builder_set_fill_value(builder, ZARR_STRING, text(fill_).data(), text(fill_).size()));
    if (spec.format == 3 && axes > 0 && !large_ && random_.one_in(4)) {
      Shape lengths;
      for (int i = 0; i < 12; ++i) lengths.push_back(random_.between(1, 3) * (sharded ? spec.chunks[0] : 1));
      ok(zarr_builder_set_chunk_lengths(builder, 0, lengths.size(), lengths.data()));
    }
    ok(zarr_array_create(store_, "v", builder, array_.out()));
    shape_ = spec.shape;
  }

  int64_t random_length(int64_t axes) {
    return large_ ? random_.between(1, axes == 1 ? 30000 : 170)
                  : random_.between(random_.one_in(10) ? 0 : 1, axes > 2 ? 6 : 11);
  }
  static std::string text(int32_t value) { return value == 0 ? "" : "\xc3\xa9" + std::to_string(value); }
  int32_t value_at(const Shape& index) const { return values_.contains(index) ? values_.at(index) : fill_; }

  Shape choose_positions(zarr_selection* selection, int32_t axis, bool all) {
    const int64_t length = shape_[axis];
    Shape positions;
    if (all || length == 0 || random_.one_in(3)) {
      positions.resize(length);
      std::iota(positions.begin(), positions.end(), 0);
    } else if (random_.one_in(3)) {
      for (int64_t i = random_.between(0, 12); i > 0; --i)
        positions.push_back(random_.between(0, length - 1));
      ok(zarr_selection_set_indices(selection, axis, positions.size(), positions.data()));
    } else {
      const int64_t step = random_.pick({1, 1, 1, 2, 7, 97, -1, -3});
      const int64_t start = random_.between(0, length - 1);
      const int64_t most = (step > 0 ? length - 1 - start : start) / std::abs(step) + 1;
      for (int64_t i = 0, count = random_.between(1, most); i < count; ++i)
        positions.push_back(start + i * step);
      ok(zarr_selection_set_range(selection, axis, start, std::ssize(positions), step));
    }
    return positions;
  }

  Choice choose(bool all = false) {
    Choice choice;
    ok(zarr_selection_new(rank(shape_), choice.selection.out()));
    if (!all && !shape_.empty() && count(shape_) > 0 && random_.one_in(5)) {
      choice.shape = {random_.between(0, 25)};
      Shape coordinates;
      for (int64_t i = 0; i < choice.shape[0]; ++i) {
        Shape& point = choice.elements.emplace_back();
        for (const int64_t length : shape_)
          coordinates.push_back(point.emplace_back(random_.between(0, length - 1)));
      }
      ok(zarr_selection_set_points(choice.selection, choice.elements.size(), coordinates.data()));
      return choice;
    }
    std::vector<Shape> positions;
    for (int32_t axis = 0; axis < rank(shape_); ++axis)
      choice.shape.push_back(
          std::ssize(positions.emplace_back(choose_positions(choice.selection, axis, all))));
    for_each_index(choice.shape, [&](Shape index) {
      for (size_t axis = 0; axis < index.size(); ++axis) index[axis] = positions[axis][index[axis]];
      choice.elements.push_back(index);
    });
    return choice;
  }

  // Gives the elements new values in the model, and returns them.
  Ints assign(const std::vector<Shape>& elements) {
    const bool only_fill = random_.one_in(5);
    Ints values;
    for (const Shape& index : elements)
      values.push_back(values_[index] =
                           only_fill ? fill_ : static_cast<int32_t>(random_.between(-9999, 99999)));
    return values;
  }

  static Texts as_texts(const Ints& values) {
    Texts texts;
    for (const int32_t value : values) texts.push_back(text(value));
    return texts;
  }

  template <class T>
  void write_numbers() {
    const Choice choice = choose();
    const Memory memory(random_, choice, sizeof(T), random_.one_in(2));
    const Ints values = assign(choice.elements);
    std::vector<T> buffer(memory.size, std::numeric_limits<T>::max());  // halos that would not fit
    for (size_t i = 0; i < values.size(); ++i) buffer[memory.places[i]] = values[i];
    ok(zarr_array_write_selection(array_, choice.selection, dtype_of<T>, buffer.data(),
                                  buffer.size() * sizeof(T)));
  }

  template <class T>
  void read_numbers(const Choice& choice) {
    const Memory memory(random_, choice, sizeof(T), random_.one_in(2));
    std::vector<T> buffer(memory.size, -77777);
    std::vector<T> expected = buffer;
    for (size_t i = 0; i < choice.elements.size(); ++i)
      expected[memory.places[i]] = value_at(choice.elements[i]);
    ok(zarr_array_read_selection(array_, choice.selection, dtype_of<T>, buffer.data(),
                                 buffer.size() * sizeof(T)));
    ASSERT_EQ(buffer, expected) << text_of(zarr_array_metadata_json, array_);
  }

  void write_strings() {
    const Choice choice = choose();
    ok(try_write_strings(array_, as_texts(assign(choice.elements)), choice.selection));
  }

  void read_strings(const Choice& choice) {
    Texts expected;
    for (const Shape& index : choice.elements) expected.push_back(text(value_at(index)));
    ASSERT_EQ(strings_of(zarr_array_read_strings, array_, choice.selection), expected);
  }

  void resize_randomly() {
    for (int64_t& length : shape_) length = random_.one_in(2) ? length : random_length(rank(shape_));
    resize(array_, shape_);
    std::erase_if(values_, [&](const auto& item) {
      return !std::equal(item.first.begin(), item.first.end(), shape_.begin(), std::less<>());
    });
  }

  void append() {
    if (shape_.empty()) return;
    const auto axis = static_cast<int32_t>(random_.between(0, rank(shape_) - 1));
    Shape added = shape_;
    added[axis] = random_.between(0, 3);
    std::vector<Shape> elements;
    for_each_index(added, [&](const Shape& index) { elements.emplace_back(index)[axis] += shape_[axis]; });
    const Ints values = assign(elements);
    const Packed packed(as_texts(values));
    ok(strings_ ? zarr_array_append_strings(array_, axis, added[axis], packed.count, packed.offsets.data(),
                                            packed.data.data())
                : zarr_array_append(array_, axis, added[axis], ZARR_INT32, values.data(), 4 * values.size()));
    shape_[axis] += added[axis];
  }

  Random random_;
  bool strings_;
  bool large_ = false;
  Scratch scratch_;
  std::string url_;
  Options options_;
  Store store_;
  Array array_;
  Shape shape_;
  int32_t fill_ = 0;
  std::map<Shape, int32_t> values_;
};

}  // namespace

class Model : public testing::TestWithParam<uint32_t> {};

TEST_P(Model, AgreesAfterEveryOperation) {
  for (uint32_t seed = 150 * GetParam(); seed < 150 * (GetParam() + 1) && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    EXPECT_NO_THROW({
      Trial trial(seed);
      for (int i = 0; i < 20 && !HasFailure(); ++i) trial.step();
      trial.check_all();
    });
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Model, testing::Range(0U, 4U));

}  // namespace test
