# cmake -DPAGE=report -DOUTPUT=report_page.cpp -P embed.cmake
#
# Joins PAGE.html, its style sheets and its script's modules into one page, as a C++ string. The
# modules end up in one scope, so their top-level names must differ.
cmake_minimum_required(VERSION 3.22)

# Appends a module to `script`, after those it imports.
function(append_module name)
  if(name IN_LIST appended)
    return()
  endif()
  list(APPEND appended ${name})
  file(READ ${CMAKE_CURRENT_LIST_DIR}/${name} source)
  string(REGEX MATCHALL "} from \"\\./[a-z-]+\\.js" imports "${source}")
  foreach(import IN LISTS imports)
    get_filename_component(imported "${import}" NAME)
    append_module(${imported})
  endforeach()
  string(REGEX REPLACE "import {[^}]*} from \"[^\"]*\";\n" "" source "${source}")
  string(REGEX REPLACE "(^|\n)export " "\\1" source "${source}")
  set(script "${script}${source}\n" PARENT_SCOPE)
  set(appended ${appended} PARENT_SCOPE)
endfunction()

file(READ ${CMAKE_CURRENT_LIST_DIR}/${PAGE}.html page)

foreach(sheet IN ITEMS theme.css ${PAGE}.css)
  file(READ ${CMAKE_CURRENT_LIST_DIR}/${sheet} style)
  string(REPLACE "<link rel=\"stylesheet\" href=\"${sheet}\" />" "<style>\n${style}</style>"
    page "${page}")
endforeach()

append_module(${PAGE}.js)
string(REPLACE " src=\"${PAGE}.js\">" ">\n${script}" page "${page}")

file(WRITE ${OUTPUT} "#include \"view/report/page.hpp\"

const std::string_view stagesim::view::${PAGE}_page = R\"page(${page})page\";
")
