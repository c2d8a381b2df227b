// Entry points found at run time, so that Seam loads on machines that lack the library.
#pragma once

#include <dlfcn.h>

namespace seam::detail {

/// Null if it is missing. The library stays loaded: drivers do not survive being closed.
inline void* open_library(const char* name) noexcept { return dlopen(name, RTLD_NOW | RTLD_LOCAL); }

/// Null if it is missing. `library` may be RTLD_DEFAULT.
template <class Function>
Function* find_function(void* library, const char* name) noexcept {
  return reinterpret_cast<Function*>(dlsym(library, name));
}

}  // namespace seam::detail
