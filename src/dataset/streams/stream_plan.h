// What a schema's fields, streams and statistics mean: variables to store, and a plan for filling them.
#pragma once

#include "dataset/schema.h"

namespace zarr::core {

// Paths lead from the dataset's own group.
struct StreamPlan {
  struct Field {
    std::string path;
    Type type;
    std::vector<std::string> dimensions;
    Shape shape;
    std::optional<double> missing;
    bool is_packed = false;
  };
  struct Statistic {
    std::string name;
    DeclaredStatistic declared;
    std::string field;  // from which its values come in the end
  };
  struct Stream {
    std::string path;
    Frequency every;
    std::vector<Statistic> statistics;

    bool holds_points() const { return statistics[0].declared.method == CellMethod::point; }
  };

  // For followers.
  static StreamPlan parse(const Json& json);
  Json print() const;

  std::string time;  // the name of each stream's coordinate
  std::string units;
  std::string calendar;
  std::vector<Field> fields;
  std::vector<Stream> streams;  // each after its sources
};

struct SeparatedSchema {
  Schema stored;
  std::optional<StreamPlan> streams;  // empty if the schema has neither fields nor streams
};

// Throws Kind::invalid_argument.
SeparatedSchema separate_streams(Schema schema);

// Declares a growing time in `group`, and unless `bounds` is "" its bounds.
void declare_period_times(Schema& schema, const std::string& group, const std::string& time, Json attributes,
                          Dimension dimension, const std::string& bounds);
inline std::string time_bounds_name(const std::string& time) { return time + "_bnds"; }

}  // namespace zarr::core
