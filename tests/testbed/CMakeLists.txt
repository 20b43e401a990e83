file(GLOB modules CONFIGURE_DEPENDS test_*.py)
foreach(module IN LISTS modules)
  get_filename_component(name ${module} NAME_WE)
  string(REPLACE test_ testbed_ test ${name})
  add_test(NAME ${test} COMMAND Python3::Interpreter -B -m unittest ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${test} PROPERTIES ENVIRONMENT
    "STAGESIM=$<TARGET_FILE:stagesim>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tools/testbed")
endforeach()
