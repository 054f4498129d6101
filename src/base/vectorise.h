// ZARR_VECTORISED compiles a function once more for AVX2, and picks at run time, so that the build
// stays portable. The function must not throw: GCC 12 would end the process.
#pragma once

#include <cstdint>

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__) && \
    !defined(__SANITIZE_ADDRESS__)
#define ZARR_VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define ZARR_VECTORISED
#endif

// Before a loop in which no iteration reads what another writes.
#ifdef __clang__
#define ZARR_INDEPENDENT_ITERATIONS
#else
#define ZARR_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#endif
