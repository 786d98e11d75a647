gridcade_include_each_game(agents/each_expert.h "agents/scripted/experts/<game>.h")

gridcade_sources(sources *.cc)
add_library(gridcade_agents STATIC ${sources})
target_link_libraries(gridcade_agents PUBLIC gridcade_envs
                      PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
