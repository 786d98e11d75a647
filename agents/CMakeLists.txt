gridcade_sources(sources *.cc)
add_library(gridcade_agents STATIC ${sources})
gridcade_add_part(gridcade_agents expert agents/each_expert.h)
target_link_libraries(gridcade_agents PUBLIC gridcade_envs
                      PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
