#include "model/platform/platform_file.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <set>

#include "core/base/files.hpp"
#include "core/base/units.hpp"
#include "core/base/yaml.hpp"
#include "core/placement/fabric/fabric.hpp"

namespace a2av::model {
namespace {

constexpr std::uint64_t platform_format_version = 1;
constexpr std::size_t max_platform_bytes = 1 << 20;
constexpr std::size_t max_alternatives = 64;

using Settings = std::vector<std::pair<std::string, std::string>>;

Settings library_settings(const Library& library) {
  return {{"algorithm", std::string(name_in(algorithm_names, library.algorithm))},
          {"empty_messages", std::string(name_in(empty_message_names, library.empty_messages))},
          {"throttle", std::to_string(library.throttle)},
          {"collectives", std::string(name_in(collectives_names, library.collectives))},
          {"eager_limit", std::to_string(library.eager.usual)},
          {"on_node_eager_limit", std::to_string(library.eager.on_node)},
          {"blocking_eager_limit", std::to_string(library.eager.blocking)}};
}

std::string alternative_line(const Parameters& alternative, const Parameters& best) {
  std::vector<std::string> parts;
  const Settings usual = library_settings(best.library);
  for (const auto& setting : library_settings(alternative.library)) {
    if (std::ranges::count(usual, setting) == 0) parts.push_back(setting.first + ": " + setting.second);
  }
  for (const ParameterRow& row : parameter_table) {
    if (const double factor = alternative.*row.field / best.*row.field; std::abs(factor - 1) >= 0.005)
      parts.push_back(fmt::format("{}: {:.3g}", row.name, factor));
  }
  return fmt::format("  - {{{}}}\n", join(parts, ", "));
}

std::string key_of(const YAML::Node& node) {
  std::string key = lowercase(trim(node.Scalar()));
  std::ranges::replace(key, '-', '_');
  std::ranges::replace(key, ' ', '_');
  return key;
}

/// Calls `visit` with each key and its value. An Error gets the line and the key put in front.
void for_each_setting(const YAML::Node& map,
                      const std::function<void(const std::string&, const YAML::Node&)>& visit) {
  if (!map.IsMap()) fail("line {}: write each setting as in `link_rate: 100 Gbit/s`", map.Mark().line + 1);
  std::set<std::string> seen;
  for (const auto& setting : map) {
    const std::string key = key_of(setting.first);
    try {
      if (!seen.insert(key).second) fail("it is there twice");
      visit(key, setting.second);
    } catch (const Error& error) {
      fail("line {}, {}: {}", setting.first.Mark().line + 1, excerpt(key), error.what());
    }
  }
}

Rank count_in(const std::string& text) {
  return static_cast<Rank>(std::min<std::uint64_t>(above_zero(parse_count)(text), max_ranks));
}

void read_size_factors(const YAML::Node& node, Parameters& parameters) {
  for_each_setting(node, [&](const std::string& name, const YAML::Node& sizes) {
    std::map<Bytes, double> known;
    for_each_setting(sizes, [&](const std::string& size, const YAML::Node& value) {
      const double factor = known[above_zero(parse_size)(size)] = parse_number(value.Scalar());
      if (!(factor >= 1e-6 && factor <= 1e6)) fail("{} is out of all proportion", excerpt(value.Scalar()));
    });
    (name == "on_node"    ? parameters.on_node_factors
     : name == "off_node" ? parameters.off_node_factors
                          : parameters.function_factors[name]) = SizeFactors(known);
  });
}

std::string size_factor_lines(const Parameters& parameters) {
  std::string lines;
  const auto add = [&](const std::string& name, const SizeFactors& factors) {
    std::vector<std::string> parts;
    for (const auto& [bytes, factor] : factors.known())
      parts.push_back(fmt::format("{}: {:.3g}", bytes, factor));
    if (!parts.empty()) lines += fmt::format("  {}: {{{}}}\n", name, join(parts, ", "));
  };
  add("on_node", parameters.on_node_factors);
  add("off_node", parameters.off_node_factors);
  for (const auto& [name, factors] : parameters.function_factors) add(name, factors);
  return lines.empty()
             ? ""
             : "\n# By bytes: how many times as long a message or a collective takes.\nsize_factors:\n" +
                   lines;
}

/// `value_of` reads a number of the table.
void apply_setting(Parameters& parameters, const std::string& key, const std::string& text,
                   const std::function<double(const ParameterRow&)>& value_of) {
  Library& library = parameters.library;
  if (key == "algorithm") {
    library.algorithm = row_named(algorithm_names, text).value;
  } else if (key == "empty_messages") {
    library.empty_messages = row_named(empty_message_names, text).value;
  } else if (key == "throttle") {
    library.throttle = count_in(text);
  } else if (key == "collectives") {
    library.collectives = row_named(collectives_names, text).value;
  } else if (key == "eager_limit") {
    library.eager.usual = parse_size(text);
  } else if (key == "on_node_eager_limit") {
    library.eager.on_node = parse_size(text);
  } else if (key == "blocking_eager_limit") {
    library.eager.blocking = parse_size(text);
  } else if (key == "measured_nodes") {
    parameters.measured_nodes = std::max<Rank>(2, count_in(text));
  } else {
    const ParameterRow& row = row_named(parameter_table, key);
    const double value = parameters.*row.field = value_of(row);
    if (row.unit == Unit::bytes_per_s ? !(value >= 1 && value <= 1e18) : !(value >= 0 && value <= 1e3))
      fail("{} is out of all proportion", excerpt(text));
  }
}

double quantity_in(const std::string& text, const ParameterRow& row) {
  if (as_number(text).value_or(0) != 0) fail("give its unit, as in {}", row.text(Parameters().*row.field));
  return row.unit == Unit::bytes_per_s ? parse_rate(text)
         : row.unit == Unit::seconds   ? parse_time(text)
                                       : parse_percent(text);
}

Parameters alternative_in(const YAML::Node& node, const Parameters& best) {
  Parameters alternative = best;
  for_each_setting(node, [&](const std::string& key, const YAML::Node& value) {
    apply_setting(alternative, key, value.Scalar(),
                  [&](const ParameterRow& row) { return best.*row.field * parse_number(value.Scalar()); });
  });
  return alternative;
}

ParameterSets platform_in(const YAML::Node& file) {
  ParameterSets platform;
  std::vector<YAML::Node> alternatives;
  std::set<std::string> given;
  for_each_setting(file, [&](const std::string& key, const YAML::Node& value) {
    given.insert(key);
    const std::string& text = value.Scalar();
    if (key == "format_version") {
      if (parse_count(text) > platform_format_version)
        fail("it is newer than this a2av reads; use a newer a2av");
    } else if (key == "error") {
      platform.error = parse_percent(text);
      if (platform.error > 100) fail("{} is out of all proportion", excerpt(text));
    } else if (key == "ranks_per_node") {
      platform.ranks_per_node = count_in(text);
    } else if (key == "size_factors") {
      read_size_factors(value, platform.best);
    } else if (key == "alternatives") {
      if (!value.IsNull() && (!value.IsSequence() || value.size() > max_alternatives))
        fail("it must be a list of up to {}", max_alternatives);
      for (const YAML::Node& each : value) alternatives.push_back(each);
    } else {
      apply_setting(platform.best, key, text,
                    [&](const ParameterRow& row) { return quantity_in(text, row); });
    }
  });
  Library& library = platform.best.library;
  if (!given.contains("empty_messages"))
    library.empty_messages = library_with(library.algorithm).empty_messages;
  if (!given.contains("collectives")) library.collectives = library_with(library.algorithm).collectives;
  for (const YAML::Node& each : alternatives)
    platform.alternatives.push_back(alternative_in(each, platform.best));
  // What was not given is as uncertain as without a file. A file's own sets answer for what a fit can tell.
  const std::vector<Parameters> usual = usual_platform().alternatives;
  const bool has_sets = given.contains("alternatives");
  if (!has_sets) platform.alternatives.resize(usual.size(), platform.best);
  for (std::size_t set = 0; set < std::min(usual.size(), platform.alternatives.size()); ++set) {
    for (const ParameterRow& row : parameter_table) {
      if (!given.contains(std::string(row.name)) && !(has_sets && row.told == Told::by_any))
        platform.alternatives[set].*row.field = usual[set].*row.field;
    }
  }
  return platform;
}

}  // namespace

std::pair<double, double> span_of(const ParameterSets& platform, const ParameterRow& row) {
  std::pair span(platform.best.*row.field, platform.best.*row.field);
  for (const Parameters& each : platform.alternatives)
    span = {std::min(span.first, each.*row.field), std::max(span.second, each.*row.field)};
  return span;
}

std::string_view standing_of(const Calibration& calibration, const ParameterRow& row) {
  if (std::ranges::count(calibration.published, row.name) > 0) return "from published machines";
  return std::ranges::count(calibration.undetermined, row.name) > 0 ? "not pinned down" : "";
}

std::string platform_file_text(const Calibration& calibration) {
  const ParameterSets& platform = calibration.platform;
  std::string text = "# A platform file of a2av, for `a2av simulate --platform`. It was fitted to:\n";
  for (const auto& [name, measured, predicted] : calibration.inputs) {
    text += fmt::format("#   {}: measured {}, predicted {}\n", printable(valid_utf8(name)),
                        format_time(measured), format_time(predicted));
  }
  text += fmt::format(
      "format_version: {}\n\n# {}\n", platform_format_version,
      calibration.mpi.empty() ? "Chosen by fit" : "As in " + printable(valid_utf8(calibration.mpi)));
  for (const auto& [key, value] : library_settings(platform.best.library))
    text += fmt::format("{}: {}\n", key, value);
  text += fmt::format("\nmeasured_nodes: {}\n", platform.best.measured_nodes);
  if (platform.ranks_per_node > 0) text += fmt::format("ranks_per_node: {}\n", platform.ranks_per_node);
  for (const ParameterRow& row : parameter_table) {
    const std::string_view standing = standing_of(calibration, row);
    text +=
        fmt::format("{:<30}# {}{}{}\n", fmt::format("{}: {}", row.name, row.text(platform.best.*row.field)),
                    row.meaning, standing.empty() ? "" : "; ", standing);
  }
  text += size_factor_lines(platform.best);
  text += fmt::format(
      "\n# A prediction's range is what these sets give, widened by the model's error.\n"
      "# They fit about as well. Their times and rates are factors on those above.\nerror: "
      "{}\nalternatives:\n",
      format_percent(platform.error));
  for (const Parameters& alternative : platform.alternatives)
    text += alternative_line(alternative, platform.best);
  return text;
}

ParameterSets parse_platform(std::string_view text, const std::string& name) try {
  if (text.size() > max_platform_bytes) fail("it is too large to be one");
  // YAML takes neither a lone CR for the end of a line, nor a tab before a setting.
  std::string clean;
  for (Lines lines(text); lines.next();) clean += fmt::format("{}\n", lines.line());
  std::ranges::replace(clean, '\t', ' ');
  boost::replace_all(clean, "\u00a0", " ");  // as in figures that are pasted from a data sheet
  const YAML::Node file = only_document(clean);
  if (file.IsNull()) fail("it has no settings");
  ParameterSets platform = platform_in(file);
  platform.name = file_name(name);
  return platform;
} catch (const YAML::Exception& error) {
  fail("cannot load the platform file {}: line {}: {}. A title needs # before it", name, error.mark.line + 1,
       printable(error.msg));
} catch (const Error& error) {
  fail("cannot load the platform file {}: {}", name, error.what());
}

ParameterSets read_platform(const std::string& path) { return parse_platform(read_text(path), path); }

}  // namespace a2av::model
