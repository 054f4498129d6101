// Copying an array or a hierarchy, perhaps into other chunks, codecs or another format.
#ifndef ZARR_CPP_COPY_HPP
#define ZARR_CPP_COPY_HPP

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "zarr/cpp/indices.hpp"
#include "zarr/cpp/progress.hpp"
#include "zarr/cpp/store.hpp"

namespace zarr {

// As the stop of a region.
inline constexpr std::int64_t to_end = std::numeric_limits<std::int64_t>::max();

namespace detail {

inline std::int64_t stop_of(std::int64_t start, std::int64_t count) {
  if (count < 0) refuse("the count " + std::to_string(count) + " is negative");
  const bool reaches_end = start < 0 ? start + count >= 0 : count >= to_end - start;
  return reaches_end ? to_end : start + count;
}

}  // namespace detail

// What to do about a node that is there. `replace` keeps it until the new one is whole.
enum class IfExists { fail, replace, skip, update };

// Describes a copy of the node at `path` and all below it. What is not set stays as it is, and zarr/copy.h
// has the rules. It keeps its stores alive, can be moved but not copied, and is for one thread at a time.
class Copy {
 public:
  explicit Copy(const Store& source, std::string_view path = "")
      : handle_(detail::open_node<zarr_copy>(zarr_copy_new, source, path)) {}
  explicit Copy(const std::string& url, std::string_view path = "", const Options& options = {})
      : Copy(Store::open(url, "r", options), path) {}

  // The target. A store at a URL is created only once the copy has been checked.
  Copy& to(const Store& target, std::string_view path = "") {
    return change(zarr_copy_set_target, target.c_handle(), detail::terminated(path).c_str());
  }
  Copy& to(const std::string& url, std::string_view path = "", const Options& options = {}) {
    return change(zarr_copy_set_target_url, detail::terminated(url).c_str(), options.to_c().get(),
                  detail::terminated(path).c_str());
  }

  // Along a dimension, or for every array with that many axes. -1 takes a whole axis.
  Copy& chunks(std::string_view dimension, Index length) {
    return change(zarr_copy_set_dimension_chunk, detail::terminated(dimension).c_str(), length);
  }
  Copy& chunks(const Indices& shape) {
    return change(zarr_copy_set_chunks, detail::rank_of(shape.values()), shape.values().data());
  }
  Copy& shards(std::string_view dimension, Index length) {
    return change(zarr_copy_set_dimension_shard, detail::terminated(dimension).c_str(), length);
  }
  Copy& shards(const Indices& shape) {
    return change(zarr_copy_set_shards, detail::rank_of(shape.values()), shape.values().data());
  }

  // Only `count` positions from `start`. A negative start counts from the end, and a count may be `to_end`.
  Copy& region(std::string_view dimension, Index start, Index count) {
    return change(zarr_copy_set_dimension_region, detail::terminated(dimension).c_str(), start,
                  detail::stop_of(start, count));
  }
  Copy& region(const Indices& start, const Indices& count) {
    const Shape& first = start.values();
    Shape past = count.values();
    if (first.size() != past.size()) {
      detail::refuse("the start " + detail::describe(first) + " and the count " + detail::describe(past) +
                     " differ in rank");
    }
    for (std::size_t axis = 0; axis < past.size(); ++axis)
      past[axis] = detail::stop_of(first[axis], past[axis]);
    return change(zarr_copy_set_region, detail::rank_of(first), first.data(), past.data());
  }

  // Only the nodes that are added, with the coordinates that they use.
  Copy& variable(std::string_view name) {
    return change(zarr_copy_add_variable, detail::terminated(name).c_str());
  }

  // The settings of zarr_copy_set().
  Copy& select(std::string_view labels) { return set("select", labels); }  // such as "time=2024-02,lat=0..60"
  Copy& codec(std::string_view chain) { return set("codec", chain); }
  Copy& keep_bits(int bits) { return set("keep_bits", std::to_string(bits)); }
  Copy& format(int version) { return set("format", std::to_string(version)); }
  Copy& split(std::string_view by) { return set("split", by); }  // such as "variable,year"
  Copy& keep_shards(bool keep) { return set_flag("keep_shards", keep); }
  Copy& if_exists(IfExists choice) {
    return set("if_exists", choice == IfExists::fail     ? "fail"
                            : choice == IfExists::skip   ? "skip"
                            : choice == IfExists::update ? "update"
                                                         : "replace");
  }
  Copy& append(bool wanted = true) { return set_flag("append", wanted); }
  Copy& resume(bool wanted = true) { return set_flag("resume", wanted); }
  Copy& max_memory(std::string_view size) { return set("max_memory", size); }  // such as "256M"
  Copy& max_memory(Index bytes) { return max_memory(std::to_string(std::int64_t{bytes})); }
  Copy& temporary(const std::string& folder) { return set("temporary", folder); }
  Copy& metadata_only(bool wanted = true) { return set_flag("metadata_only", wanted); }

  // Checks the copy, changes nothing, and describes for people what a run would do.
  std::string plan() const { return detail::get_text(zarr_copy_plan, c_handle()); }

  // Copies, and flushes the target. `progress` is told of the bytes moved. After a failure or a cancel the
  // target does not open, and a run with resume() finishes it.
  void run(const Progress& progress = {}) {
    detail::with_progress(zarr_copy_set_progress, c_handle(), progress,
                          [&] { check(zarr_copy_run(c_handle())); });
  }

  // What the last run could not carry over as it is, to or from netCDF.
  std::vector<std::string> notes() const { return detail::get_names(zarr_copy_notes, c_handle()); }

  // For calling the C API. This object still owns the handle.
  zarr_copy* c_handle() const {
    if (!handle_) detail::refuse("this copy was moved from");
    return handle_.get();
  }

 private:
  template <class Function, class... Arguments>
  Copy& change(Function function, Arguments... arguments) {
    check(function(c_handle(), arguments...));
    return *this;
  }

  Copy& set(const char* key, std::string_view value) {
    return change(zarr_copy_set, key, detail::terminated(value).c_str());
  }
  Copy& set_flag(const char* key, bool value) { return set(key, value ? "true" : "false"); }

  detail::Owned<zarr_copy, zarr_copy_free> handle_;
};

}  // namespace zarr

#endif
