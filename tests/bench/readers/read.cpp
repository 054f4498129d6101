// read STORE [vector]: for each line of input, reads the root array and prints "SECONDS SUM".
#include <chrono>
#include <cstdio>
#include <exception>
#include <iostream>
#include <numeric>
#include <string>
#include <zarr.hpp>

namespace {

template <class Read>
void measure(const std::string& url, const Read& read) {
  const auto start = std::chrono::steady_clock::now();
  auto store = zarr::Store::open(url, "r");
  auto array = zarr::Array::open(store, "");
  const auto values = read(array);
  array.close();
  store.close();
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  std::printf("%.9f %.17g\n", seconds.count(), std::accumulate(values.begin(), values.end(), 0.0));
}

}  // namespace

int main(int argc, char** argv) try {
  const bool as_vector = argc == 3 && std::string(argv[2]) == "vector";
  if (argc != 2 && !as_vector) {
    std::cerr << "usage: read STORE [vector]\n";
    return 2;
  }
  for (std::string line; std::getline(std::cin, line);) {
    if (as_vector) {
      measure(argv[1], [](const zarr::Array& array) { return array.read<float>(); });
    } else {
      measure(argv[1], [](const zarr::Array& array) { return array.read_block<float>(); });
    }
    std::fflush(stdout);  // only now, so that freeing the buffer does not overlap the next reader's turn
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
