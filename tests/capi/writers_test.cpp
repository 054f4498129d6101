// Many writers on the same keys. tests/remote runs this on MinIO too.
#include <atomic>
#include <thread>

#include "support/api.h"
#include "support/environment.h"
#include "support/processes.h"

namespace test {

// The parameter is "folder", or the URL of a bucket.
class Writers : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (!is_remote()) return;
    ASSERT_THAT(listed_in("ZARR_OPTIONS"), ElementsAre(HasSubstr("endpoint=http://127.0.0.1:")));
    url_ = GetParam() + scratch_.path();
  }

  static bool is_remote() { return GetParam() != "folder"; }
  static int processes() { return is_stress() ? 4 : 2; }
  static int writers() { return 2 * processes(); }

  // The parent starts no threads, since sanitizers cannot follow those across a fork.
  static void in_child(const std::function<void()>& body) {
    ASSERT_TRUE(succeeds(start_child([&] { return body(), std::fflush(stdout), !HasFailure(); })));
  }

  // Runs body(store, writer) in two threads of each process.
  void in_threads_and_processes(const Options& options,
                                const std::function<void(zarr_store*, int)>& body) const {
    std::vector<pid_t> children(processes());
    for (int number = 0; number < processes(); ++number) {
      children[number] = start_child([&] {
        Store store = open_store(url_, "a", options);
        std::thread other(body, static_cast<zarr_store*>(store), 2 * number + 1);
        body(store, 2 * number);
        other.join();
        return zarr_store_close(store.release()) == ZARR_OK;
      });
    }
    for (const pid_t child : children) EXPECT_TRUE(succeeds(child));
  }

  // Until all is written, each element must be 0 or right, and stay right.
  bool watch_values_arrive(size_t length) const {
    const Array array = open_array(open_store(url_, "r", {{"threads", "2"}}));
    for (Ints before(length), all = counting(length); before != all; usleep(1000)) {
      const Ints now = read(array);
      for (size_t i = 0; i < length; ++i) {
        if (now[i] != all[i] && (now[i] != 0 || before[i] != 0)) return false;
      }
      before = now;
    }
    return true;
  }

  Scratch scratch_;
  std::string url_ = scratch_ / "s.zarr";
};

TEST_P(Writers, OfDisjointElementsOfOneChunkOrShardLoseNothing) {
  const int length = (is_remote() ? 32 : 200) * (is_stress() ? 10 : 1);
  for (const Shape& shards : {Shape{}, Shape{length / 2}}) {
    for (const char* buffer : {"0", "1M"}) {
      in_child([&] {
        create(open_store(url_, "w"), {.shape = {length}, .chunks = {length / 4}, .shards = shards});
      });
      const pid_t reader = start_child([&] { return watch_values_arrive(length); });
      in_threads_and_processes({{"write_buffer_bytes", buffer}, {"threads", "2"}},
                               [&](zarr_store* store, int writer) {
                                 const Array array = open_array(store);
                                 for (int i = writer; i < length; i += writers()) {
                                   write(array, {i + 1}, {{i}, {1}});
                                   if (i % 7 == 0) ok(zarr_store_flush(store));
                                 }
                               });
      EXPECT_TRUE(succeeds(reader));
      in_child([&] {
        EXPECT_EQ(read(open_array(open_store(url_))), counting(length));
        const size_t files =
            is_remote() ? names_of(zarr_store_list, open_store(url_), "").size() : read_tree(url_).size();
        EXPECT_EQ(files, shards.empty() ? 6 : 4);  // no lock or temporary file
      });
    }
  }
}

TEST_P(Writers, CreateTheSameNodesAndSetDifferentAttributes) {
  const int arrays = (is_remote() ? 2 : 20) * (is_stress() ? 5 : 1);
  const auto path_of = [](int number) { return "a/b/" + std::to_string(number); };
  for (const int format : {2, 3}) {
    in_child([&] {
      const Store store = open_store(url_, "w");
      ok(zarr_group_create(store, "", format, Group().out()));
      ok(zarr_node_consolidate(store, ""));
    });
    in_threads_and_processes({}, [&](zarr_store* store, int writer) {
      for (int i = 0; i < arrays; ++i) {
        Array array;
        ok(zarr_array_open_or_create(store, path_of(i).c_str(), make_builder({}), array.out()));
        ok(zarr_attrs_set_string(zarr_array_attrs(array), std::to_string(writer).c_str(), "here"));
      }
    });
    in_child([&] {
      for (const char* consolidated : {"false", "true"}) {
        const Store store = open_store(url_, "r", {{"consolidated", consolidated}});
        for (int i = 0; i < arrays; ++i)
          EXPECT_EQ(names_of(zarr_attrs_keys, zarr_array_attrs(open_array(store, path_of(i).c_str()))).size(),
                    writers());
      }
    });
  }
}

INSTANTIATE_TEST_SUITE_P(Local, Writers, testing::Values("folder"));
INSTANTIATE_TEST_SUITE_P(Bucket, Writers, testing::ValuesIn(listed_in("ZARR_TEST_BUCKETS")));

}  // namespace test
