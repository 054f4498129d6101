// What a dataset's group records of its variables' attributes. xarray would show such records on a variable.
#pragma once

#include "tree/node.h"

namespace zarr::core {

// Runs edit(the record `key` of the group above `member`, or null), and stores it if it has changed.
void edit_record_above(Node& member, std::string_view key, FunctionRef<void(Json&)> edit);

// Tells the attributes "coordinates" that a dataset chose, and may add to, from those that somebody named.
// It has each chosen text with the variables that name the same, so it stays small while variables are added.
class DefaultCoordinates {
 public:
  // From the group's attribute.
  explicit DefaultCoordinates(const Json& record) : record_(record.is_object() ? record : Json()) {}

  // `text` is the variable's attribute "coordinates", or null.
  bool applies_to(std::string_view variable, const Json& text) const;
  // All chosen texts must be noted before the named ones.
  void note_chosen(std::string_view variable, const Json& text);
  void note_named(std::string_view variable, const Json& text);

  // Null while nothing was chosen.
  const Json& record() const { return record_; }

 private:
  Json::List naming(const Json& text) const;

  Json record_;
};

}  // namespace zarr::core
