#pragma once

#include <string>

#include "report/page/page.hpp"

namespace a2av::page {

/// The page with its style, its script and its data, as one file.
std::string page_html(const Page& page);

}  // namespace a2av::page
