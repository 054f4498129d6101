// netCDF files through the C API. The Python tests compare their content with other libraries.
#include "support/api.h"

namespace test {
namespace {

using NetcdfCopy = Owned<zarr_copy, zarr_copy_free>;

NetcdfCopy copy_to_url(zarr_store* source, const std::string& url, const Options& settings = {}) {
  NetcdfCopy copy;
  ok(zarr_copy_new(source, "", copy.out()));
  ok(zarr_copy_set_target_url(copy, url.c_str(), nullptr, ""));
  for (const auto& [key, value] : settings) ok(zarr_copy_set(copy, key, value));
  return copy;
}

Store store_of_values(const Ints& values) {
  Store store = open_store();
  const Array array = create(store, {.shape = {std::ssize(values)}});
  write(array, values);
  return store;
}

bool has_netcdf() {
  const Texts kinds = names_of(zarr_features_stores);
  return std::count(kinds.begin(), kinds.end(), "netcdf") > 0;
}

TEST(Netcdf, AFileIsWrittenAndReadIfTheBuildListsIt) {
  const Scratch folder;
  const std::string file = folder / "out.nc";
  const Store source = store_of_values({1, 2, 3});
  const zarr_status status = zarr_copy_run(copy_to_url(source, file));
  if (!has_netcdf()) {
    EXPECT_TRUE(fails(status, ZARR_UNSUPPORTED, {"out.nc", "built without netCDF"}));
    EXPECT_FALSE(fs::exists(file));
    return;
  }
  ok(status);
  EXPECT_TRUE(fs::is_regular_file(file));
  EXPECT_THAT(read(open_array(open_store(file, "r"))), ElementsAre(1, 2, 3));
  EXPECT_TRUE(fails(zarr_copy_run(copy_to_url(source, file)), ZARR_EXISTS, {"if_exists replace"}));
  for (const char* mode : {"r+", "a", "w", "w-"})
    EXPECT_TRUE(
        fails(zarr_store_open(file.c_str(), mode, nullptr, Store().out()), ZARR_READ_ONLY, {"netCDF"}));

  ok(zarr_copy_run(copy_to_url(open_store(file, "r"), folder / "back.zarr")));
  EXPECT_THAT(read(open_array(open_store(folder / "back.zarr", "r"))), ElementsAre(1, 2, 3));
}

TEST(Netcdf, FilesJoinByPatternOrByNameAndTheNotesAreKept) {
  if (!has_netcdf()) return;
  const Scratch folder;
  for (const int number : {1, 2, 10})
    ok(zarr_copy_run(
        copy_to_url(store_of_values({number}), folder / ("run_" + std::to_string(number) + ".nc"))));
  EXPECT_TRUE(fails(zarr_store_open((folder / "run_*.nc").c_str(), "r", nullptr, Store().out()),
                    ZARR_NOT_FOUND, {"join along"}));
  const Store all = open_store(folder / "run_*.nc", "r", {{"join", "v_dim0"}});
  EXPECT_THAT(read(open_array(all)), ElementsAre(1, 2, 10));
  const std::string first = folder / "run_1.nc";
  const Store two = open_store(folder / "run_2.nc", "r", {{"join", "v_dim0"}, {"join_file", first.c_str()}});
  EXPECT_THAT(read(open_array(two)), ElementsAre(2, 1));

  const NetcdfCopy copy = copy_to_url(all, "memory://");
  EXPECT_THAT(text_of(zarr_copy_plan, copy), HasSubstr("order"));
  ok(zarr_copy_run(copy));
  EXPECT_THAT(names_of(zarr_copy_notes, copy), ElementsAre(HasSubstr("order")));
}

TEST(Netcdf, AStoreWithTheNameOfAFileStaysAStore) {
  const Scratch folder;
  const std::string name = folder / "old.nc";
  ok(zarr_copy_run(copy_to_url(store_of_values({1}), name + '/')));
  ok(zarr_copy_run(copy_to_url(store_of_values({2}), name, {{"if_exists", "replace"}})));
  EXPECT_TRUE(fs::is_directory(name));
  EXPECT_THAT(read(open_array(open_store(name, "r+"))), ElementsAre(2));
  for (const char* key : {"unpack", "join", "join_file"})
    EXPECT_TRUE(fails(zarr_store_open(name.c_str(), "r", make_options({{key, "1"}}), Store().out()),
                      ZARR_INVALID_ARGUMENT, {"netCDF"}));
}

}  // namespace
}  // namespace test
