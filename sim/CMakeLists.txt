add_library(stagesim_library INTERFACE)
add_library(stagesim::stagesim ALIAS stagesim_library)
set_target_properties(stagesim_library PROPERTIES EXPORT_NAME stagesim)

stagesim_add_subdirectories()
