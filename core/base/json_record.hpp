#pragma once

// It includes a heavy header.
#include <optional>
#include <vector>

#include "core/base/json.hpp"
#include "core/base/quantile.hpp"
#include "core/base/units.hpp"

namespace a2av {

/// One object of a JSON file, which is being written or read. So one function lists a record's fields for
/// both. It is called as `fields(record, value)`.
class JsonRecord {
 public:
  enum class Presence {
    always,
    later,   ///< earlier releases did not write it, and the value then stays as it is
    if_set,  ///< likewise, and it is left out while the value is its type's default
  };

  template <class T, class Fields>
  static Json write(const T& value, Fields fields) {
    Json json = Json::object();
    JsonRecord record(&json, nullptr);
    fields(record, const_cast<T&>(value));
    return json;
  }

  template <class T, class Fields>
  static void read(const Json& json, T& value, Fields fields) try {
    JsonRecord record(nullptr, &json);
    fields(record, value);
  } catch (const Json::exception& error) {
    fail("{}", error.what());
  }

  [[nodiscard]] bool reading() const { return from_ != nullptr; }
  /// Whether the file that is being read has a value there.
  [[nodiscard]] bool has(const char* key, bool or_null = false) const {
    return reading() && from_->contains(key) && (or_null || !from_->at(key).is_null());
  }

  /// An unknown number and an empty optional are null.
  template <class T>
  void field(const char* key, T& value, Presence presence = Presence::always) {
    if (!reading() && (presence != Presence::if_set || value != T())) (*to_)[key] = encoded(value);
    if (reading() && (presence == Presence::always || has(key))) decode(from_->at(key), value);
  }

  /// A field that is stored as text.
  template <class T, class Format, class Parse>
  void text(const char* key, T& value, Format format, Parse parse, Presence presence = Presence::always) {
    std::string words =
        reading() || (presence == Presence::if_set && value == T()) ? "" : std::string(format(value));
    field(key, words, presence);
    if (has(key)) value = parse(words);
  }

  void identity(const char* key, std::uint64_t& value, Presence presence = Presence::always) {
    text(key, value, format_identity, parse_identity, presence);
  }

  /// `prefix` goes before the keys of the interval's ends.
  void estimate(const char* key, Estimate& value, const std::string& prefix, const std::string& suffix) {
    field(key, value.value);
    field((prefix + "ci_low" + suffix).c_str(), value.low);
    field((prefix + "ci_high" + suffix).c_str(), value.high);
  }

  /// What follows from the other fields, and is there for other programs.
  void derived(const char* key, Json value) {
    if (!reading()) (*to_)[key] = std::move(value);
  }

  template <class T, class Fields>
  void object(const char* key, T& value, Fields fields) {
    if (!reading()) (*to_)[key] = write(value, fields);
    if (reading()) read(from_->at(key), value, fields);
  }

  /// It is null, or missing, if there is none.
  template <class T, class Fields>
  void object(const char* key, std::optional<T>& value, Fields fields) {
    derived(key, nullptr);
    if (has(key)) value = T();
    if (value) object(key, *value, fields);
  }

  template <class T, class Fields>
  void list(const char* key, std::vector<T>& values, Fields fields, Presence presence = Presence::always) {
    if (!reading()) (*to_)[key] = write_list(values, fields);
    if (reading() && (presence == Presence::always || has(key))) read_list(from_->at(key), values, fields);
  }

 private:
  JsonRecord(Json* to, const Json* from) : to_(to), from_(from) {}

  template <class T, class Fields>
  static Json write_list(const std::vector<T>& values, Fields fields) {
    Json all = Json::array();
    for (const T& value : values) {
      if constexpr (std::ranges::range<T>) {
        all.push_back(write_list(value, fields));
      } else {
        all.push_back(write(value, fields));
      }
    }
    return all;
  }

  template <class T, class Fields>
  static void read_list(const Json& json, std::vector<T>& values, Fields fields) {
    for (const Json& each : json) {
      if constexpr (std::ranges::range<T>) {
        read_list(each, values.emplace_back(), fields);
      } else {
        read(each, values.emplace_back(), fields);
      }
    }
  }

  template <class T>
  static Json encoded(const T& value) {
    return value;
  }
  template <class T>
  static Json encoded(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
  }
  template <class T>
  static void decode(const Json& json, T& value) {
    json.get_to(value);
  }
  template <class T>
  static void decode(const Json& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional(json.get<T>());
  }
  static void decode(const Json& json, double& value) {
    value = json.is_null() ? unknown : json.get<double>();
  }

  Json* to_;
  const Json* from_;
};

/// It comes first. A file of a newer version is refused.
inline void format_version_field(JsonRecord& record, const std::int64_t newest) {
  std::int64_t version = newest;
  record.field("format_version", version);
  if (version > newest)
    fail("it has format version {}, newer than the {} that this a2av reads; use a newer a2av", version,
         newest);
}

}  // namespace a2av
