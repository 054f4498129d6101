// Rows of varying length, kept as offsets into 1-D arrays.
#pragma once

#include <shared_mutex>

#include "chunks/values.h"
#include "dataset/ragged_form.h"
#include "tree/appender.h"
#include "tree/builder.h"

namespace zarr::core {

// `like` gives the format, the codecs and, if its rank is 1, the chunks.
void create_ragged(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path,
                   std::span<const RaggedField> fields, const ArrayBuilder& like);

// Invariant: the appender's steps are the rows. From the first append on, its members are each field's
// data and then the arrays of offsets, and a field's data ends where its last offset says.
class Ragged : public std::enable_shared_from_this<Ragged> {
 public:
  Ragged(std::shared_ptr<Hierarchy> hierarchy, std::string path);

  Hierarchy& hierarchy() const { return group_->hierarchy(); }
  Node& group() const { return *group_; }

  void refresh();
  void close();

  int64_t rows();
  std::vector<RaggedField> fields();
  Type type(std::string_view field);

  // One buffer for each field.
  struct Values {
    std::optional<Type> type;
    Bytes bytes;
  };
  void append(ShapeView offsets, std::span<const Values> values);

  void truncate(int64_t rows);

  // As they are stored, so the first need not be 0.
  Shape offsets(std::string_view field, int64_t first, int64_t count);
  void read(std::string_view field, int64_t first, int64_t count, Destination& destination);

 private:
  using Shared = std::shared_lock<std::shared_mutex>;
  using Exclusive = std::unique_lock<std::shared_mutex>;

  void store_waiting_rows();

  // These need the lock.
  void load();
  const RaggedField& find_field(std::string_view name) const;
  Shape read_offsets(const RaggedField& field, int64_t first, int64_t count);
  void check_new_rows(ShapeView offsets, std::span<const Values> values) const;
  void enlist_arrays();
  void write_rows(ShapeView offsets, std::span<const Values> values);
  void commit_waiting_rows();
  void publish_rows();
  void take_turn();

  const std::shared_ptr<Node> group_;
  PerProcess<std::shared_mutex> mutex_;
  std::vector<RaggedField> fields_;
  std::map<std::string, std::shared_ptr<Array>> arrays_;
  Appender appender_{group_};
};

}  // namespace zarr::core
