#pragma once

#include <string>
#include <vector>

#include "report/page/page.hpp"

namespace a2av {

/// Every figure has it in its first line.
inline constexpr std::string_view figure_mark =
    R"(font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#)";

struct FigureFile {
  std::string name;  ///< as the page would save it
  std::string svg;
};

/// Each chart of a page, with its title and notes, for paper.
std::vector<FigureFile> figure_files(const report::Page& page);

}  // namespace a2av
