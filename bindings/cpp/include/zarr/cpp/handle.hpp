// Owning the C library's handles.
#ifndef ZARR_CPP_HANDLE_HPP
#define ZARR_CPP_HANDLE_HPP

#include <memory>
#include <string>
#include <utility>

#include "zarr/cpp/error.hpp"

namespace zarr::detail {

template <auto Release>
struct Releaser {
  template <class T>
  void operator()(T* pointer) const noexcept {
    Release(pointer);
  }
};

template <class T, auto Release>
using Owned = std::unique_ptr<T, Releaser<Release>>;

// Calls a function that answers through its last argument.
template <class T, class Function, class... Arguments>
T get(Function function, Arguments... arguments) {
  T out{};
  check(function(arguments..., &out));
  return out;
}

template <class T, auto Release, class Function, class... Arguments>
Owned<T, Release> make(Function function, Arguments... arguments) {
  return Owned<T, Release>(get<T*>(function, arguments...));
}

// A handle that an object shares with its views, such as its attributes, so that none can dangle.
template <class T, auto Release>
class Shared {
 public:
  Shared() = default;
  explicit Shared(T* pointer) {
    Owned<T, Release> owned(pointer);  // released if the allocation fails
    slot_ = std::make_shared<Owned<T, Release>>(std::move(owned));
  }

  bool is_open() const noexcept { return slot_ && *slot_; }

  T* get() const {
    if (!is_open()) refuse("this object is not open: it was closed or moved from, or was never opened");
    return slot_->get();
  }

  void close() {
    if (is_open()) check(Release(slot_->release()));
  }

 private:
  std::shared_ptr<Owned<T, Release>> slot_;
};

// What stores, groups, arrays, datasets and ragged arrays have in common.
template <class T, auto Close>
class Closable {
 public:
  Closable(const Closable&) = delete;
  Closable& operator=(const Closable&) = delete;

  bool is_open() const noexcept { return handle_.is_open(); }

  // Finishes what is pending and throws if that fails. The object is closed either way, and closing it
  // again does nothing.
  void close() { handle_.close(); }

  // For calling the C API. This object still owns the handle.
  T* c_handle() const { return handle_.get(); }

 protected:
  Closable() = default;
  explicit Closable(T* pointer) : handle_(pointer) {}
  Closable(Closable&&) noexcept = default;
  Closable& operator=(Closable&&) noexcept = default;
  ~Closable() = default;

  const Shared<T, Close>& shared() const noexcept { return handle_; }

 private:
  Shared<T, Close> handle_;
};

}  // namespace zarr::detail

#endif
