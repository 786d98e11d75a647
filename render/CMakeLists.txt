gridcade_include_each_game(render/each_scene.h "render/scenes/<game>.h")

gridcade_sources(sources *.cc)
add_library(gridcade_render STATIC ${sources})
target_link_libraries(gridcade_render PUBLIC gridcade_envs)
