// Whatever has attributes: a node, or the declaration of one.
#pragma once

#include <memory>

#include "base/error.h"
#include "base/function_ref.h"
#include "base/json/json.h"

namespace zarr::core {

class AttributeHolder {
 public:
  virtual ~AttributeHolder() = default;

  // A JSON object, as it is stored.
  virtual std::shared_ptr<const Json> attributes() = 0;
  // Runs edit(the attributes), perhaps more than once, with _FillValue as a number. If it throws, they stay
  // as they are.
  virtual void edit_attributes(FunctionRef<void(Json&)> edit) = 0;
  virtual void locate(Error& error) const = 0;

  // The attribute _FillValue, where it is not stored as callers see it.
  struct MissingValue {
    Json value = {};
    bool is_listed = false;  // among all attributes; otherwise it is found only by its name
    bool is_kept = false;    // when all attributes are replaced
  };
  virtual MissingValue missing_value() { return {}; }

  // Runs `body`, naming this holder in its errors.
  template <class Body>
  decltype(auto) with_error_context(const Body& body) const {
    try {
      return body();
    } catch (Error& error) {
      locate(error);
      throw;
    }
  }
};

}  // namespace zarr::core
