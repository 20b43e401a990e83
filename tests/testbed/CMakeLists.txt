stagesim_python_tests(testbed PYTHONPATH=${PROJECT_SOURCE_DIR}/tools/testbed)
