/* Has some parts of a running program call our functions in place of the C library's.
 *
 * Exporting open() or stat() would do that for every part of every process that has this library preloaded.
 */
#pragma once

#include <stdbool.h>

struct import {
  const char* name;
  void* replacement;
};

/* For the program itself, and each loaded library whose path holds `library`. The list ends with a null name.
 * False if that failed for some. */
bool replace_imports(const char* library, const struct import* imports);
