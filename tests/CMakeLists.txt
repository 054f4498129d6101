find_package(GTest REQUIRED)
include(GoogleTest)

add_library(zarr_test_support INTERFACE)
target_include_directories(zarr_test_support INTERFACE .)
target_link_libraries(zarr_test_support INTERFACE GTest::gmock GTest::gtest_main)
# Optimising the tests, or reading GoogleTest's headers for each file, takes longer than running them.
target_compile_options(zarr_test_support INTERFACE -O0)

# Some tests fork after the pool has started, and some exit while threads run.
set(thread_sanitizer_options TSAN_OPTIONS=die_after_fork=0:atexit_sleep_ms=0:report_thread_leaks=0)

function(zarr_add_gtest label library)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_executable(${label}_test ${sources} support/awkward_host.cpp)
  target_link_libraries(${label}_test PRIVATE ${library} zarr_test_support)
  zarr_unite_folders(${label}_test)
  gtest_discover_tests(${label}_test NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${label} TIMEOUT 1500 ENVIRONMENT ${thread_sanitizer_options})
endfunction()

zarr_add_gtest(core zarr_core base/*.cpp codec/*.cpp index/*.cpp metadata/*.cpp store/*.cpp)
if(ZARR_HAVE_NETCDF)
  target_sources(core_test PRIVATE netcdf/mapping_test.cpp)
endif()
if(ZARR_HAVE_REMOTE)
  target_sources(core_test PRIVATE remote/requests_test.cpp)
  set(remote_suite remote)
endif()
# These see only the public headers and the shared library.
zarr_add_gtest(capi zarr capi/*.cpp)
zarr_add_gtest(cpp zarr cpp/*.cpp)
set_target_properties(cpp_test PROPERTIES CXX_STANDARD 17)
include(faults/build.cmake)
include(fuzz/build.cmake)

file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/examples/*.c)
foreach(source ${examples})
  get_filename_component(name ${source} NAME_WE)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE zarr m)
  add_test(NAME example.${name} COMMAND example_${name} ${name}.zarr)
endforeach()

# The Python tests compile these themselves. This target only gives clang-tidy their flags.
file(GLOB programs CONFIGURE_DEPENDS cli/*.c interop/programs/*.c bindings/*/*.c* bench/readers/*.c* bench/programs/*.c
     dropin/programs/*.c ../docs/examples/netcdf/*.c)
list(FILTER programs EXCLUDE REGEX "/parallel\\.c$") # which needs MPI's flags
add_library(test_programs OBJECT EXCLUDE_FROM_ALL ${programs})
target_link_libraries(test_programs PRIVATE zarr)
set_target_properties(test_programs PROPERTIES UNITY_BUILD OFF)

if(NOT ZARR_SANITIZE)
  add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/check.sh ${PROJECT_BINARY_DIR})
endif()

if(ZARR_SANITIZE MATCHES thread) # which Python cannot load
  return()
endif()

if(ZARR_ASAN_RUNTIME)
  add_library(start_sanitizer MODULE dropin/programs/start_sanitizer.c)
  target_compile_options(start_sanitizer PRIVATE -fno-sanitize=all)
  set_target_properties(start_sanitizer PROPERTIES LINK_OPTIONS LINKER:-z,initfirst)
endif()

find_program(ZARR_TEST_PYTHON python3 REQUIRED DOC "A Python with NumPy and pytest")
function(zarr_add_pytest suite) # with any further variables
  add_test(NAME python.${suite} COMMAND ${ZARR_TEST_PYTHON} -m pytest -q -p no:cacheprovider tests/${suite}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set(environment ZARR_LIBRARY=$<TARGET_FILE:zarr> ZARRCTL=$<TARGET_FILE:zarrctl>
                  ZARR_CORE_TEST=$<TARGET_FILE:core_test> ZARR_CAPI_TEST=$<TARGET_FILE:capi_test> ${ARGN})
  if(ZARR_ASAN_RUNTIME AND suite MATCHES "dropin|interop|mpi|python|remote")
    # Python is not built with the sanitizer, so its runtime must come first, and Python's leaks are not ours.
    set(preloaded ${ZARR_ASAN_RUNTIME}:libstdc++.so.6)
    if(suite MATCHES dropin)
      string(APPEND preloaded :$<TARGET_FILE:start_sanitizer>)
    endif()
    list(APPEND environment LD_PRELOAD=${preloaded} ASAN_OPTIONS=detect_leaks=0)
  endif()
  set_tests_properties(python.${suite} PROPERTIES LABELS python ENVIRONMENT "${environment}" TIMEOUT 1500 COST 100)
endfunction()
foreach(suite cli interop python tools ${remote_suite})
  zarr_add_pytest(${suite})
endforeach()
if(TARGET zarr_netcdf)
  zarr_add_pytest(dropin)
endif()

# Once more, in a locale with a decimal comma. Those that go through the C API also get floating-point traps.
if(NOT ZARR_SANITIZE)
  add_test(NAME guest.locale COMMAND localedef -i de_DE -f UTF-8 ${CMAKE_CURRENT_BINARY_DIR}/de)
  set_tests_properties(guest.locale PROPERTIES LABELS guest FIXTURES_SETUP locale)
  foreach(suite core capi cpp)
    add_test(NAME guest.${suite} COMMAND ${suite}_test --gtest_brief=1)
    string(COMPARE NOTEQUAL ${suite} core traps)
    set_tests_properties(guest.${suite} PROPERTIES LABELS guest FIXTURES_REQUIRED locale TIMEOUT 900 COST 50 ENVIRONMENT
                         "LOCPATH=${CMAKE_CURRENT_BINARY_DIR};ZARR_TEST_LOCALE=de;ZARR_TEST_TRAPS=${traps}")
  endforeach()
  add_test(NAME guest.python COMMAND ${ZARR_TEST_PYTHON} -m pytest -q -p no:cacheprovider tests/python
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(guest.python PROPERTIES LABELS python FIXTURES_REQUIRED locale TIMEOUT 1500 COST 50 ENVIRONMENT
                       "LOCPATH=${CMAKE_CURRENT_BINARY_DIR};ZARR_TEST_LOCALE=de;ZARR_LIBRARY=$<TARGET_FILE:zarr>;ZARRCTL=$<TARGET_FILE:zarrctl>")
endif()

# These use the library as it is installed, from other compilers and runtimes, which have no sanitizer.
if(NOT ZARR_SANITIZE AND ZARR_HAVE_REMOTE)
  set(prefix ${PROJECT_BINARY_DIR}/prefix)
  add_test(NAME bindings.install COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
  set_tests_properties(bindings.install PROPERTIES LABELS python FIXTURES_SETUP prefix COST 100)
  file(GLOB suites CONFIGURE_DEPENDS bindings/test_*.py)
  foreach(suite ${suites})
    string(REGEX REPLACE ".*/test_(.*)\\.py" "bindings.\\1" name ${suite})
    add_test(NAME ${name} COMMAND ${ZARR_TEST_PYTHON} -m pytest -q -p no:cacheprovider ${suite}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES LABELS python FIXTURES_REQUIRED prefix TIMEOUT 1500 COST 100 ENVIRONMENT
                         "ZARR_PREFIX=${prefix};ZARR_BUILD=${PROJECT_BINARY_DIR};ZARR_LIBRARY=$<TARGET_FILE:zarr>")
  endforeach()
endif()
