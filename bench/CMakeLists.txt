add_executable(gridcade_bench stepping.cc)
target_link_libraries(gridcade_bench PRIVATE gridcade benchmark::benchmark)
set_target_properties(gridcade_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
