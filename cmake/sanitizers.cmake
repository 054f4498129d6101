# Builds everything with the sanitizers in ZARR_SANITIZE. ZARR_ASAN_RUNTIME is what Python must preload.
add_compile_options(-fsanitize=${ZARR_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
set(link_flags -fsanitize=${ZARR_SANITIZE})

if(ZARR_SANITIZE MATCHES thread)
  add_compile_definitions(ZARR_THREAD_SANITIZER)
endif()

if(ZARR_SANITIZE MATCHES address AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  set(runtime libasan.so)
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    set(runtime libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so)
  endif()
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${runtime} OUTPUT_VARIABLE ZARR_ASAN_RUNTIME
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT EXISTS ${ZARR_ASAN_RUNTIME})
    message(FATAL_ERROR "${CMAKE_CXX_COMPILER} has no ${runtime}; Debian has Clang's in libclang-rt-dev")
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    add_compile_definitions(__SANITIZE_ADDRESS__) # as GCC does; buffers are then not reused
  endif()
  # libFuzzer needs the static runtime.
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND NOT ZARR_SANITIZE MATCHES fuzzer)
    # A process can have only one runtime, so gfortran's programs take Clang's too.
    get_filename_component(folder ${ZARR_ASAN_RUNTIME} DIRECTORY)
    set(link_flags "$<$<LINK_LANGUAGE:C,CXX>:${link_flags}$<SEMICOLON>-shared-libasan>"
                   "$<$<LINK_LANGUAGE:Fortran>:LINKER:--push-state,--no-as-needed,${ZARR_ASAN_RUNTIME},--pop-state>"
                   # With a RUNPATH, conda's Python would mix its own libssl with the system's libcrypto.
                   LINKER:-rpath,${folder},--disable-new-dtags)
    # It must start before libgfortran does, or it leaves the C library's lock on the locale taken.
    set(first ${folder}/libclang_rt.asan-preinit-${CMAKE_SYSTEM_PROCESSOR}.a)
    set(is_fortran_program "$<AND:$<LINK_LANGUAGE:Fortran>,$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>>")
    list(PREPEND link_flags "$<${is_fortran_program}:LINKER:--whole-archive,${first},--no-whole-archive>")
  endif()
endif()
add_link_options(${link_flags})
