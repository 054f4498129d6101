// What every store must do.
#include <thread>

#include "store/open.h"
#include "support/core.h"
#include "support/files.h"

namespace test {

class StoreContract : public testing::TestWithParam<std::string> {
 protected:
  std::shared_ptr<Store> open(Mode mode) {
    return open_store(
        GetParam() == "memory" ? "memory://" + scratch_.path() : scratch_ / ("store." + GetParam()), mode,
        {});
  }

  void put(const std::string& key, std::string_view text) { store_->put(key, as_bytes(text)); }

  std::vector<std::string> keys() {
    std::vector<std::string> all;
    store_->walk("", true,
                 [&](const std::string& key, int64_t bytes) { all.push_back(concat(key, '=', bytes)); });
    std::sort(all.begin(), all.end());
    return all;
  }

  void reopen(Mode mode) {
    store_->flush();
    store_ = open(mode);
  }

  Scratch scratch_;
  std::shared_ptr<Store> store_ = open(Mode::create_new);
};

using testing::ElementsAre;

TEST_P(StoreContract, GivesBackWhatWasPut) {
  const Bytes pieces[] = {as_bytes("ab"), {}, as_bytes("cde")};
  store_->put("x/\xc3\xa9 +%&/0", pieces);
  put("empty", "");
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(store_->get("x/\xc3\xa9 +%&/0"), "abcde");
    EXPECT_EQ(store_->get("empty"), "");
    EXPECT_EQ(store_->get("x/absent"), std::nullopt);
    EXPECT_EQ(store_->get("empty/zarr.json"), std::nullopt);
    reopen(Mode::read);
  }
  EXPECT_TRUE(throws(Kind::read_only, "empty", [&] { store_->erase("empty"); }));
}

TEST_P(StoreContract, ServesRangesInAnyOrder) {
  const ByteVector bytes = Random(1).field(600000);
  store_->put("k", bytes);
  reopen(Mode::read);
  const auto value = store_->open("k", {FirstRead::Part::suffix, 16});
  Random random(2);
  std::vector<ByteVector> parts(60);
  std::vector<Request> requests;
  for (ByteVector& part : parts) {
    part.resize(random.between(0, random.pick({9, 200000})));
    requests.push_back({static_cast<uint64_t>(random.between(0, 600000 - std::ssize(part))), part});
  }
  value->read(requests);
  for (const Request& request : requests)
    ASSERT_TRUE(std::equal(request.into.begin(), request.into.end(), bytes.data() + request.offset));
  ByteVector two(2);
  EXPECT_TRUE(throws(Kind::corrupt, "stored size", [&] { value->read(599999, two); }));
}

TEST_P(StoreContract, AnOpenedKeyKeepsItsVersion) {
  put("k", "old");
  const auto old = store_->open("k");
  const Stamp stamp = store_->stamp("k");
  EXPECT_TRUE(stamp.holds());
  put("k", "new");
  store_->flush();
  EXPECT_FALSE(stamp.holds());
  EXPECT_EQ(as_text(old->whole()), "old");
  EXPECT_TRUE(old->version().empty() || old->version() != store_->open("k")->version());
}

TEST_P(StoreContract, CreatesOnlyWhatIsAbsent) {
  EXPECT_TRUE(store_->create("a/k", as_bytes("first")));
  EXPECT_FALSE(store_->create("a/k", as_bytes("second")));
  EXPECT_THAT(keys(), ElementsAre("a/k=5"));
}

TEST_P(StoreContract, ConcurrentUpdatesLoseNothing) {
  const auto count_up = [&] {
    for (int i = 0; i < 100; ++i) {
      std::string text;
      Bytes bytes;
      store_->update("k", [&](Value* old) {
        text = concat(old != nullptr ? as_text(old->whole()) : "", 'x');
        bytes = as_bytes(text);
        return Change{Change::Action::put, Pieces(&bytes, 1)};
      });
    }
  };
  { const std::jthread a(count_up), b(count_up), c(count_up); }
  EXPECT_EQ(store_->get("k"), std::string(300, 'x'));
}

TEST_P(StoreContract, ListsMovesAndErasesFolders) {
  for (const char* key : {"a/1", "a/b/22", "a.b", "ab/1", "a0"}) put(key, key);
  std::vector<std::string> listed;
  for (const Entry& entry : store_->list("")) listed.push_back(entry.name + (entry.is_folder ? "/" : ""));
  EXPECT_THAT(listed, ElementsAre("a/", "a.b", "a0", "ab/"));
  store_->move_folder("a", "x/y");
  store_->erase_folder("ab");
  store_->erase("a0");
  store_->erase("never");
  reopen(Mode::update);
  EXPECT_THAT(keys(), ElementsAre("a.b=3", "x/y/1=3", "x/y/b/22=6"));
}

TEST_P(StoreContract, ReplacesOnlyAZarrStore) {
  put("thesis.tex", "years of work");
  store_->flush();
  EXPECT_TRUE(throws(Kind::exists, "thesis.tex", [&] { open(Mode::replace); }));
  EXPECT_TRUE(throws(Kind::exists, "already exists", [&] { open(Mode::create_new); }));
  put("zarr.json", "{}");
  put("v/c/0", "1");
  reopen(Mode::replace);
  reopen(Mode::read);
  EXPECT_THAT(keys(), ElementsAre());
}

INSTANTIATE_TEST_SUITE_P(All, StoreContract, testing::Values("memory", "zarr", "zip"),
                         [](const auto& test) { return test.param; });

}  // namespace test
