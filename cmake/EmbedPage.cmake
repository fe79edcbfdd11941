# cmake -DFOLDER=report/page/viewer -DMODULES=a,b,... -DOUTPUT=page_sources.cpp -P EmbedPage.cmake
#
# The modules become one, in the order given, by dropping their imports. So their top-level names must differ.

string(REPLACE "," ";" MODULES "${MODULES}")
foreach(module ${MODULES})
  file(READ "${FOLDER}/${module}.js" text)
  string(REGEX REPLACE "(^|\n)import [^;]*;" "" text "\n${text}")
  string(APPEND script "${text}")
endforeach()
file(READ "${FOLDER}/style.css" style)
file(READ "${FOLDER}/index.html" page)
string(REPLACE "@STYLE@" "${style}" page "${page}")
string(REPLACE "@SCRIPT@" "${script}" page "${page}")
file(WRITE "${OUTPUT}" "#include \"report/page/page_sources.hpp\"
std::string_view a2av::report::page_shell() { return R\"a2av_page(${page})a2av_page\"; }
")
