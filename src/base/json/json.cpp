#include "base/json/json.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/error.h"
#include "base/threads/fork_safety.h"

namespace zarr::core {

namespace {

constinit const Immortal<Json> null;
constinit const Immortal<Json::Object> no_members;

}  // namespace

Json::SharedObject::SharedObject(Object members)
    : members_(members.empty() ? nullptr : std::make_shared<Object>(std::move(members))) {}

const Json::Object& Json::SharedObject::get() const { return members_ ? *members_ : no_members.value; }

Json::Object& Json::SharedObject::own() {
  // Dropping the extra copy also orders the change after the reads of former sharers.
  const bool is_shared = std::shared_ptr(members_).use_count() != 2;
  if (is_shared) members_ = std::make_shared<Object>(get());
  return *members_;
}

bool Json::SharedObject::operator==(const SharedObject& other) const { return get() == other.get(); }

Json::Json(double value) {
  std::string text = std::isnan(value)   ? "NaN"
                     : std::isinf(value) ? (value < 0 ? "-Infinity" : "Infinity")
                                         : concat(value);
  if (text.find_first_of(".eNI") == std::string::npos) text += ".0";
  value_ = Number{std::move(text)};
}

template <class T>
const T& Json::as(const char* expected) const {
  const T* value = std::get_if<T>(&value_);
  if (value == nullptr) throw Error(Kind::corrupt, "expected ", expected, " but found ", brief());
  return *value;
}

bool Json::boolean() const { return as<bool>("true or false"); }
const std::string& Json::number_text() const { return as<Number>("a number").text; }
const std::string& Json::string() const { return as<std::string>("a string"); }
const Json::List& Json::list() const { return as<List>("a list"); }
const Json::Object& Json::object() const { return as<SharedObject>("an object").get(); }

int64_t Json::integer() const {
  if (const auto exact = parse_number<int64_t>(as<Number>("an integer").text)) return *exact;
  const double value = real();
  if (value != std::trunc(value) || !(std::abs(value) < 0x1p63)) {
    throw Error(Kind::corrupt, "expected an integer that does not overflow 64 bits but found ", brief());
  }
  return static_cast<int64_t>(value);
}

double Json::real() const {
  const std::string& text = number_text();
  if (const auto value = parse_number<double>(text)) return *value;
  // Out of range. Like Python, take the nearest: zero or infinity.
  const size_t exponent = text.find_first_of("eE");
  const bool tiny = exponent != std::string::npos ? text[exponent + 1] == '-' : text.find("0.") <= 1;
  const double size = tiny ? 0.0 : std::numeric_limits<double>::infinity();
  return text[0] == '-' ? -size : size;
}

const Json* Json::find(std::string_view key) const {
  if (!is_object()) return nullptr;
  for (const auto& [name, value] : object()) {
    if (name == key) return &value;
  }
  return nullptr;
}

const Json& Json::get(std::string_view key) const {
  const Json* value = find(key);
  return value != nullptr ? *value : null.value;
}

const Json& Json::at(std::string_view key) const {
  object();
  const Json* value = find(key);
  if (value == nullptr) throw Error(Kind::corrupt, "the field ", quote(key), " is missing");
  return *value;
}

void Json::set(std::string_view key, Json value) {
  if (is_null()) value_ = SharedObject({});
  object();
  auto& members = std::get<SharedObject>(value_).own();
  const auto found =
      std::find_if(members.begin(), members.end(), [&](const auto& member) { return member.first == key; });
  if (found == members.end()) {
    members.emplace_back(key, std::move(value));
  } else {
    found->second = std::move(value);
  }
}

void Json::merge(const Json& other) {
  for (const auto& [key, value] : other.object()) set(key, value);
}

void Json::erase(std::string_view key) {
  if (find(key) == nullptr) return;
  const std::string name(key);  // `key` may lie in a member
  std::erase_if(std::get<SharedObject>(value_).own(),
                [&](const auto& member) { return member.first == name; });
}

bool Json::operator==(const Json& other) const { return value_ == other.value_; }

}  // namespace zarr::core
