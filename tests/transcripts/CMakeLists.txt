if(TARGET stagesim-conform)
  add_test(NAME transcripts COMMAND stagesim-conform ${CMAKE_CURRENT_SOURCE_DIR})
endif()

# The transcript reader belongs to a tool, so the library alone does not give its fuzzer one.
if(TARGET fuzz_transcript)
  target_link_libraries(fuzz_transcript PRIVATE stagesim_conform)
endif()
