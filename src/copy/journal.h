// What an unfinished copy leaves in its target, so that it can go on.
#pragma once

#include "base/shape.h"
#include "store/store.h"

namespace zarr::core {

// How far a copy has come, besides the chunks that can be seen. It spares those that hold only the fill
// value, and so were not stored, from being made again.
struct Watermark {
  size_t node = 0;   // those before are finished
  Shape block = {};  // in chunks; the blocks up to `last`, in C order, are finished
  Shape last = {};
  int64_t blank_chunks = 0;  // how many of those were not stored; if more are absent, some were lost
};

struct Journal {
  enum class Stage { chunks, clearing, placing };

  std::string id;
  std::string fingerprint = {};  // of the metadata files
  bool is_staged = false;        // it replaces a node
  bool is_merged = false;        // it adds to a group, and leaves the nodes there alone
  Stage stage = Stage::chunks;
  std::string temporary = {};  // the local folder that holds the temporary store, if the target does not
  Watermark reached = {};
  std::optional<Shape> skipped = {};       // the numbers of the nodes that it leaves alone
  bool is_part = false;                    // it is merged, but replaces the variables that were named
  std::vector<std::string> versions = {};  // by node, as SourceVersions has them
};

// With a fresh id.
Journal new_journal();

// Of a copy to the node at `path`. Throws Kind::corrupt.
std::optional<Journal> read_journal(Store& store, const std::string& path);
void write_journal(Store& store, const std::string& path, const Journal& journal);

// A short text that differs where `text` does, in every process.
std::string digest_of(std::string_view text);

}  // namespace zarr::core
