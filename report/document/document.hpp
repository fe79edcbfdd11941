#pragma once

#include <fmt/core.h>

#include "report/document/figure.hpp"

namespace a2av::report {

struct Sentence {
  enum class Role {
    lead,    ///< it is part of the answer. A page opens with the first.
    gist,    ///< only on a page: it sums up what the terminal has in a table or a warning
    caveat,  ///< likewise, and the answer is not to be read without it
    detail,
  };

  std::string text;
  Role role = Role::detail;
  std::optional<std::string> next{};  ///< it is one of a list, each with its command, if it has one
};

/// A tile of the page.
struct Headline {
  std::string label;
  std::string value;
  std::string detail{};
};

/// In the order of a page's sections.
enum class Topic {
  whole_job,
  platforms,
  trend,
  trace,
  explanation,
  tuning,
  agreement,
  variants,
  result,
  mismatch
};

/// All that is said of one trace, platform, comparison, series or job, for the terminal and the page alike.
struct Document {
  Topic topic = Topic::result;
  std::string title{};
  std::string subtitle{};  ///< the terminal has a heading only with this
  std::string trace{};     ///< the name of the one that it concerns, if any
  std::vector<std::variant<Sentence, Figure>> parts{};
  std::vector<Headline> headlines{};
  std::string advice{};  ///< what a reader of the page should do next. It may end in a command.
  std::vector<std::string> warnings{};
  bool opens_page = true;  ///< unless another's answer takes its place
  std::string opening{};   ///< the sentence that it then opens with, if that is not its first lead

  void add(Sentence::Role role, std::string text) {
    if (!text.empty()) parts.emplace_back(Sentence{std::move(text), role});
  }
  template <class... Args>
  void lead(fmt::format_string<Args...> format, Args&&... args) {
    add(Sentence::Role::lead, fmt::format(format, std::forward<Args>(args)...));
  }
  template <class... Args>
  void gist(fmt::format_string<Args...> format, Args&&... args) {
    add(Sentence::Role::gist, fmt::format(format, std::forward<Args>(args)...));
  }
  template <class... Args>
  void say(fmt::format_string<Args...> format, Args&&... args) {
    add(Sentence::Role::detail, fmt::format(format, std::forward<Args>(args)...));
  }
  /// One without rows is left out.
  void show(Section section, Figure figure) {
    figure.section = section;
    if (figure.rows() + figure.maps.size() > 0) parts.emplace_back(std::move(figure));
  }

  [[nodiscard]] std::vector<Figure*> figures() { return all<Figure>(*this); }
  [[nodiscard]] std::vector<const Figure*> figures() const { return all<const Figure>(*this); }
  [[nodiscard]] std::vector<const Sentence*> sentences() const { return all<const Sentence>(*this); }

 private:
  template <class Part, class Self>
  static std::vector<Part*> all(Self& document) {
    std::vector<Part*> those;
    for (auto& part : document.parts) {
      if (Part* found = std::get_if<std::remove_const_t<Part>>(&part)) those.push_back(found);
    }
    return those;
  }
};

std::string terminal_text(const Document& document);
/// With an empty line between two.
std::string terminal_text(std::span<const Document> documents);

}  // namespace a2av::report
