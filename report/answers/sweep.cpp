#include "report/answers/sweep.hpp"

#include "core/base/text.hpp"
#include "core/base/units.hpp"

namespace a2av::report {
namespace {

std::string imbalance_conclusion(const Sweep& sweep, const Slowdowns& slowdowns, Bounds bounds) {
  const std::string subject =
      fmt::format("{}mbalance {:g}", bounds.predicted ? "In the model, i" : "I", slowdowns.most());
  const std::string as_long =
      "times as long" + (slowdowns.least() == 1 ? "" : fmt::format(" as imbalance {:g}", slowdowns.least()));
  const auto size_at = [&](const char* word, Id point) {
    return slowdowns.size_parameter
               ? fmt::format(" {} {}", word, parameter_words(sweep, point, *slowdowns.size_parameter))
               : "";
  };
  const std::string free =
      slowdowns.free_up_to ? "costs next to nothing" + size_at("up to", *slowdowns.free_up_to) : "";
  const Estimate& worst = slowdowns.worst.ratio;
  if (const auto& costly = slowdowns.costly) {
    const std::string least = fmt::format("{:.1f}", costly->least);
    const std::string most = fmt::format("{:.1f}", costly->most);
    return fmt::format("{} takes {} {}{}{}.", subject, least == most ? most : least + " to " + most, as_long,
                       size_at("from", costly->from), free.empty() ? "" : ", and " + free);
  }
  if (slowdowns.worst_is_clear)
    return fmt::format("{} takes up to {:.1f} {},{}{}.", subject, worst.value, as_long,
                       size_at("at", slowdowns.worst.point), free.empty() ? "" : ", and " + free);
  return fmt::format("{} {}.", subject, free.empty() ? "has no clear cost" : free);
}

}  // namespace

std::string parameter_words(const Sweep& sweep, Id point, std::size_t parameter) {
  const double value = sweep.points[point][parameter];
  return sweep.names[parameter] == "bytes" ? format_bytes(value)
                                           : fmt::format("{} {:g}", sweep.names[parameter], value);
}

std::vector<std::string> other_parameters(const Sweep& sweep, Id point, std::size_t parameter) {
  std::vector<std::string> parts;
  for (std::size_t other = 0; other < sweep.names.size(); ++other) {
    if (other != parameter) parts.push_back(parameter_words(sweep, point, other));
  }
  return parts;
}

void add_sweep_conclusion(Document& document, const Platform& platform) {
  const Sweep& sweep = platform.first().sweep;
  const Bounds bounds{platform.first().model() != nullptr};
  for (const auto& [parameter, from, to, ratio] : platform.effects) {
    const std::vector<std::string> others = other_parameters(sweep, to, parameter);
    document.add(
        platform.slowdowns ? Sentence::Role::detail : Sentence::Role::lead,
        fmt::format("With {} it takes {} times as long as with {}{}{}.",
                    parameter_words(sweep, to, parameter), format_ratio(ratio.value),
                    parameter_words(sweep, from, parameter),
                    others.empty() ? "" : ", both at " + join(others, " and "), bracketed(ratio, bounds)));
  }
  if (platform.slowdowns) document.lead("{}", imbalance_conclusion(sweep, *platform.slowdowns, bounds));
}

std::string sufferer_text(const Platform& baseline, const Platform& other, const Ratio& slowdowns) {
  const bool other_first = slowdowns.verdict != Verdict::faster;
  const std::string& first = other_first ? other.name : baseline.name;
  return fmt::format(
      "{} from imbalance {:g}: on average over the sizes, it takes {} times as long on {}, and {} on {}.",
      slowdowns.stands_out()               ? first + " suffers more"
      : slowdowns.verdict == Verdict::same ? "Both suffer alike"
                                           : "It is not clear which suffers more",
      baseline.slowdowns->most(), format_ratio(other_first ? slowdowns.other : slowdowns.baseline), first,
      format_ratio(other_first ? slowdowns.baseline : slowdowns.other),
      other_first ? baseline.name : other.name);
}

}  // namespace a2av::report
