if(TARGET stagesim_conform)
  stagesim_tests(conform stagesim_conform)
endif()
