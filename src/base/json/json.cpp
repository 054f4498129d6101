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

// A large object has a hash table of its keys, so that n lookups or additions do not cost n * n.
struct Json::SharedObject::Members {
  static constexpr size_t most_without_table = 16;

  explicit Members(Object given) : list(std::move(given)) { build_table(); }

  // The slot that holds the key, or the empty one where it belongs.
  size_t slot_of(std::string_view key) const {
    size_t slot = std::hash<std::string_view>()(key) % table.size();
    while (table[slot] != 0 && list[table[slot] - 1].first != key) slot = (slot + 1) % table.size();
    return slot;
  }

  // The size of the list if it is absent.
  size_t place_of(std::string_view key) const {
    if (table.empty())
      return std::find_if(list.begin(), list.end(), [&](const auto& member) { return member.first == key; }) -
             list.begin();
    const uint32_t entry = table[slot_of(key)];
    return entry != 0 ? entry - 1 : list.size();
  }

  void build_table() {
    table.clear();  // Without a table it is only slower, so a failure below harms nothing.
    if (list.size() <= most_without_table) return;
    table.resize(4 * list.size());
    for (size_t i = list.size(); i > 0; --i) table[slot_of(list[i - 1].first)] = static_cast<uint32_t>(i);
  }

  Object list;
  std::vector<uint32_t> table;  // places in the list, counted from 1
};

Json::SharedObject::SharedObject(Object members)
    : members_(members.empty() ? nullptr : std::make_shared<Members>(std::move(members))) {}

const Json::Object& Json::SharedObject::get() const { return members_ ? members_->list : no_members.value; }

Json::SharedObject::Members& Json::SharedObject::own() {
  // Dropping the extra copy also orders the change after the reads of former sharers.
  const bool is_shared = std::shared_ptr(members_).use_count() != 2;
  if (is_shared)
    members_ = members_ ? std::make_shared<Members>(*members_) : std::make_shared<Members>(Object());
  return *members_;
}

const Json* Json::SharedObject::find(std::string_view key) const {
  const size_t place = members_ ? members_->place_of(key) : 0;
  return place < get().size() ? &get()[place].second : nullptr;
}

void Json::SharedObject::set(std::string_view key, Json value) {
  const size_t place = members_ ? members_->place_of(key) : 0;
  Members& members = own();
  if (place < members.list.size()) {
    members.list[place].second = std::move(value);
    return;
  }
  members.list.emplace_back(key, std::move(value));
  if (2 * members.list.size() > members.table.size()) return members.build_table();
  members.table[members.slot_of(members.list.back().first)] = static_cast<uint32_t>(members.list.size());
}

void Json::SharedObject::erase(std::string_view key) {
  const std::string name(key);  // `key` may lie in a member
  Members& members = own();
  std::erase_if(members.list, [&](const auto& member) { return member.first == name; });
  members.build_table();
}

bool Json::SharedObject::operator==(const SharedObject& other) const {
  return members_ == other.members_ || get() == other.get();
}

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
  return is_object() ? std::get<SharedObject>(value_).find(key) : nullptr;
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
  std::get<SharedObject>(value_).set(key, std::move(value));
}

void Json::merge(const Json& other) {
  for (const auto& [key, value] : other.object()) set(key, value);
}

void Json::erase(std::string_view key) {
  if (find(key) != nullptr) std::get<SharedObject>(value_).erase(key);
}

bool Json::operator==(const Json& other) const { return value_ == other.value_; }

}  // namespace zarr::core
