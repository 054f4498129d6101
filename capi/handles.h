// What the opaque handles are.
#pragma once

#include <memory>

#include "arguments.h"
#include "base/first_failure.h"
#include "dataset/store_commit.h"
#include "tree/array.h"
#include "tree/builder.h"
#include "tree/hierarchy.h"

namespace zarr::capi {

// A value that setters change while other threads use it. A user gets a version that stays as it is.
template <class T>
class Guarded {
 public:
  Guarded() : Guarded(T()) {}
  explicit Guarded(T value) : value_(std::make_shared<const T>(std::move(value))) {}

  std::shared_ptr<const T> get() const {
    const std::lock_guard lock(mutex_);
    return value_;
  }

  // A failed change changes nothing.
  template <class Change>
  void change(const Change& apply) {
    std::shared_ptr<const T> before;  // may own a callback's data, so it dies after the lock
    const std::lock_guard lock(mutex_);
    auto changed = std::make_shared<T>(*value_);
    apply(*changed);
    before = std::exchange(value_, std::move(changed));
  }

 private:
  mutable Mutex mutex_;
  std::shared_ptr<const T> value_;
};

struct SelectionState {
  Query query;
  Progress progress;
};

}  // namespace zarr::capi

struct zarr_options {
  zarr::capi::Guarded<zarr::core::OptionList> list;
};

struct zarr_store {
  std::shared_ptr<zarr::core::Hierarchy> hierarchy;
};

struct zarr_attrs {
  zarr::core::AttributeHolder& holder;
};

struct zarr_group {
  zarr::core::Node node;
  zarr_attrs attrs{node};
};

struct zarr_array {
  std::shared_ptr<zarr::core::Array> node;  // a dataset may share it
  zarr_attrs attrs;
};

struct zarr_builder {
  zarr::capi::Guarded<zarr::core::ArrayBuilder> state;
};

struct zarr_selection {
  zarr::capi::Guarded<zarr::capi::SelectionState> state;
};

struct zarr_names {
  explicit zarr_names(std::vector<std::string> names);

  std::vector<std::string> items;
};

struct zarr_strings {
  zarr::core::Strings strings;
};

namespace zarr::capi {

inline Hierarchy& hierarchy_of(zarr_store* store) { return *not_null(store, "store")->hierarchy; }
inline Array& array_of(zarr_array* array) { return *not_null(array, "array")->node; }

inline std::string to_path(zarr_store* store, const char* path, const char* name = "path") {
  return hierarchy_of(store).store().with_error_context("",
                                                        [&] { return normal_path(not_null(path, name)); });
}

// Runs body(the array), naming it in errors about the arguments too.
template <class Body>
decltype(auto) with_array(zarr_array* array, const Body& body) {
  Array& node = array_of(array);
  return node.with_error_context([&] { return body(node); });
}

inline Settings to_settings(const zarr_options* options) {
  return Settings::resolve(options != nullptr ? *options->list.get() : OptionList());
}

inline zarr_store* new_store(std::shared_ptr<Store> store, const Settings& settings) {
  auto* handle = new zarr_store{std::make_shared<Hierarchy>(std::move(store), settings)};
  handle->hierarchy->add_handle();
  return handle;
}

// `attributes` is null, or lives as long as the array.
inline zarr_array* new_array(const std::shared_ptr<Array>& array, AttributeHolder* attributes = nullptr) {
  auto* handle = new zarr_array{array, {attributes != nullptr ? *attributes : *array}};
  array->hierarchy().add_handle();
  return handle;
}

// Runs the handle's own flush and, for the last of a store's handles, the store's.
inline void close_handle(Hierarchy& hierarchy, FunctionRef<void()> flush) {
  FirstFailure failure;
  failure.attempt(flush);
  if (hierarchy.drop_handle_was_last()) {
    failure.attempt([&] { hierarchy.flush(); });
    failure.attempt([&] { require_committed(hierarchy); });
  }
  failure.rethrow();
}

// Runs read(a destination), and returns the strings that it read.
inline zarr_strings* new_strings(FunctionRef<void(Destination&)> read) {
  StringDestination destination;
  read(destination);
  return new zarr_strings{destination.strings()};
}

}  // namespace zarr::capi
