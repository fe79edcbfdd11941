#pragma once

#include <string_view>

namespace a2av::report {

/// report/page/index.html with the style and the modules in it. cmake/EmbedPage.cmake writes the definition.
std::string_view page_shell();

}  // namespace a2av::report
