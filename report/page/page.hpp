#pragma once

#include "report/document/document.hpp"

namespace a2av::report {

struct Page {
  std::string title;
  std::string origin;
  std::vector<Document> documents;  ///< by topic. Those that it opens with still have `opens_page`.
};

/// Chooses the answers that it opens with, drops the columns without values, and gives each figure its
/// `reach`.
Page page_of(std::string title, std::vector<Document> documents);

/// The page with its style, its script and its data, as one file.
std::string page_html(const Page& page);

}  // namespace a2av::report
