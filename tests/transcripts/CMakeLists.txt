add_test(NAME transcripts COMMAND stagesim-conform ${CMAKE_CURRENT_SOURCE_DIR})
