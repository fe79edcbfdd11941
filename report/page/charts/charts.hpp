#pragma once

#include "report/document/figure.hpp"
#include "report/svg/sheet.hpp"

namespace a2av::figures {

/// Adds a chart of the figure's kind, with a mark for each row. It is not for tables and heat maps.
void draw_chart(Sheet& sheet, const report::Figure& figure);
void draw_fabric(Sheet& sheet, const report::Figure& figure);

/// Each name once. Computing, waiting and receiving have the same colours everywhere.
std::vector<Swatch> swatches_of(const std::vector<std::string>& names);

}  // namespace a2av::figures
