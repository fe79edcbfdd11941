#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/base/error.hpp"

namespace a2av {

struct Flag {
  std::string name;   ///< "output,o" also gives the short form
  std::string value;  ///< its name in --help; empty for a switch. If it ends in "...", it takes several words
  std::string help;
  std::string implied{};  ///< the value if none follows
  bool repeats = false;   ///< it may be given several times, for `Arguments::several`
};

struct Usage {
  std::string synopsis;
  std::string description;
  std::string example;
  std::vector<Flag> flags;
};

std::string help_text(const Usage& usage);

/// A command line, read with Boost.Program_options. Every fault in it is a UsageError that names the flag.
class Arguments {
 public:
  Arguments(const Usage& usage, std::span<const std::string> words);

  [[nodiscard]] bool has(const std::string& flag) const { return values_.contains(flag); }
  [[nodiscard]] std::optional<std::string> text(const std::string& flag) const;
  [[nodiscard]] std::string required(const std::string& flag) const;

  template <class Parse>
  [[nodiscard]] auto get(const std::string& flag, Parse parse) const
      -> std::optional<std::decay_t<std::invoke_result_t<Parse, std::string_view>>> {
    const auto value = text(flag);
    if (!value) return std::nullopt;
    try {
      return parse(*value);
    } catch (const Error& error) {
      fail_usage("--{}: {}", flag, error.what());
    }
  }

  /// All the words after a flag that takes several.
  [[nodiscard]] std::vector<std::string> several(const std::string& flag) const;

  /// The same line, with that value for a flag.
  [[nodiscard]] Arguments with(const std::string& flag, const std::string& value) const {
    Arguments changed = *this;
    changed.values_[flag] = {value};
    return changed;
  }

  /// The flags as they were given, to pass on or for a file's provenance.
  [[nodiscard]] std::vector<std::string> words_without(std::initializer_list<std::string_view> flags) const;
  [[nodiscard]] std::string line_without(std::initializer_list<std::string_view> flags) const;

  /// The words that belong to no flag, and all those after "--".
  [[nodiscard]] const std::vector<std::string>& operands() const { return operands_; }
  [[nodiscard]] std::span<const std::string> operands_before_dashes() const {
    return std::span(operands_).first(operands_.size() - std::min(after_dashes_, operands_.size()));
  }
  [[nodiscard]] const std::string& only_operand(std::string_view what) const;

 private:
  std::map<std::string, std::vector<std::string>> values_;
  std::vector<std::string> operands_;
  std::size_t after_dashes_ = 0;
};

}  // namespace a2av
