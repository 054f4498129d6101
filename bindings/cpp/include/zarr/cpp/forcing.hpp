// Forcing: a variable that is read at the model's time, wherever that falls among its steps.
#ifndef ZARR_CPP_FORCING_HPP
#define ZARR_CPP_FORCING_HPP

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "zarr/cpp/dataset.hpp"

namespace zarr {

struct ForcingSettings {
  std::string method = "linear";  // or "nearest"
  std::string cycle;     // for a climatology, the period after which its steps repeat, such as "year"
  std::string units;     // of the model's time; empty for the variable's own
  std::string calendar;  // likewise
};

// It keeps the steps around the last time, and has another thread fetch the next.
class Forcing : public detail::Closable<zarr_forcing, zarr_forcing_close> {
 public:
  Forcing() = default;

  // Opens a variable with a CF time, or the part that `labels` select. The dataset may be closed afterwards.
  static Forcing open(const Dataset& dataset, std::string_view name, const ForcingSettings& settings = {},
                      const Labels& labels = Labels()) {
    const auto or_null = [](const std::string& text) {
      detail::terminated(text);
      return text.empty() ? nullptr : text.c_str();
    };
    return adopt(detail::get<zarr_forcing*>(
        zarr_forcing_open, dataset.c_handle(), detail::terminated(name).c_str(), labels.c_handle(),
        detail::terminated(settings.method).c_str(), or_null(settings.cycle), or_null(settings.units),
        or_null(settings.calendar)));
  }

  // Takes over a handle from the C API.
  static Forcing adopt(zarr_forcing* handle) { return Forcing(handle); }

  // The shape of what read() gives, which lacks the time.
  Shape shape() const {
    Shape out(ZARR_MAX_RANK);
    std::int32_t rank = 0;
    check(zarr_forcing_shape(c_handle(), &rank, out.data()));
    out.resize(static_cast<std::size_t>(rank));
    return out;
  }

  // The values at `time`, as float or double: unpacked, and NaN where they are missing.
  template <class T>
  std::vector<T> read(double time) const {
    return detail::read_vector<T>(shape(), [&](const Buffer& out) { read_into(time, out); });
  }

  void read_into(double time, const Buffer& out) const {
    const auto memory = detail::Access::memory(out);
    if (memory.layout) return detail::pass_strided(memory, zarr_forcing_read_strided, c_handle(), time);
    detail::pass_memory(memory, zarr_forcing_read, c_handle(), time);
  }

 private:
  explicit Forcing(zarr_forcing* handle) : Closable(handle) {}
};

}  // namespace zarr

#endif
