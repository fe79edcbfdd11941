#pragma once

#include <string>
#include <vector>

#include "report/page/page.hpp"

namespace a2av {

struct FigureFile {
  std::string name;  ///< as the page would save it
  std::string svg;
};

/// Each chart of a page, with its title and notes, for paper.
std::vector<FigureFile> figure_files(const page::Page& page);

}  // namespace a2av
