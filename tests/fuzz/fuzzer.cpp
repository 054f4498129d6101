// libFuzzer's way in. ZARR_FUZZ names the target; without it the names are listed. The seeds are written into
// the folder of the corpus, if that is the last argument.
#include <cstdint>
#include <cstdio>

#include "fuzz/targets.h"
#include "support/environment.h"
#include "support/files.h"

namespace {

bool (*run_target)(const std::string&) = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  const std::vector<std::string> wanted = test::listed_in("ZARR_FUZZ");
  const std::string corpus = (*arguments)[*count - 1];
  for (const fuzz::Target& target : fuzz::all_targets()) {
    if (wanted.empty()) std::puts(target.name);
    if (wanted != std::vector<std::string>{target.name}) continue;
    run_target = target.run;
    if (!test::fs::is_directory(corpus)) return 0;
    int number = 0;
    for (const std::string& seed : target.seeds())
      test::write_file(corpus + "/seed-" + std::to_string(++number), seed);
    return 0;
  }
  if (!wanted.empty()) std::fprintf(stderr, "there is no target %s\n", wanted[0].c_str());
  std::exit(wanted.empty() ? 0 : 2);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  run_target({reinterpret_cast<const char*>(data), size});
  return 0;
}
