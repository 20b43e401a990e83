# `check` builds this as a project of its own. Here it is only held to our compiler warnings.
add_library(consumer OBJECT consumer/record.cpp)
stagesim_configure(consumer)
target_link_libraries(consumer PRIVATE stagesim::stagesim)
