#pragma once

#include "report/page/page.hpp"
#include "report/svg/sheet.hpp"

// The page's kinds of chart, as report/page/browser draws them on a light desktop.

namespace a2av::figures {

/// Bars, dots or boxes, in a named row each.
void draw_rows(Sheet& sheet, const page::Figure& figure);
void draw_bars(Sheet& sheet, const page::Figure& figure);
void draw_curves(Sheet& sheet, const page::Figure& figure);
void draw_fabric(Sheet& sheet, const page::Figure& figure);

}  // namespace a2av::figures
