// Copies between stores that count, and fail, their requests.
#include <barrier>
#include <thread>

#include "support/files.h"
#include "support/map_backend.h"
#include "support/random.h"

namespace test {
namespace {

using Copy = Owned<zarr_copy, zarr_copy_free>;

Copy make_copy(zarr_store* source, zarr_store* target, const Shape& chunks = {}, const Options& settings = {},
               const char* from = "v", const char* to = "v") {
  Copy copy;
  ok(zarr_copy_new(source, from, copy.out()));
  ok(zarr_copy_set_target(copy, target, to));
  if (!chunks.empty()) ok(zarr_copy_set_chunks(copy, rank(chunks), chunks.data()));
  for (const auto& [key, value] : settings) ok(zarr_copy_set(copy, key, value));
  return copy;
}

Store store_with(const Spec& spec, Store store = open_store()) {
  write(create(store, spec), counting(count(spec.shape)));
  return store;
}

std::string least_memory_of(zarr_copy* copy) {
  ok(zarr_copy_set(copy, "max_memory", "0"));
  if (zarr_copy_plan(copy, Owned<char, zarr_free>().out()) == ZARR_OK) return "0";
  const std::string message = zarr_last_error();
  EXPECT_THAT(message, HasSubstr("the least that would do is "));
  return message.substr(message.rfind(' ') + 1);
}

bool is_chunk_key(const std::string& key) { return key.starts_with("v/c/"); }

// Counts the puts of each chunk, and lets one request fail.
struct WatchedTarget : MapBackend {
  WatchedTarget() {
    hook = [this](const std::string& verb, const std::string& key) {
      const std::lock_guard lock(mutex);
      if (--requests_left == 0) return ZARR_IO;
      if (verb == "put" && is_chunk_key(key)) most_puts = std::max(most_puts, ++chunk_puts[key]);
      return ZARR_OK;
    };
  }
  bool has_leftovers() const {
    return std::any_of(values.begin(), values.end(),
                       [](const auto& value) { return value.first.find(".zarr-") != std::string::npos; });
  }

  std::mutex mutex;
  std::map<std::string, int> chunk_puts;
  int most_puts = 0;
  int requests_left = -1;
};

TEST(Copy, AnyLayoutBecomesAnyOtherWithinAnyBudget) {
  int through_temporary = 0;
  for (uint32_t seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed);
    Spec spec{{}, {}, {}, random.pick({"none", "zstd", "blosc", "transpose:order=F+gzip:1"})};
    spec.fill = random.pick({0, -7});
    const bool from_shards = random.one_in(3);
    const bool to_shards = random.one_in(3);
    Shape chunks, shards, stop;
    Box region, written;
    const bool are_opposed = seed % 3 == 0;
    for (int64_t axes = are_opposed ? 2 : random.between(1, 3); axes > 0; --axes) {
      const int64_t length =
          spec.shape.emplace_back(are_opposed ? random.between(100, 200) : random.between(1, 24));
      spec.chunks.push_back(random.pick({int64_t{1}, length, random.between(1, length + 2)}));
      chunks.push_back(random.one_in(3) ? spec.chunks.back()
                                        : random.pick({int64_t{1}, length, random.between(1, 9)}));
      if (are_opposed) {
        spec.chunks.back() = axes == 2 ? random.between(1, 2) : length - random.between(0, 9);
        chunks.back() = axes == 2 ? length - random.between(0, 9) : random.between(1, 2);
      }
      if (from_shards) spec.shards.push_back(spec.chunks.back() * random.between(1, 3));
      shards.push_back(chunks.back() * random.between(1, 3));
      for (Box* box : {&region, &written}) {
        const bool is_all = random.one_in(2);
        box->start.push_back(is_all ? 0 : random.between(0, length - 1));
        box->count.push_back(is_all ? length : random.between(1, length - box->start.back()));
      }
      stop.push_back(region.start.back() + region.count.back());
    }
    const Store source = open_store();
    const Array original = create(source, spec);
    write(original, counting(count(written.count)), written);

    WatchedTarget backend;
    const Store target = backend.open_store();
    const Copy copy = make_copy(source, target, random.one_in(4) ? Shape() : chunks);
    ok(zarr_copy_set_region(copy, rank(stop), region.start.data(), stop.data()));
    if (to_shards) {
      ok(zarr_copy_set_chunks(copy, rank(chunks), chunks.data()));
      ok(zarr_copy_set_shards(copy, rank(shards), shards.data()));
    }
    const std::string least = least_memory_of(copy);
    ok(zarr_copy_set(copy, "max_memory",
                     random.one_in(4)                            ? "1M"
                     : are_opposed && !to_shards && !from_shards ? "24K"
                                                                 : least.c_str()));
    through_temporary += text_of(zarr_copy_plan, copy).find("temporary") != std::string::npos ? 1 : 0;
    ok(zarr_copy_run(copy));
    ASSERT_EQ(read(open_array(target)), read(original, region));
    EXPECT_LE(backend.most_puts, 1);
    EXPECT_FALSE(backend.has_leftovers());
  }
  EXPECT_GT(through_temporary, 5);
}

TEST(Copy, MapsBecomeSeriesWithEachMapReadOnce) {
  for (const auto& [budget, passes] :
       {std::pair{"8M", "one pass"}, {"256K", "pass 2 of"}, {"24K", "pass 3 of"}}) {
    SCOPED_TRACE(budget);
    MapBackend backend;
    const Store source = store_with({{400, 40, 50}, {1, 40, 50}, {}, "zstd"}, backend.open_store());
    const Store target = open_store();
    const Copy copy = make_copy(source, target, {-1, 2, 2}, {{"max_memory", budget}});
    EXPECT_THAT(text_of(zarr_copy_plan, copy), HasSubstr(passes));
    backend.reset_counts();
    ok(zarr_copy_run(copy));
    EXPECT_EQ(backend.opens["v/c/200/0/0"], 2);  // once for its size, which the listing does not tell
    EXPECT_EQ(read(open_array(target)), counting(size_t{400} * 40 * 50));
  }
}

TEST(Copy, StoredBytesAreNotDecodedIfTheEncodingStays) {
  const Store source = store_with({{6}, {2}, {}, "zstd"});
  put(source, "v/c/1", "not zstd");
  for (const auto& [format, key] : {std::pair{"3", "v/c/1"}, {"2", "v/1"}}) {
    const Store target = open_store();
    ok(zarr_copy_run(make_copy(source, target, {2}, {{"format", format}})));
    EXPECT_EQ(bytes_of(zarr_store_get, target, key), "not zstd");
  }
  EXPECT_TRUE(fails(zarr_copy_run(make_copy(source, open_store(), {3})), ZARR_CORRUPT, {"v/c/1"}));
}

TEST(Copy, WhatARegionCutsOffDoesNotReturnWhenTheCopyGrows) {
  const Store target = open_store();
  const Copy copy = make_copy(store_with({{8}, {2}}), target);
  ok(zarr_copy_set_region(copy, 1, Shape{2}.data(), Shape{-3}.data()));
  ok(zarr_copy_run(copy));
  const Array array = open_array(target);
  resize(array, {4});
  EXPECT_THAT(read(array), ElementsAre(3, 4, 5, 0));
}

TEST(Copy, AbsentChunksOfAHugeArrayStayAbsent) {
  constexpr int64_t huge = 1'000'000'000'000;
  for (const Shape& shards : {Shape(), Shape{1000, 1000}}) {
    const Store source = open_store();
    const Box far{{huge - 11, 6}, {1, 2}};
    write(create(source, {{huge, huge}, {10, 10}, shards}), Ints{5, 6}, far);
    const Store target = open_store();
    ok(zarr_copy_run(make_copy(source, target, {7, 7}, {{"format", "2"}})));
    EXPECT_THAT(read(open_array(target), far), ElementsAre(5, 6));
    EXPECT_EQ(names_of(zarr_array_stored_chunks, open_array(target)).size(), 2U);
  }
}

TEST(Copy, StringsGoThroughATemporaryStore) {
  const Store source = open_store();
  Texts texts;
  for (int i = 0; i < 3600; ++i)
    texts.push_back(std::string(i % 7, 'x') + (i % 7 == 0 ? "" : std::to_string(i)));
  ok(try_write_strings(create(source, {{60, 60}, {1, 60}, {}, nullptr, "string"}), texts));
  const Store target = open_store();
  const Copy copy = make_copy(source, target, {60, 1}, {{"max_memory", "30K"}});
  EXPECT_THAT(text_of(zarr_copy_plan, copy), HasSubstr("temporary"));
  ok(zarr_copy_run(copy));
  EXPECT_EQ(strings_of(zarr_array_read_strings, open_array(target), nullptr), texts);
}

TEST(Copy, ShortFirstStringsDoNotHideLongOnesFromTheBudget) {
  const Store source = open_store();
  Texts texts(400, std::string(1000, 'x'));
  std::fill_n(texts.begin(), 20, "x");
  ok(try_write_strings(create(source, {{400}, {20}, {200}, nullptr, "string"}), texts));
  const Copy copy = make_copy(source, open_store(), {400}, {{"max_memory", "200K"}});
  EXPECT_EQ(zarr_copy_run(copy), ZARR_LIMIT);
}

TEST(Copy, AfterAFailureAtAnyRequestItIsAbsentOrWholeAndResumes) {
  const Store source = store_with({{12, 12}, {1, 12}});
  const Ints old(4, 9);
  for (const bool replaces : {false, true}) {
    for (int failing = 1;; ++failing) {
      SCOPED_TRACE(testing::Message() << "request " << failing << (replaces ? ", replacing" : ""));
      WatchedTarget backend;
      if (replaces) write(create(backend.open_store(), {{4}, {2}}), old);
      backend.chunk_puts.clear();
      const Store target = backend.open_store();
      const Copy copy = make_copy(
          source, target, {12, 2},
          {{"max_memory", "300"}, {"resume", "true"}, {"if_exists", replaces ? "replace" : "fail"}});
      backend.requests_left = failing;
      const zarr_status status = zarr_copy_run(copy);
      if (std::exchange(backend.requests_left, -1) > 0) break;
      ASSERT_EQ(status, ZARR_IO);
      if (Array array; zarr_array_open(backend.open_store(), "v", array.out()) == ZARR_OK) {
        ASSERT_THAT(read(array), testing::AnyOf(old, counting(144)));
      } else if (replaces) {  // the old one goes only once the new one is whole
        const auto is_new = [](const auto& value) { return value.first.ends_with("/c/0/5"); };
        ASSERT_TRUE(std::any_of(backend.values.begin(), backend.values.end(), is_new));
      }
      ok(zarr_copy_run(copy));
      ASSERT_EQ(read(open_array(target)), counting(144));
      EXPECT_TRUE(replaces || backend.most_puts == 1);
      EXPECT_FALSE(backend.has_leftovers());
      EXPECT_EQ(names_of(zarr_store_list, target, "v").size(), 7U);
    }
  }
}

zarr_status cancel_past_half(void*, int64_t done, int64_t total, zarr_call*) {
  return done * 2 > total ? ZARR_CANCELLED : ZARR_OK;
}

TEST(Copy, ResumingKeepsWhatIsThereButOnlyFromTheSameSource) {
  const Store source = store_with({{100}, {1}}, open_store("memory://", "w", {{"threads", "1"}}));
  WatchedTarget backend;
  const Store target = backend.open_store();
  const Copy first = make_copy(source, target, {2});
  ok(zarr_copy_set_progress(first, cancel_past_half, nullptr, nullptr));
  EXPECT_TRUE(fails(zarr_copy_run(first), ZARR_CANCELLED, {"resumed"}));
  EXPECT_TRUE(fails(zarr_array_open(target, "v", Array().out()), ZARR_NOT_FOUND, {"interrupted"}));
  EXPECT_TRUE(fails(zarr_copy_run(make_copy(source, target, {2})), ZARR_EXISTS, {"resume"}));
  EXPECT_TRUE(
      fails(zarr_copy_run(make_copy(source, target, {4}, {{"resume", "1"}})), ZARR_EXISTS, {"another"}));
  const Store other = store_with({{100}, {1}});
  write(open_array(other), Ints{-1}, {{99}, {1}});
  EXPECT_THAT(text_of(zarr_copy_plan, make_copy(other, target, {2}, {{"resume", "1"}})),
              testing::AllOf(HasSubstr("made again"), HasSubstr("50 chunks")));

  ok(zarr_copy_run(make_copy(source, target, {2}, {{"resume", "1"}})));
  EXPECT_EQ(backend.most_puts, 1);
  EXPECT_EQ(read(open_array(target)), counting(100));
}

TEST(Copy, ResumingFromAStoreWithoutVersionsMakesAllChunksAgain) {
  for (const bool can_list : {true, false}) {
    MapBackend from({.list = can_list});
    MapBackend to({.list = can_list});
    const Store source = store_with({{100}, {1}}, from.open_store("a", {{"threads", "1"}}));
    const Copy first = make_copy(source, to.open_store(), {2});
    ok(zarr_copy_set_progress(first, cancel_past_half, nullptr, nullptr));
    ASSERT_EQ(zarr_copy_run(first), ZARR_CANCELLED);
    write(open_array(source), Ints{-1, 0, 0}, {{9}, {3}});
    ok(zarr_copy_run(make_copy(source, to.open_store(), {2}, {{"resume", "1"}})));
    EXPECT_EQ(read(open_array(to.open_store())), read(open_array(source)));
  }
}

TEST(Copy, AFailureAtAnyRequestWhileReplacingOneVariableCostsNoOther) {
  const Store source = open_store();
  write(create(source, {.chunks = {1}, .format = 2}, "g/v"), counting(4));
  const Ints old(4, 9);
  for (const char* resume : {"true", "false"}) {
    for (int failing = 1;; ++failing) {
      SCOPED_TRACE(testing::Message() << "request " << failing << ", resume " << resume);
      WatchedTarget backend;
      const Store target = backend.open_store("a", {{"threads", "1"}});
      for (const char* name : {"u", "g/v"}) write(create(target, {.chunks = {2}, .format = 2}, name), old);
      const Copy copy = make_copy(source, target, {}, {{"if_exists", "replace"}, {"resume", resume}}, "", "");
      ok(zarr_copy_add_variable(copy, "g"));
      backend.requests_left = failing;
      const zarr_status status = zarr_copy_run(copy);
      if (std::exchange(backend.requests_left, -1) > 0) break;
      ASSERT_EQ(status, ZARR_IO);
      ok(zarr_copy_run(copy));
      ASSERT_EQ(read(open_array(target, "g/v")), counting(4));
      ASSERT_EQ(read(open_array(target, "u")), old);
      ASSERT_FALSE(backend.has_leftovers());
    }
  }
}

TEST(Deletion, WhatAFailureLeavesCanBeDeletedOrReplaced) {
  for (const bool retries_by_mode : {false, true}) {
    for (int failing = 1;; ++failing) {
      SCOPED_TRACE(testing::Message() << "request " << failing);
      WatchedTarget backend;
      const Store store = backend.open_store("a", {{"threads", "1"}});
      write(create(store, {.chunks = {1}, .format = 2}, "g/v"), counting(4));
      backend.requests_left = failing;
      zarr_node_delete(store, "g");
      if (std::exchange(backend.requests_left, -1) > 0) break;
      if (retries_by_mode) {
        backend.open_store("w");
      } else {
        zarr_node_delete(store, "g");
      }
      EXPECT_EQ(backend.values.size(), retries_by_mode ? 0U : 1U);
    }
  }
}

TEST(Copy, ResumingSparesBlankChunksUnlessOthersHaveGoneMissing) {
  for (const bool loses_one : {false, true}) {
    const Store source = open_store("memory://", "w", {{"threads", "1"}});
    Ints values = counting(20000);
    std::fill(values.begin() + 2, values.begin() + 4, 0);
    write(create(source, {{20000}, {4}}), values);
    MapBackend to;
    const Copy copy = make_copy(source, to.open_store(), {2}, {{"resume", "1"}});
    to.hook = [](const std::string&, const std::string& key) {
      return key == "v/c/9000" ? ZARR_IO : ZARR_OK;
    };
    ASSERT_EQ(zarr_copy_run(copy), ZARR_IO);
    to.hook = MapBackend().hook;
    if (loses_one) to.values.erase("v/c/7");
    EXPECT_THAT(text_of(zarr_copy_plan, copy), HasSubstr(loses_one ? "1002 chunks" : "1000 chunks"));
    ok(zarr_copy_run(copy));
    EXPECT_EQ(read(open_array(to.open_store())), values);
  }
}

TEST(Copy, OneThatAnotherHasOvertakenFailsAndRemovesNothing) {
  const Store target = store_with({{3}});
  const Copy slow = make_copy(store_with({{8}, {1}}), target, {}, {{"if_exists", "replace"}});
  const Copy fast = make_copy(store_with({{5}}), target, {}, {{"if_exists", "replace"}});
  const auto overtake = [](void* other, int64_t done, int64_t total, zarr_call*) {
    return done == total ? zarr_copy_run(static_cast<zarr_copy*>(other)) : ZARR_OK;
  };
  ok(zarr_copy_set_progress(slow, overtake, static_cast<zarr_copy*>(fast), nullptr));
  EXPECT_TRUE(fails(zarr_copy_run(slow), ZARR_IO, {"another copy"}));
  EXPECT_EQ(read(open_array(target)), counting(5));
}

TEST(Copy, ReplacingAnUnfinishedCopyFreesItsRoomFirst) {
  const Store source = store_with({{100}, {1}}, open_store("memory://", "w", {{"threads", "1"}}));
  MapBackend backend;
  for (const char* if_exists : {"fail", "replace"}) {
    const Copy copy = make_copy(source, backend.open_store(), {}, {{"if_exists", if_exists}});
    ok(zarr_copy_set_progress(copy, cancel_past_half, nullptr, nullptr));
    EXPECT_EQ(zarr_copy_run(copy), ZARR_CANCELLED);
    EXPECT_LT(backend.values.size(), 60U);
  }
}

TEST(Copy, AGroupOpensOnlyWithAllItsMembers) {
  const Store source = store_with({{2}});
  const Store tree = open_store();
  ok(zarr_copy_run(make_copy(source, tree, {}, {}, "v", "a/b/v")));
  MapBackend backend;
  Texts documents;
  backend.hook = [&](const std::string& verb, const std::string& key) {
    if (verb == "put" && key.ends_with("zarr.json")) documents.push_back(key);
    return ZARR_OK;
  };
  ok(zarr_copy_run(make_copy(tree, backend.open_store("a", {{"threads", "1"}}), {}, {}, "", "")));
  documents.resize(4);
  EXPECT_THAT(documents, ElementsAre("a/b/v/zarr.json", "a/b/zarr.json", "a/zarr.json", "zarr.json"));
}

TEST(Copy, StoresThatCannotListAreCopiedFromAndTo) {
  MapBackend from({.ranges = false, .list = false, .concurrency = 0});
  MapBackend to({.list = false, .lock = false});
  const Store source = from.open_store();
  write(create(source, {{6}, {2}}), Ints{1, 2}, {{2}, {2}});
  for (const auto& [chunk, name] : {std::pair{2, "same"}, {3, "other"}}) {
    ok(zarr_copy_run(make_copy(source, to.open_store(), {chunk}, {}, "v", name)));
    EXPECT_THAT(read(open_array(to.open_store(), name)), ElementsAre(0, 0, 1, 2, 0, 0));
  }
  EXPECT_TRUE(
      fails(zarr_copy_run(make_copy(source, to.open_store(), {}, {{"if_exists", "replace"}}, "v", "same")),
            ZARR_UNSUPPORTED, {"cannot list"}));
}

TEST(Copy, WithinOneStoreOnlyOverlapIsRefused) {
  const Store store = store_with({{4}});
  for (const auto& [from, to] : {std::pair{"v", "v"}, {"", "w"}, {"v", ""}})
    EXPECT_TRUE(
        fails(zarr_copy_run(make_copy(store, store, {}, {}, from, to)), ZARR_INVALID_ARGUMENT, {"overlaps"}));
  ok(zarr_copy_run(make_copy(store, store, {}, {}, "v", "v2/deep")));
  EXPECT_EQ(read(open_array(store, "v2/deep")), counting(4));
}

// Threads that stand for processes.
class CopyWorkers {
 public:
  std::vector<std::string> run(const std::function<Copy(int32_t)>& describe) {
    std::vector<std::string> results(messages_.size());
    std::vector<std::jthread> threads;
    threads.reserve(messages_.size());
    for (int32_t worker = 0; worker < 3; ++worker) {
      threads.emplace_back([&, worker] {
        const Copy copy = describe(worker);
        std::pair<CopyWorkers*, int32_t> self(this, worker);
        ok(zarr_copy_set_workers(copy, worker, 3, gather, &self, nullptr));
        if (zarr_copy_run(copy) != ZARR_OK) results[worker] = zarr_last_error();
      });
    }
    threads.clear();
    return results;
  }

 private:
  static zarr_status gather(void* user, const void* data, size_t bytes, zarr_call* call) {
    const auto [all, worker] = *static_cast<std::pair<CopyWorkers*, int32_t>*>(user);
    all->messages_[worker].assign(static_cast<const char*>(data), bytes);
    all->meeting_.arrive_and_wait();
    for (const std::string& message : all->messages_) zarr_call_append(call, message.data(), message.size());
    all->meeting_.arrive_and_wait();
    return ZARR_OK;
  }

  Texts messages_ = Texts(3);
  std::barrier<> meeting_{3};
};

TEST(Copy, WorkersShareTheChunksAndAnyFailure) {
  const Store source = store_with({{30, 30}, {1, 30}});
  WatchedTarget backend;
  const auto describe = [&](int32_t) {
    return make_copy(source, backend.open_store(), {30, 1}, {{"max_memory", "1K"}, {"resume", "1"}});
  };
  backend.requests_left = 60;
  const Texts failures = CopyWorkers().run(describe);
  EXPECT_THAT(failures, testing::Each(testing::AllOf(failures[0], HasSubstr("the cable is loose"))));
  EXPECT_THAT(CopyWorkers().run(describe), testing::Each(""));
  EXPECT_EQ(read(open_array(backend.open_store())), counting(900));
  EXPECT_EQ(backend.most_puts, 1);
  EXPECT_FALSE(backend.has_leftovers());

  EXPECT_THAT(CopyWorkers().run([&](int32_t) { return make_copy(source, open_store()); }),
              testing::Each(HasSubstr("do not share")));
  const Scratch scratch;
  const std::string zip = scratch / "a.zip";
  EXPECT_THAT(CopyWorkers().run([&](int32_t) {
    Copy copy = make_copy(source, source);
    ok(zarr_copy_set_target_url(copy, zip.c_str(), nullptr, ""));
    return copy;
  }),
              testing::Each(HasSubstr("do not share")));
  EXPECT_FALSE(std::filesystem::exists(zip));
  const Store shared = open_store();
  EXPECT_THAT(CopyWorkers().run([&](int32_t worker) {
    return make_copy(source, shared, {worker + 1, 5});
  }),
              testing::Each(HasSubstr("not given the same copy")));
}

}  // namespace
}  // namespace test
