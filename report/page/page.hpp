#pragma once

#include "report/document/document.hpp"

namespace a2av::report {

/// What a page says before its sections.
struct Answer {
  std::string about;
  std::vector<std::string> sentences{};  ///< all but the first are folded away
  std::vector<std::string> caveats{};
  std::string advice{};
};

struct Page {
  std::string title;
  std::string origin;
  std::vector<Document>
      documents;                  ///< by topic. The one figure that still `opens` goes with the first answer.
  std::vector<Answer> answers{};  ///< all but the first are folded away
};

/// Chooses the answers that it opens with, drops the columns without values, and gives each figure its
/// `reach`.
Page page_of(std::string title, std::vector<Document> documents);

/// The page with its style, its script and its data, as one file.
std::string page_html(const Page& page);

}  // namespace a2av::report
