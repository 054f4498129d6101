// AddressSanitizer's operator new does not call malloc, where the injector waits.
#ifdef __SANITIZE_ADDRESS__
#include <dlfcn.h>

#include <new>

#include "faults/injector.h"

void* operator new(std::size_t bytes) {
  static auto* const real = reinterpret_cast<void* (*)(std::size_t)>(dlsym(RTLD_NEXT, "_Znwm"));
  if (is_struck(CALL_ALLOCATES)) throw std::bad_alloc();
  return real(bytes);
}
#endif
