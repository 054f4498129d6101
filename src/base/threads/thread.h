// Starting the library's own threads.
#pragma once

#include <functional>

namespace zarr::core {

// Runs `main` on a detached thread that blocks all signals, so that the host's signals go to the host's
// threads. Returns false if no thread can be started.
bool start_thread(std::function<void()> main);

}  // namespace zarr::core
