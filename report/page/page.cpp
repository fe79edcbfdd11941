#include "report/page/page.hpp"

#include <ctime>
#include <map>

#include "core/base/units.hpp"

namespace a2av::report {
namespace {

constexpr std::size_t max_answers = 4;
/// An interval that reaches past this many times the largest value would squeeze the values to nothing.
constexpr double widest_interval = 4;

std::vector<double> ends_of(const std::vector<double>& values) {
  std::vector<double> ends{unknown, unknown};
  for (const double value : values) {
    if (std::isfinite(value)) ends = {std::fmin(ends[0], value), std::fmax(ends[1], value)};
  }
  return std::isnan(ends[0]) ? std::vector<double>() : ends;
}

std::vector<double> reach_of(const Figure& figure) {
  std::vector<double> values = figure.lengths();
  const std::vector<double> ends = ends_of(values);
  if (ends.empty()) return {};
  if (figure.kind == "timeline") {
    // A few long calls would flatten all the others.
    std::erase_if(values, [](double each) { return std::isnan(each); });
    std::ranges::sort(values);
    const double usual = values[values.size() * 19 / 20];
    return {ends[0], usual > 0 && ends[1] > 4 * usual ? 2 * usual : ends[1]};
  }
  const Series* value = figure.column("value");
  const bool shares = value != nullptr && value->unit == "share";
  const double most = shares ? std::max(1.0, widest_interval * ends[1]) : widest_interval * ends[1];
  for (const double end : figure.numbers("low"))
    values.push_back(figure.kind == "dots" ? std::max(end, ends[0] / widest_interval) : end);
  for (const double end : figure.numbers("high")) values.push_back(std::min(end, most));
  for (const char* role : {"least", "most"})
    std::ranges::copy(figure.numbers(role), std::back_inserter(values));
  values.insert(values.end(), {1 / (1 + 2 * figure.threshold), 1 + 2 * figure.threshold});
  // So would a change that costs many times the total.
  for (double& each : values) each = shares ? std::max(each, -1.0) : each;
  return ends_of(values);
}

void finish_figures(std::vector<Document>& documents) {
  std::map<std::string, std::vector<Figure*>> sharing;
  for (Document& document : documents) {
    for (Figure* figure : document.figures()) {
      std::erase_if(figure->columns, [&](const Series& column) {
        return column.is_blank() && (figure->kind == "table" || column.role.empty() ||
                                     column.role == "stack" || column.role.starts_with("other"));
      });
      figure->reach = reach_of(*figure);
      if (!figure->shares_axis.empty()) sharing[figure->shares_axis].push_back(figure);
    }
  }
  for (const auto& [key, figures] : sharing) {
    std::vector<double> ends;
    for (const Figure* figure : figures) ends.insert(ends.end(), figure->reach.begin(), figure->reach.end());
    for (Figure* figure : figures) figure->reach = ends_of(ends);
  }
}

/// In the order in which a reader wants them. A trace only suggests what an explanation has measured, and
/// that in turn what tuning has found.
constexpr std::array answering_topics{Topic::whole_job,   Topic::platforms, Topic::trend, Topic::tuning,
                                      Topic::explanation, Topic::variants,  Topic::trace, Topic::agreement,
                                      Topic::result,      Topic::mismatch};

Answer answer_of(const Document& document) {
  Answer answer{document.title, {}, {}, document.advice};
  if (!document.opening.empty()) answer.sentences.push_back(document.opening);
  for (const Sentence::Role role : {Sentence::Role::lead, Sentence::Role::gist}) {
    for (const Sentence* sentence : document.sentences()) {
      if (sentence->role == role && sentence->text != document.opening)
        answer.sentences.push_back(sentence->text);
    }
  }
  for (const Sentence* sentence : document.sentences()) {
    if (sentence->role == Sentence::Role::caveat) answer.caveats.push_back(sentence->text);
  }
  return answer;
}

Figure* opening_figure(Document& document) {
  std::vector<Figure*> figures = document.figures();
  std::erase_if(figures, [](const Figure* figure) { return !figure->is_drawn() || figure->timeline; });
  const auto chosen = std::ranges::find_if(figures, &Figure::opens);
  return chosen != figures.end() ? *chosen : figures.empty() ? nullptr : figures[0];
}

std::vector<Answer> choose_answers(std::vector<Document>& documents) {
  std::vector<Document*> offered;
  for (const Topic topic : answering_topics) {
    for (Document& each : documents) {
      if (each.opens_page && each.topic == topic) offered.push_back(&each);
    }
  }
  std::vector<Answer> answers;
  Figure* picture = nullptr;
  for (Document* own : offered) {
    const auto has = [&](std::initializer_list<Topic> topics) {
      return std::ranges::any_of(offered, [&](const Document* other) {
        return other != own && other->trace == own->trace && std::ranges::count(topics, other->topic) > 0;
      });
    };
    if (answers.size() == max_answers ||
        (own->topic == Topic::result &&
         has({Topic::whole_job, Topic::platforms, Topic::trend, Topic::variants, Topic::explanation})))
      continue;
    // Its advice would be to do what is on this page.
    if ((own->topic == Topic::trace && has({Topic::explanation, Topic::variants, Topic::tuning})) ||
        (own->topic == Topic::explanation && has({Topic::tuning})) ||
        (own->topic == Topic::variants && has({Topic::platforms})))
      own->advice.clear();
    answers.push_back(answer_of(*own));
    if (answers.size() == 1) picture = opening_figure(*own);
  }
  for (Document& document : documents) {
    for (Figure* figure : document.figures()) figure->opens = figure == picture;
  }
  return answers;
}

}  // namespace

Page page_of(std::string title, std::vector<Document> documents) {
  std::ranges::stable_sort(documents, {}, &Document::topic);
  std::vector<Answer> answers = choose_answers(documents);
  finish_figures(documents);
  return {std::move(title), fmt::format("a2av {} · {}", A2AV_VERSION, utc_date(std::time(nullptr))),
          std::move(documents), std::move(answers)};
}

}  // namespace a2av::report
