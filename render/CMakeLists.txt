gridcade_include_each_game(render/each_scene.h "render/scenes/<game>.h")

gridcade_sources(sources *.cc)
add_library(gridcade_render STATIC ${sources})
target_include_directories(gridcade_render SYSTEM PRIVATE ${GRIDCADE_UTF8_HEADERS})
target_link_libraries(gridcade_render PUBLIC gridcade_envs)
