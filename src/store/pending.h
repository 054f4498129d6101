// The option all_or_nothing: a store is written in a hidden folder, and its commit moves it into place.
#pragma once

#include "base/settings.h"
#include "store/open.h"

namespace zarr::core {

// As open_store(), but it also heeds the option. If such a store dies before its commit, it leaves nothing.
std::shared_ptr<Store> open_committable_store(const std::string& url, Mode mode, const Settings& settings,
                                              BeforeEmptying before);

// For whoever would never commit. Throws Kind::unsupported if the option is set and the mode writes.
void refuse_all_or_nothing(Mode mode, const Settings& settings);

// Whether this process has opened the store with the option, and has yet to commit it.
bool awaits_commit(const Store& store);

// The place where such a store will be after its commit.
std::shared_ptr<Store> open_destination(const Store& store, const Settings& settings);

// The store must be flushed. From then on it works in its place. A failed move leaves the old one.
void move_into_place(Store& store);

// The folder to open for `path`. That is `path`, unless a commit was killed between moving the old store out
// and the new one in: then a writer moves the old one back, and a reader gets the place where it lies.
std::string recover_old_store(const std::string& path, Mode mode);

}  // namespace zarr::core
