// What codecs are told when they are made, and when they run.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "base/elements/data_type.h"
#include "base/threads/fork_safety.h"
#include "base/threads/parallel.h"
#include "metadata/valid_range.h"

namespace zarr::core {

// One element of any type.
class Element {
 public:
  // `bytes` is the element or, for strings, their text.
  Element(const DataType& type, std::string bytes)
      : storage_(std::make_shared<const std::string>(std::move(bytes))),
        cell_(*storage_),
        variable_(type.is_variable()) {}

  Bytes bytes() const {
    return variable_ ? Bytes(reinterpret_cast<const Byte*>(&cell_), sizeof(StringCell)) : as_bytes(cell_);
  }

 private:
  std::shared_ptr<const std::string> storage_;
  StringCell cell_;
  bool variable_;
};

// How hard a codec's settings are looked at.
enum class Strictness {
  stored,    // one that matters only for encoding must not stop us from reading
  document,  // of a new array: all must be valid
  builder,   // a person has just typed them, so an unknown one is a mistake too
};

// The chunk as it reaches a codec. Its shape comes with each call, since chunks may differ.
struct ChunkInfo {
  DataType type;
  Element fill;
  size_t rank;
  Strictness strictness = Strictness::stored;
  std::vector<std::string> missing = {};  // elements that a lossy codec must keep, beside the fill value
  ValidRange valid = {};
  size_t planes = 1;                    // into which the codec before has shuffled the bytes
  const SmallType* codes_of = nullptr;  // once the elements have become the codes of such a type
};

// An offset and a length for each inner chunk.
using ShardIndex = std::vector<uint64_t>;

// Keeps the index of one version of one shard between reads.
class ShardIndexSlot {
 public:
  std::shared_ptr<const ShardIndex> get() const {
    const std::lock_guard lock(mutex_);
    return index_;
  }
  void set(std::shared_ptr<const ShardIndex> index) {
    const std::lock_guard lock(mutex_);
    index_ = std::move(index);
  }

 private:
  mutable Mutex mutex_;
  std::shared_ptr<const ShardIndex> index_;
};

// What a verification learns from the codecs, beside the values.
struct Audit {
  std::atomic<bool> met_checksum{false};    // over all of the bytes that are being decoded
  std::atomic<bool> lacks_checksum{false};  // for some of the values that were read
};

// What becomes of the bytes of a shard's inner chunk when that is replaced.
enum class OldBytes {
  reused,   // by the new chunk; the others keep their offsets
  kept,     // for readers that may have its old entry
  dropped,  // with all other unused bytes, for which every chunk may move
};

struct Context {
  void note_checksum() const {
    if (audit != nullptr) audit->met_checksum = true;
  }

  Team& team;
  size_t max_chunk_bytes;
  bool store_fill_chunks = false;
  bool missing_chunks_fail = false;
  OldBytes old_bytes = OldBytes::reused;
  ShardIndexSlot* shard_index = nullptr;  // of the outermost shard
  Audit* audit = nullptr;  // With one, damage that only other readers would mind is an error too.
};

}  // namespace zarr::core
