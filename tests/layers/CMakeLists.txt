add_test(NAME layers COMMAND Python3::Interpreter -B -m unittest test_layers
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
