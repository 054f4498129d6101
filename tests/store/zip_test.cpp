#include <zip.h>

#include <barrier>
#include <csignal>
#include <thread>

#include "store/open.h"
#include "support/core.h"
#include "support/files.h"
#include "support/processes.h"

namespace test {

class Zip : public testing::Test {
 protected:
  std::shared_ptr<Store> open(Mode mode) { return open_store(path_, mode, {}); }

  // libzip writes no duplicates, so "#" in a name stands for "0" until the archive is done.
  void make_archive(const std::vector<std::pair<std::string, std::string>>& entries, int method) {
    zip_t* archive = zip_open(path_.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
    for (const auto& [name, text] : entries) {
      const zip_int64_t index =
          zip_file_add(archive, name.c_str(), zip_source_buffer(archive, text.data(), text.size(), 0), 0);
      ASSERT_EQ(zip_set_file_compression(archive, index, method, 0), 0);
    }
    ASSERT_EQ(zip_close(archive), 0);
    replace_in_file("v/#", "v/0");
  }

  void replace_in_file(const std::string& before, const std::string& after) {
    std::string bytes = read_file(path_);
    for (size_t at = bytes.find(before); at != std::string::npos; at = bytes.find(before))
      bytes.replace(at, before.size(), after);
    write_file(path_, bytes);
  }

  Scratch scratch_;
  std::string path_ = scratch_ / "s.zip";
};

TEST_F(Zip, TheLastOfDuplicateEntriesCounts) {
  make_archive({{".zgroup", "{}"}, {"v/0", "first"}, {"v/#", "last"}}, ZIP_CM_STORE);
  EXPECT_EQ(text_at(*open(Mode::read), "v/0"), "last");
}

TEST_F(Zip, ALoneTopFolderIsEnteredAndKept) {
  const std::string text(5000, 'a');
  make_archive({{"run.zarr\\zarr.json", "{}"},
                {"run.zarr/v/0", text},
                {"__MACOSX/._run.zarr", "x"},
                {".DS_Store", "x"}},
               ZIP_CM_DEFLATE);
  const auto store = open(Mode::update);
  ByteVector part(3);
  store->open("v/0", {FirstRead::Part::prefix, 0})->read(10, part);
  EXPECT_EQ(as_text(part), "aaa");
  store->put("v/1", as_bytes("new"));
  store->flush();
  EXPECT_EQ(text_at(*open(Mode::read), "v/0"), text);
  EXPECT_THAT(read_file(path_), testing::HasSubstr("run.zarr/v/1"));
}

TEST_F(Zip, AnEntryThatIsNoKeyIsPassedOverButNeverDropped) {
  make_archive({{"run.zarr/zarr.json", "{}"}, {"../evil", "x"}}, ZIP_CM_STORE);
  const auto store = open(Mode::update);
  EXPECT_EQ(text_at(*store, "zarr.json"), "{}");
  EXPECT_TRUE(throws(Kind::exists, "../evil", [&] { store->put("k", as_bytes("new")); }));
}

TEST_F(Zip, AFlippedBitFailsTheEntrysChecksum) {
  make_archive({{"k", "precious"}}, ZIP_CM_STORE);
  replace_in_file("precious", "preciour");
  EXPECT_TRUE(throws(Kind::corrupt, "checksum", [&] { text_at(*open(Mode::read), "k"); }));
}

TEST_F(Zip, NoFlippedBitGivesWrongBytes) {
  const ByteVector field = Random(1).field(200);
  const std::string text = concat(as_text(field), as_text(field));
  for (const int method : {ZIP_CM_STORE, ZIP_CM_DEFLATE}) {
    make_archive({{"k", text}}, method);
    const std::string sound = read_file(path_);
    size_t refused = 0;
    for (size_t at = 0; at < sound.size(); ++at) {
      std::string damaged = sound;
      damaged[at] = static_cast<char>(damaged[at] ^ (1 << at % 8));
      write_file(path_, damaged);
      try {
        EXPECT_EQ(text_at(*open(Mode::read), "k").value_or(text), text)
            << "byte " << at;  // it may be renamed
      } catch (const Error&) {
        ++refused;
      }
    }
    EXPECT_GT(refused, sound.size() / 2);
  }
}

TEST_F(Zip, ADamagedOldEntryDoesNotCostTheNewOnes) {
  make_archive({{"old", "precious"}}, ZIP_CM_STORE);
  replace_in_file("precious", "preciour");
  const auto store = open(Mode::update);
  store->put("new", as_bytes("work"));
  EXPECT_TRUE(throws(Kind::corrupt, "old: zip: the entry does not match", [&] { store->flush(); }));
  EXPECT_EQ(
      text_at(*open_store(scratch_ / read_tree(scratch_.path()).rbegin()->first, Mode::read, {}), "new"),
      "work");
}

TEST_F(Zip, ReplacingDropsTheTopFolderKeepsThePermissionsAndShowsOnRefresh) {
  make_archive({{"top/zarr.json", "{}"}}, ZIP_CM_STORE);
  fs::permissions(path_, fs::perms::owner_all);
  const auto reader = open(Mode::read);
  const auto store = open(Mode::replace);
  store->put("k", as_bytes("new"));
  store->flush();
  EXPECT_THAT(read_file(path_), testing::Not(testing::HasSubstr("top/")));
  EXPECT_EQ(fs::status(path_).permissions(), fs::perms::owner_all);
  reader->refresh();
  EXPECT_EQ(text_at(*reader, "k"), "new");
  fs::rename(path_, scratch_ / "image.ozx");
  EXPECT_EQ(text_at(*open_store(scratch_ / "image.ozx", Mode::read, {}), "k"), "new");
}

TEST_F(Zip, AnUnfinishedArchiveIsNamedAsSuch) {
  make_archive({{"k", "value"}}, ZIP_CM_STORE);
  fs::resize_file(path_, 36);
  EXPECT_TRUE(throws(Kind::corrupt, "unfinished", [&] { open(Mode::read); }));
  EXPECT_TRUE(throws(Kind::exists, "unfinished", [&] { open(Mode::replace); }));
  EXPECT_EQ(fs::file_size(path_), 36);
  write_file(path_, "This is a letter, not an archive.");
  EXPECT_TRUE(throws(Kind::wrong_kind, "not a zip", [&] { open(Mode::read); }));
  EXPECT_TRUE(throws(Kind::exists, "not a zip", [&] { open(Mode::replace); }));
}

TEST_F(Zip, AnArchiveWhoseEntriesAreNoKeysIsNotTakenForEmpty) {
  for (const char* name : {"../thesis.tex", "photos/"}) {
    make_archive({{name, ""}, {".DS_Store", "x"}}, ZIP_CM_STORE);
    for (const Mode mode : {Mode::replace, Mode::create_new})
      EXPECT_TRUE(throws(Kind::exists, name, [&] { open(mode); }));
  }
}

TEST_F(Zip, AWriterKilledAtAnyMomentLeavesOldOrNewContent) {
  make_archive({{"zarr.json", "{}"}, {"a", "0"}, {"b", "0"}}, ZIP_CM_STORE);
  Random random(1);
  for (int round = 0; round < 20; ++round) {
    const pid_t child = start_child([&] {
      for (size_t size = 1;; size += 50000) {
        const auto store = open(Mode::update);
        for (const char* key : {"a", "b"}) store->put(key, ByteVector(size, 1));
        store->flush();
      }
      return true;
    });
    usleep(random.between(0, 20000));
    kill(child, SIGKILL);
    ASSERT_FALSE(succeeds(child));
    const auto store = open(Mode::read);
    ASSERT_TRUE(text_at(*store, "a").has_value() && text_at(*store, "a") == text_at(*store, "b"));
  }
}

TEST_F(Zip, TwoWritersBothKeepTheirWork) {
  const auto first = open(Mode::create_if_absent);
  const auto second = open(Mode::create_if_absent);
  first->put("k", as_bytes("first"));
  second->put("k", as_bytes("second"));
  first->flush();
  EXPECT_TRUE(throws(Kind::exists, "another writer", [&] { second->flush(); }));
  std::vector<std::string> values;
  for (const auto& [name, bytes] : read_tree(scratch_.path()))
    values.push_back(text_at(*open_store(scratch_ / name, Mode::read, {}), "k").value_or(""));
  EXPECT_THAT(values, testing::ElementsAre("first", "second"));
}

TEST_F(Zip, OfWritersThatFlushAtOnceExactlyOneSucceeds) {
  for (int round = 0; round < 100; ++round) {
    if (round % 2 == 0) fs::remove(path_);
    std::barrier opened(2);
    std::atomic<int> successes{0};
    const auto write = [&](const std::string& key) {
      const auto store = open(Mode::create_if_absent);
      store->put(key, as_bytes("work"));
      opened.arrive_and_wait();
      if (unless_refused([&] { return store->flush(), true; }, Kind::exists)) ++successes;
    };
    { const std::jthread a(write, concat('a', round)), b(write, concat('b', round)); }
    ASSERT_EQ(successes, 1);
    ASSERT_EQ(open(Mode::read)->list("").size(), 1 + round % 2);
  }
}

TEST_F(Zip, AnArchiveOfTheSameSizeIsNotTakenForTheOneThatWasFlushed) {
  const auto first = open(Mode::create_new);
  first->put("k", as_bytes("1"));
  first->flush();
  // The second of these could get the inode of the first archive.
  for (const char* value : {"2", "3"}) {
    const auto other = open(Mode::update);
    other->put("k", as_bytes(value));
    other->flush();
  }
  first->put("k", as_bytes("4"));
  EXPECT_TRUE(throws(Kind::exists, "another writer", [&] { first->flush(); }));
}

TEST_F(Zip, AForkedChildReadsButLeavesWritingToItsParent) {
  const auto store = open(Mode::create_new);
  store->put("k", as_bytes("parent"));
  EXPECT_TRUE(succeeds(start_child([&] {
    store->flush();
    return text_at(*store, "k") == "parent" &&
           throws(Kind::unsupported, "process", [&] { store->put("k", as_bytes("child")); });
  })));
  EXPECT_FALSE(fs::exists(path_));
}

}  // namespace test
