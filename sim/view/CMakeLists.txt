stagesim_component(view USES kernel io events scenario summary simulation
  LINKS Boost::headers nlohmann_json::nlohmann_json)

file(GLOB page_sources CONFIGURE_DEPENDS page/*)
foreach(page IN ITEMS report sweep)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${page}_page.cpp)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DPAGE=${page} -DOUTPUT=${output}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/page/embed.cmake
    DEPENDS ${page_sources} VERBATIM)
  target_sources(stagesim_view PRIVATE ${output})
endforeach()
