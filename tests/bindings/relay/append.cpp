// One leg of the relay: append STORE STEPS checks the steps that are there, and adds the next.
#include <cstddef>
#include <exception>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>
#include <zarr.hpp>

namespace {

void require(bool holds, const std::string& what) {
  if (!holds) throw std::runtime_error("wrong " + what);
}

std::vector<float> field(int step) {
  std::vector<float> values;
  for (int j = 0; j < 3; ++j) {
    for (int i = 0; i < 4; ++i) values.push_back(static_cast<float>(100 * step + 10 * j + i));
  }
  return values;
}

void run_leg(const std::string& url, int steps) {
  auto store = zarr::Store::open(url, "r+");
  auto run = zarr::Dataset::open(store);
  require(run.steps() == steps, "number of steps");
  require(run.dimensions_of("temperature") == std::vector<std::string>{"time", "lat", "lon"}, "dimensions");
  require(run.dtype("temperature") == zarr::DType::float32, "type");
  require(run.read<double>("lat") == std::vector<double>{-30, 0, 30}, "lat");
  require(run.read<double>("lon") == std::vector<double>{0, 90, 180, 270}, "lon");
  const auto axis = run.array("time").attrs();
  const zarr::CFTime time(axis.get<std::string>("units"), axis.get<std::string>("calendar"));
  require(time.to_time("2001-01-01") == 365, "units or calendar");
  const auto times = run.read<double>("time");
  for (int step = 0; step < steps; ++step) {
    require(times.at(static_cast<std::size_t>(step)) == step + 0.5, "time in step " + std::to_string(step));
    require(run.read<float>("temperature", zarr::Labels().positions("time", step, 1)) == field(step),
            "temperature in step " + std::to_string(step));
  }

  auto runners = run.attrs().get<std::vector<std::string>>("relay");
  runners.emplace_back("C++");
  run.begin_step(steps + 0.5);
  run.write("temperature", field(steps));
  run.attrs().set("relay", runners);
  run.commit();
  run.close();
  store.close();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: append STORE STEPS\n";
    return 2;
  }
  try {
    run_leg(argv[1], std::stoi(argv[2]));
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
