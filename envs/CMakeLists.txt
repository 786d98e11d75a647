list(TRANSFORM GRIDCADE_GAMES APPEND "::Game" OUTPUT_VARIABLE types)
list(JOIN types ", " types)
gridcade_include_each_game(envs/each_game.h "envs/<game>/<game>.h"
                           "#define GRIDCADE_GAME_TYPES ${types}\n")
foreach(game ${GRIDCADE_GAMES})
  gridcade_embed_level(${game})
endforeach()

gridcade_sources(sources *.cc)
add_library(gridcade_envs STATIC ${sources})
target_include_directories(gridcade_envs PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR};${GRIDCADE_GENERATED}>")
target_include_directories(gridcade_envs SYSTEM PRIVATE ${GRIDCADE_UTF8_HEADERS})
target_compile_features(gridcade_envs PUBLIC cxx_std_20)
target_link_libraries(gridcade_envs PUBLIC Threads::Threads Eigen3::Eigen)
