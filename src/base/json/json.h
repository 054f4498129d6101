// JSON values as Python writes them: bare NaN and Infinity, integers of any size, NUL and lone
// surrogates in strings. Numbers keep their spelling, so 2.0 stays 2.0, and objects keep their order.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "base/text.h"

namespace zarr::core {

class Json {
 public:
  static constexpr int max_depth = 128;
  static constexpr size_t max_bytes = size_t{128} << 20;

  struct Number {
    std::string text;
    bool operator==(const Number&) const = default;
  };
  using List = std::vector<Json>;
  using Object = std::vector<std::pair<std::string, Json>>;

  Json() = default;
  Json(bool value) : value_(value) {}
  template <class Integer, class = std::enable_if_t<std::is_integral_v<Integer>>>
  Json(Integer value) : value_(Number{concat(value)}) {}
  Json(double value);
  Json(Number value) : value_(std::move(value)) {}
  Json(std::string value) : value_(std::move(value)) {}
  Json(std::string_view value) : value_(std::string(value)) {}
  Json(const char* value) : value_(std::string(value)) {}
  Json(List value) : value_(std::move(value)) {}
  Json(Object value) : value_(SharedObject(std::move(value))) {}

  template <class Items>
  static Json list_of(const Items& items) {
    return List(items.begin(), items.end());
  }

  // Throws Kind::corrupt with the line of the fault, or Kind::limit.
  static Json parse(std::string_view text);

  struct Style {
    bool is_spaced = false;     // after colons and commas
    int levels_with_lines = 0;  // so many outer levels have each item on a line of its own
    int most_levels = max_depth;
    std::string (*print_string)(std::string_view) = nullptr;  // with its quotes
  };
  std::string print(const Style& style) const;
  std::string compact() const { return print({}); }
  std::string indented() const { return print({.is_spaced = true, .levels_with_lines = max_depth}); }
  // Short enough for a message.
  std::string brief() const;

  bool is_null() const { return std::holds_alternative<std::monostate>(value_); }
  bool is_bool() const { return std::holds_alternative<bool>(value_); }
  bool is_number() const { return std::holds_alternative<Number>(value_); }
  bool is_string() const { return std::holds_alternative<std::string>(value_); }
  bool is_list() const { return std::holds_alternative<List>(value_); }
  bool is_object() const { return std::holds_alternative<SharedObject>(value_); }

  // These throw Kind::corrupt for a value of another kind. 7.0 counts as an integer.
  bool boolean() const;
  int64_t integer() const;
  double real() const;
  const std::string& number_text() const;
  const std::string& string() const;
  const List& list() const;
  const Object& object() const;

  // Null if absent, or if this is not an object.
  const Json* find(std::string_view key) const;
  // A JSON null if absent.
  const Json& get(std::string_view key) const;
  // Throws Kind::corrupt if absent.
  const Json& at(std::string_view key) const;
  // A null becomes an object.
  void set(std::string_view key, Json value);
  // Sets each member of the object `other`.
  void merge(const Json& other);
  void erase(std::string_view key);

  bool operator==(const Json& other) const;

 private:
  // Copies share their members until one is changed, since every step copies an array's metadata.
  class SharedObject {
   public:
    explicit SharedObject(Object members);

    const Object& get() const;
    const Json* find(std::string_view key) const;
    void set(std::string_view key, Json value);
    void erase(std::string_view key);
    bool operator==(const SharedObject& other) const;

   private:
    struct Members;
    Members& own();

    std::shared_ptr<Members> members_;  // null if there are none
  };

  template <class T>
  const T& as(const char* expected) const;

  std::variant<std::monostate, bool, Number, std::string, List, SharedObject> value_;
};

}  // namespace zarr::core
