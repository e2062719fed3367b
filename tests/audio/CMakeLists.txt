add_doctest(audio UNOPTIMISED SOURCES engines_test.cpp faults_test.cpp frameworks_test.cpp)

if(CONSTSHAPE_FULL_TESTS)
  add_doctest(audio_lengths UNOPTIMISED LABELS portable SOURCES lengths_test.cpp)
endif()
