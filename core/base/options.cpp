#include "core/base/options.hpp"

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <sstream>

#include "core/base/text.hpp"

namespace a2av {
namespace {

namespace po = boost::program_options;

po::options_description describe(const Usage& usage) {
  po::options_description options("Options", 100, 66);
  for (const Flag& flag : usage.flags) {
    if (flag.value.empty()) {
      options.add_options()(flag.name.c_str(), flag.help.c_str());
    } else if (flag.value.ends_with("...")) {
      options.add_options()(flag.name.c_str(),
                            po::value<std::vector<std::string>>()->value_name(flag.value)->multitoken(),
                            flag.help.c_str());
    } else {
      auto* value = po::value<std::string>()->value_name(flag.value);
      if (!flag.implied.empty()) value->implicit_value(flag.implied, "");
      options.add_options()(flag.name.c_str(), value, flag.help.c_str());
    }
  }
  options.add_options()("help,h", "show this help");
  return options;
}

}  // namespace

std::string help_text(const Usage& usage) {
  std::ostringstream text;
  text << "Usage: " << usage.synopsis << "\n\n"
       << usage.description << "\n\n"
       << describe(usage) << "\nExample:\n";
  for (const std::string_view line : split(usage.example, '\n')) text << "  " << line << '\n';
  return text.str();
}

Arguments::Arguments(const Usage& usage, std::span<const std::string> words) {
  const po::options_description options = describe(usage);
  if (const auto dashes = std::ranges::find(words, "--"); dashes != words.end())
    after_dashes_ = static_cast<std::size_t>(words.end() - dashes - 1);
  // Abbreviations are off: a later flag could make one ambiguous and so break a script.
  constexpr int style = po::command_line_style::unix_style ^ po::command_line_style::allow_guessing;
  try {
    const auto parsed =
        po::command_line_parser(std::vector(words.begin(), words.end())).options(options).style(style).run();
    for (const po::option& option : parsed.options) {
      const auto flag = std::ranges::find(usage.flags, option.string_key, &Flag::name);
      std::vector<std::string> value = option.value;
      if (value.empty() && flag != usage.flags.end() && !flag->implied.empty()) value = {flag->implied};
      if (option.string_key.empty()) {
        operands_.push_back(value.empty() ? "" : value[0]);
      } else if (!values_.emplace(option.string_key, value).second) {
        if (flag == usage.flags.end() || !flag->repeats) fail_usage("--{} is given twice", option.string_key);
        std::ranges::copy(value, std::back_inserter(values_[option.string_key]));
      }
    }
  } catch (const po::error& error) {
    fail_usage("{}; see --help", error.what());
  }
}

std::optional<std::string> Arguments::text(const std::string& flag) const {
  const auto found = values_.find(flag);
  if (found == values_.end()) return std::nullopt;
  return found->second.empty() ? "" : found->second[0];
}

std::vector<std::string> Arguments::several(const std::string& flag) const {
  return has(flag) ? values_.at(flag) : std::vector<std::string>();
}

std::string Arguments::required(const std::string& flag) const {
  const auto value = text(flag);
  if (!value) fail_usage("--{} is required; see --help", flag);
  return *value;
}

std::vector<std::string> Arguments::words_without(std::initializer_list<std::string_view> flags) const {
  std::vector<std::string> line;
  for (const auto& [flag, value] : values_) {
    if (std::ranges::count(flags, flag) > 0) continue;
    line.push_back("--" + flag);
    line.insert(line.end(), value.begin(), value.end());
  }
  return line;
}

std::string Arguments::line_without(std::initializer_list<std::string_view> flags) const {
  return shell_line(words_without(flags));
}

const std::string& Arguments::only_operand(std::string_view what) const {
  if (operands_.empty()) fail_usage("name {}; see --help", what);
  if (operands_.size() > 1) fail_usage("{} is one word too many; see --help", excerpt(operands_[1]));
  return operands_.front();
}

}  // namespace a2av
