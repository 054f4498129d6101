// The caller's side of a read or write: a buffer of some type, or strings.
#pragma once

#include <optional>
#include <string>

#include "base/threads/parallel.h"
#include "index/transfer.h"

namespace zarr::core {

// A checked query, with the memory that its selection refers to: a Target or an Origin.
template <class Memory>
struct Bound {
  const Selection& selection;
  const Selection& layout;  // of the result in memory
  Memory memory;
};

class Destination {
 public:
  virtual ~Destination() = default;
  // The result is valid while this object lives, and until the next call.
  virtual Bound<Target> bind(const DataType& stored, const Query& query, const Bounds& bounds) = 0;
};

class WriteInput {
 public:
  virtual ~WriteInput() = default;
  // As Destination::bind(). It also checks that every value fits, so that a misfit writes nothing.
  virtual Bound<Origin> bind(const DataType& stored, const Query& query, const Bounds& bounds,
                             Team& team) = 0;
};

// An empty `type` is the array's own. A `converter` takes the place of the plain one between the types.
class BufferDestination final : public Destination {
 public:
  BufferDestination(std::optional<Type> type, MutableBytes buffer,
                    std::unique_ptr<Converter> converter = nullptr)
      : type_(type), buffer_(buffer), converter_(std::move(converter)) {}
  Bound<Target> bind(const DataType& stored, const Query& query, const Bounds& bounds) override;

 private:
  std::optional<Type> type_;
  MutableBytes buffer_;
  std::unique_ptr<Converter> converter_;
  std::optional<Resolved> resolved_;
};

class BufferInput final : public WriteInput {
 public:
  BufferInput(std::optional<Type> type, Bytes buffer, std::unique_ptr<Converter> converter = nullptr)
      : type_(type), buffer_(buffer), converter_(std::move(converter)) {}
  Bound<Origin> bind(const DataType& stored, const Query& query, const Bounds& bounds, Team& team) override;

 private:
  std::optional<Type> type_;
  Bytes buffer_;
  std::unique_ptr<Converter> converter_;
  std::optional<Resolved> resolved_;
};

// Throws what converting these values would, as a write's check does.
void require_values_fit(const Converter& converter, const Byte* values, size_t count);

struct Strings {
  static Strings of(std::span<const std::string> texts);
  std::vector<std::string> split() const;

  std::vector<int64_t> offsets;
  std::string data;
};

class StringDestination final : public Destination {
 public:
  Bound<Target> bind(const DataType& stored, const Query& query, const Bounds& bounds) override;
  // After the read.
  Strings strings() const;

 private:
  DataType type_;
  Buffer elements_;
  Arena text_;
  StringKeeper keeper_{text_};
  std::optional<Resolved> resolved_;
};

class StringInput final : public WriteInput {
 public:
  // There is one offset more than there are strings.
  StringInput(std::span<const int64_t> offsets, const char* data) : offsets_(offsets), data_(data) {}
  Bound<Origin> bind(const DataType& stored, const Query& query, const Bounds& bounds, Team& team) override;

 private:
  std::span<const int64_t> offsets_;
  const char* data_;
  Buffer elements_;
  std::optional<Resolved> resolved_;
};

}  // namespace zarr::core
