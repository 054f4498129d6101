// What every store must do. tests/remote starts servers, and runs this for the stores on them too.
#include <thread>

#include "base/key.h"
#include "store/open.h"
#include "support/core.h"
#include "support/environment.h"
#include "support/files.h"

namespace test {

// The parameter is "memory", the extension of a local store, or the URL of a bucket. A web server's URL
// stands for the temporary folder, and is followed by an extension.
class StoreContract : public testing::TestWithParam<std::string> {
 protected:
  bool is_remote() const { return GetParam().find("://") != std::string::npos; }

  std::string url(Mode mode) const {
    const std::string& kind = GetParam();
    if (kind == "memory") return "memory://" + scratch_.path();
    const std::string name = concat(name_of(scratch_.path()), "/store.");
    if (is_remote() && !kind.starts_with("http")) return concat(kind, '/', name, "zarr");
    if (is_remote() && mode == Mode::read) return concat(parent_of(kind), '/', name, name_of(kind));
    return scratch_ / concat("store.", name_of(kind));
  }

  std::shared_ptr<Store> open(Mode mode) {
    if (!is_remote()) return open_store(url(mode), mode, {});
    const Settings settings = Settings::resolve({});  // ZARR_OPTIONS names the bucket's server
    const std::string& server = GetParam().starts_with("http") ? GetParam() : settings.remote.endpoint;
    if (!server.starts_with("http://127.0.0.1:")) throw std::runtime_error("the server must be on loopback");
    return open_store(url(mode), mode, settings);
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

// The half that a store which only reads must pass too.
class StoreReading : public StoreContract {};

using testing::ElementsAre;

TEST_P(StoreReading, GivesBackWhatWasPut) {
  const Bytes pieces[] = {as_bytes("ab"), {}, as_bytes("cde")};
  store_->put("x/\xc3\xa9 +%&/0", pieces);
  put("empty", "");
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(text_at(*store_, "x/\xc3\xa9 +%&/0"), "abcde");
    EXPECT_EQ(text_at(*store_, "empty"), "");
    EXPECT_EQ(text_at(*store_, "x/absent"), std::nullopt);
    EXPECT_EQ(text_at(*store_, "empty/zarr.json"), std::nullopt);
    reopen(Mode::read);
  }
  EXPECT_TRUE(throws(Kind::read_only, "empty", [&] { store_->erase("empty"); }));
}

TEST_P(StoreReading, ServesRangesInAnyOrder) {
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

TEST_P(StoreReading, ServesTheSameBytesWhateverWasAnnounced) {
  using Part = FirstRead::Part;
  const std::string bytes(as_text(Random(3).field(5 << 20)));
  const size_t sizes[] = {0, 1, 300000, bytes.size()};
  for (const size_t size : sizes) put(concat(size), bytes.substr(0, size));
  reopen(Mode::read);
  for (const size_t size : sizes) {
    for (const FirstRead first :
         {FirstRead(), {Part::prefix, 0, true}, {Part::prefix, 4096}, {Part::suffix, 20, true}}) {
      SCOPED_TRACE(concat(size, " bytes, first ", first.bytes));
      const auto value = store_->open(concat(size), first);
      ASSERT_EQ(value->size(), size);
      EXPECT_TRUE(as_text(value->whole()) == bytes.substr(0, size));
      EXPECT_EQ(store_->open("absent", first), nullptr);
    }
  }
}

TEST_P(StoreContract, AReadNeverMixesVersions) {
  std::string bytes(1000, 'a');
  put("k", bytes);
  ByteVector first(1);
  ByteVector last(1);
  // The key changes between each two requests.
  store_->retry_if_replaced("k", [&] {
    const auto value = store_->open("k", {FirstRead::Part::prefix, 1, true});
    value->read(0, first);
    put("k", bytes.assign(1000, static_cast<char>(bytes[0] + 1)));
    value->read(999, last);
  });
  EXPECT_EQ(first, last);
  EXPECT_EQ(first[0], bytes[0] - 1);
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
  const int rounds = is_remote() ? 10 : 100;
  const auto count_up = [&] {
    for (int i = 0; i < rounds; ++i) {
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
  EXPECT_EQ(text_at(*store_, "k"), std::string(3 * rounds, 'x'));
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
  put("v/c/notes/a.txt", "more work");
  store_->flush();
  EXPECT_TRUE(throws(Kind::exists, R"("thesis.tex" and "v/c/notes/a.txt")", [&] { open(Mode::replace); }));
  EXPECT_THAT(keys(), testing::SizeIs(4));
  store_->erase("thesis.tex");
  store_->erase("v/c/notes/a.txt");
  reopen(Mode::replace);
  reopen(is_remote() ? Mode::create_if_absent : Mode::read);  // a bucket has no empty folders
  EXPECT_THAT(keys(), ElementsAre());
}

INSTANTIATE_TEST_SUITE_P(All, StoreContract, testing::Values("memory", "zarr", "zip"),
                         [](const auto& test) { return test.param; });
INSTANTIATE_TEST_SUITE_P(All, StoreReading, testing::Values("memory", "zarr", "zip"),
                         [](const auto& test) { return test.param; });
INSTANTIATE_TEST_SUITE_P(Bucket, StoreContract, testing::ValuesIn(listed_in("ZARR_TEST_BUCKETS")));
INSTANTIATE_TEST_SUITE_P(Bucket, StoreReading, testing::ValuesIn(listed_in("ZARR_TEST_BUCKETS")));
INSTANTIATE_TEST_SUITE_P(Web, StoreReading, testing::ValuesIn(listed_in("ZARR_TEST_WEB")));

}  // namespace test
