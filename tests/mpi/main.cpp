// Runs the tests on every rank.
#include "world.h"

namespace {

class FreshWorld final : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo&) override { MPI_Comm_dup(MPI_COMM_WORLD, &test::world); }
  void OnTestEnd(const testing::TestInfo&) override {
    test::meet();
    MPI_Comm_free(&test::world);
  }
};

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &test::me);
  MPI_Comm_size(MPI_COMM_WORLD, &test::ranks);
  GTEST_FLAG_SET(catch_exceptions, false);  // so that one ends the whole job
  GTEST_FLAG_SET(brief, test::me > 0);
  testing::InitGoogleTest(&argc, argv);
  testing::UnitTest::GetInstance()->listeners().Append(new FreshWorld);

  std::optional<test::Scratch> scratch;
  char path[4096] = {};
  if (test::me == 0) scratch.emplace().path().copy(path, sizeof path - 1);
  MPI_Bcast(path, sizeof path, MPI_CHAR, 0, MPI_COMM_WORLD);
  test::shared_folder = path;
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
