# tools/fuzz builds and runs these, which needs Clang. Other builds only declare them, so that
# clang-tidy knows how to compile them.
add_library(fuzzing STATIC fuzzing.cc policy_sketch.cc)
target_link_libraries(fuzzing PUBLIC gridcade_agents gridcade_render nlohmann_json::nlohmann_json z)
target_compile_definitions(fuzzing PRIVATE GRIDCADE_DOCS="${PROJECT_SOURCE_DIR}/docs")

add_executable(fuzz_seeds seeds.cc)
target_link_libraries(fuzz_seeds PRIVATE fuzzing)

foreach(reader level policy replay snapshot)
  add_executable(fuzz_${reader} ${reader}.cc)
  target_link_libraries(fuzz_${reader} PRIVATE fuzzing)
  target_link_options(fuzz_${reader} PRIVATE -fsanitize=fuzzer)
endforeach()
