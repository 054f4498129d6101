// The program's own libnetcdf, from within one of its calls.
#pragma once

#include "netcdf/library.h"

// As NETCDF(), but it takes no lock and changes no setting. `Signature` is for what netcdf.h does not
// declare.
// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in them.
#define HOST_FUNCTION_AS(Signature, name)                                              \
  ([] {                                                                                \
    static auto* const function =                                                      \
        reinterpret_cast<std::add_pointer_t<Signature>>(netcdf::find_function(#name)); \
    return function;                                                                   \
  }())
// NOLINTEND(bugprone-macro-parentheses)
#define HOST_FUNCTION(name) HOST_FUNCTION_AS(decltype(::name), name)
