add_tool_test(loops test_loops.py Quick)
if(CONSTSHAPE_FULL_TESTS)
  add_tool_test(loops_program test_loops.py Program)
endif()
