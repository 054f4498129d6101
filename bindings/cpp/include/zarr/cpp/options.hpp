// Settings for opening a store.
#ifndef ZARR_CPP_OPTIONS_HPP
#define ZARR_CPP_OPTIONS_HPP

#include <chrono>
#include <exception>
#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "zarr/cpp/dtype.hpp"
#include "zarr/cpp/text.hpp"

namespace zarr {

// What a credentials callback answers. No values mean anonymous access.
struct Credentials {
  std::map<std::string, std::string> values;  // by the keys of zarr_credentials_set(), such as "bearer_token"
  std::optional<std::chrono::seconds> lifetime = std::nullopt;  // without it, until a server refuses them
};

// The keys are those of zarr_options_set(), as in {{"threads", 4}, {"cache_bytes", "64M"}}. They are
// checked when a store is opened.
class Options {
 public:
  using FetchCredentials = std::function<Credentials(const std::string& url)>;

  class Entry {
   public:
    Entry(std::string_view key, std::string_view value)
        : key_(detail::terminated(key)), value_(detail::terminated(value)) {}

    template <class T, std::enable_if_t<detail::is_integer<T>, int> = 0>
    Entry(std::string_view key, T value) : Entry(key, std::to_string(value)) {}

    template <class T, std::enable_if_t<std::is_same_v<T, bool>, long> = 0>
    Entry(std::string_view key, T value) : Entry(key, value ? "true" : "false") {}

   private:
    friend class Options;
    std::string key_, value_;
  };

  Options() = default;
  Options(std::initializer_list<Entry> entries) : entries_(entries) {}

  // `value` is text, an integer or a bool.
  template <class T>
  Options& set(std::string_view key, const T& value) {
    entries_.emplace_back(key, value);
    return *this;
  }

  // Makes remote stores ask `fetch`, on any thread, before their first request and whenever the credentials
  // expire or are refused. If it throws, the call that needed them fails with its message.
  Options& credentials(FetchCredentials fetch) {
    fetch_ = std::move(fetch);
    return *this;
  }

  // For calling the C API: a std::unique_ptr to a new zarr_options.
  detail::Owned<zarr_options, zarr_options_free> to_c() const {
    auto out = detail::make<zarr_options, zarr_options_free>(zarr_options_new);
    for (const auto& entry : entries_)
      check(zarr_options_set(out.get(), entry.key_.c_str(), entry.value_.c_str()));
    if (fetch_) {
      const zarr_destroy_fn destroy = [](void* user) { delete static_cast<FetchCredentials*>(user); };
      check(zarr_options_set_credentials(out.get(), answer, new FetchCredentials(fetch_), destroy));
    }
    return out;
  }

 private:
  static zarr_status answer(void* user, const char* url, zarr_credentials* out, zarr_call* call) noexcept {
    try {
      const Credentials given = (*static_cast<FetchCredentials*>(user))(url);
      for (const auto& [key, value] : given.values) {
        // Not terminated(), whose message would show the secret.
        if (value.find('\0') != std::string::npos) detail::refuse(key + " holds a NUL character");
        check(zarr_credentials_set(out, detail::terminated(key).c_str(), value.c_str()));
      }
      if (given.lifetime) check(zarr_credentials_set_lifetime(out, given.lifetime->count()));
      return ZARR_OK;
    } catch (const std::exception& error) {
      zarr_call_set_message(call, error.what());
    } catch (...) {
      zarr_call_set_message(call, "the credentials callback threw an exception");
    }
    return ZARR_DENIED;
  }

  std::vector<Entry> entries_;
  FetchCredentials fetch_;
};

}  // namespace zarr

#endif
