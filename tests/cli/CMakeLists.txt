file(GLOB modules CONFIGURE_DEPENDS test_*.py)
foreach(module IN LISTS modules)
  get_filename_component(name ${module} NAME_WE)
  string(REPLACE test_ cli_ test ${name})
  add_test(NAME ${test} COMMAND Python3::Interpreter -B -m unittest ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${test} PROPERTIES
    ENVIRONMENT "STAGESIM=$<TARGET_FILE:stagesim>;STAGESIM_SANITIZE=${STAGESIM_SANITIZE}")
endforeach()
