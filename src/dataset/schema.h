// Datasets as the caller declares them. Paths lead from the dataset's own group, which is "".
#pragma once

#include <memory>

#include "base/elements/data_type.h"
#include "cf/cell_methods.h"
#include "cf/frequency.h"
#include "codec/precision.h"
#include "dataset/dimensions.h"
#include "metadata/codec_spec.h"

namespace zarr::core {

// For a group, the defaults of what lies in and below it.
struct Compression {
  std::optional<std::vector<CodecSpec>> codecs;
  std::optional<Precision> precision;
};

struct DeclaredGroup {
  Dimensions dimensions;
  Compression encoding;
  Json attributes = Json::Object();
  std::optional<Frequency> every = {};  // of a stream
};

struct DeclaredStatistic {
  std::string source;  // the path of a field, or of another statistic
  CellMethod method;
  double least_valid = 0;
};

struct DeclaredValues {
  std::optional<Type> type = {};  // of `bytes`; empty for the variable's own
  std::string bytes = {};
  std::optional<std::vector<std::string>> texts = {};  // in place of `bytes`
  std::optional<Shape> shape = {};                     // to be checked
};

struct DeclaredVariable {
  bool names_coordinates() const { return attributes.find("coordinates") != nullptr; }

  std::optional<DataType> type;
  std::vector<std::string> dimensions;
  bool is_coordinate = false;
  bool may_be_index = false;  // a scalar, unless the dataset already has a dimension of its name
  std::optional<Shape> chunks = {};
  std::optional<Shape> shards = {};
  Compression encoding = {};
  Json missing = {};
  Json fill = {};
  std::shared_ptr<const DeclaredValues> values = {};
  Json attributes = Json::Object();

  // separate_streams() takes fields away, and makes plain variables of statistics.
  bool is_field = false;
  std::optional<DeclaredStatistic> statistic = {};
  bool repeats_outer = false;  // It is a copy of one in a group above, which it would otherwise inherit.
};

// A function that throws leaves the schema as it was.
class Schema {
 public:
  // Throws Kind::invalid_argument, saying where the fault is.
  static Schema parse(const Json& json);
  static Schema read(const std::string& file);

  void add_group(std::string_view path);
  void add_dimension(std::string_view path, const Dimension& dimension);
  void add_variable(std::string_view path, DeclaredVariable variable);
  // A dimension and its coordinate.
  void add_axis(std::string_view path, const Dimension& dimension, const DataType& type,
                DeclaredValues labels);
  void add_time(std::string_view dimension, std::string_view units, std::string_view calendar);
  void add_stream(std::string_view path, std::string_view every);
  void add_statistic(std::string_view path, std::string_view source, std::string_view method);

  // These throw Kind::not_found.
  Dimension& dimension(std::string_view path);
  DeclaredVariable& variable(std::string_view path);
  DeclaredStatistic& statistic(std::string_view path);
  Compression& encoding(std::string_view path);
  Json& attributes(std::string_view path);

  const std::map<std::string, DeclaredGroup>& groups() const { return groups_; }  // each before its members
  const std::map<std::string, DeclaredVariable>& variables() const { return variables_; }

  // Or fields.
  bool declares_streams() const;

  int format = 0;  // 0: that of the groups above

 private:
  std::string new_path(std::string_view path) const;
  std::string new_variable_path(std::string_view path) const;

  std::map<std::string, DeclaredGroup> groups_{{"", {}}};
  std::map<std::string, DeclaredVariable> variables_;
};

// Throws Kind::invalid_argument.
double checked_least_valid(double fraction);

}  // namespace zarr::core
