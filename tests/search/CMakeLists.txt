add_executable(stagesim-search search.cpp)
stagesim_configure(stagesim-search)
target_link_libraries(stagesim-search PRIVATE stagesim::stagesim random_scenario)
add_test(NAME search COMMAND stagesim-search 1 40)
