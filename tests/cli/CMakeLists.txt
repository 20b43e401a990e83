stagesim_python_tests(cli STAGESIM_SANITIZE=${STAGESIM_SANITIZE})
