set(cli ${PROJECT_SOURCE_DIR}/src/cli)
add_library(fuzz_targets STATIC fuzz/api_targets.cpp fuzz/core_targets.cpp $<TARGET_OBJECTS:zarr_capi>
                                ${cli}/slice.cpp)
target_include_directories(fuzz_targets PUBLIC . PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(fuzz_targets PRIVATE zarr_core GTest::gmock)
set_target_properties(fuzz_targets PROPERTIES UNITY_BUILD OFF)
zarr_add_gtest(fuzz fuzz_targets fuzz/*_test.cpp)

# It links only in the preset fuzz. Elsewhere the target gives clang-tidy its flags.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzz/fuzzer.cpp)
target_link_libraries(fuzzer PRIVATE fuzz_targets)
if(ZARR_SANITIZE MATCHES fuzzer)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  target_compile_options(fuzz_targets PRIVATE -O0)
endif()
