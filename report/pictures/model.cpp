#include "analysis/compare/comparison.hpp"
#include "core/base/error.hpp"
#include "core/base/units.hpp"
#include "report/pictures/pictures.hpp"

namespace a2av::report {
namespace {

constexpr std::size_t max_modelled_patterns = 8;

Figure fit_figure(const Profile& profile, const model::FittedView& view) {
  Figure figure{
      "dots",
      "The model beside the measured times",
      "The model's time ÷ the measured one, with ranges. The model was fitted to these times, so a miss "
      "here weakens its predictions, and a match does not prove them.",
      {{"pattern", "text", "label"},
       {"ratio", "ratio", "estimate"},
       {"measured", "seconds"},
       {"modelled", "seconds"}},
      {true}};
  figure.threshold = agreement_threshold;
  const auto add = [&](const std::string& name, const model::FittedView::Times& times) {
    const auto& [measured, modelled] = times;
    if (measured > 0)
      figure.add({name,
                  Estimate{modelled.value / measured, modelled.low / measured, modelled.high / measured},
                  measured, modelled.value});
  };
  if (!profile.varied) {
    const auto patterns = sorted_by(profile.patterns, SortBy::time);
    figure.keep("The costliest", max_modelled_patterns, patterns.size(), "pattern");
    for (const PatternProfile* pattern :
         std::span(patterns).first(std::min(patterns.size(), max_modelled_patterns)))
      add(fmt::format("pattern {}", pattern->id), view.patterns[pattern->id]);
  }
  add("total", view.total);
  return figure;
}

Figure picture_figure(const model::CallPicture& picture, const std::string& title, const std::string& note) {
  Figure figure{"lanes",
                title,
                fmt::format("Predicted for a call of pattern {}, {}", picture.pattern, note),
                {{"rank", "id", "label"},
                 {"is", "text", "group"},
                 {"time since the first rank came", "seconds", "low"},
                 {"to", "seconds", "value"}}};
  figure.legend = {"in the call", "moving bytes"};
  if (picture.every > 1) figure.omitted = fmt::format("It shows one rank in {}.", picture.every);
  for (const auto& [rank, in_call, moving] : picture.lanes) {
    figure.add({rank, figure.legend[0], in_call.from, in_call.to});
    for (const auto& [from, to] : moving) figure.add({rank, figure.legend[1], from, to});
  }
  return figure;
}

}  // namespace

void draw_model(Document& document, const TraceInput& input, const model::FittedView& view) {
  const PredictedSavings& savings = *input.findings.savings;
  document.show(Section::time, fit_figure(input.profile, view));
  std::vector pictures{picture_figure(
      view.as_it_is, "One call in the model",
      fmt::format("under the library's algorithm: {}. A staircase means that the ranks take turns.",
                  savings.algorithm))};
  if (savings.all_at_once.low > least_saving)
    pictures.push_back(picture_figure(view.all_at_once, "The same call, many at once",
                                      "if only the messages that have bytes are sent, up to 32 at once."));
  for (Figure& picture : pictures) {
    picture.shares_axis = "calls in the model of " + input.name;
    document.show(Section::time, std::move(picture));
  }
}

}  // namespace a2av::report
