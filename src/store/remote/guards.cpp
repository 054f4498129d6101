#include "store/remote/guards.h"

#include "base/key.h"
#include "store/local/file.h"

namespace zarr::core {

Guards try_guards(const Bucket& bucket, const std::string& folder) {
  const std::string name = join_key(folder, name_of(temporary_beside("")));
  const Condition absent{Condition::Type::absent};
  const Condition stale{Condition::Type::version, R"("00000000000000000000000000000000")"};
  const auto meets_conflict = [](FunctionRef<bool()> write) {
    try {
      return !write();
    } catch (const Refusal&) {
      return false;
    }
  };
  bucket.put({name, {}});
  const bool puts = meets_conflict([&] {
                      return bucket.put({name, {}, absent});
                    }) &&
                    meets_conflict([&] {
                      return bucket.put({name, {}, stale});
                    });
  const bool erases = meets_conflict([&] { return bucket.erase(name, stale); });
  meets_conflict([&] { return bucket.erase(name); });  // a writer need not be allowed to delete
  return !puts ? Guards::nothing : erases ? Guards::puts_and_erases : Guards::puts;
}

}  // namespace zarr::core
