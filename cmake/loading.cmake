# What gridcade.load_game needs of the extension. A game's library is compiled with the headers that
# are installed beside the extension, and calls the core and the renderer that are inside it.
if(WIN32)
  return()
endif()

set(layers envs)
if(TARGET gridcade_render)
  list(APPEND layers render)
endif()
foreach(layer ${layers})
  set_target_properties(gridcade_${layer} PROPERTIES
                        CXX_VISIBILITY_PRESET default VISIBILITY_INLINES_HIDDEN ON)
  target_compile_options(gridcade_${layer} PRIVATE
                         $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>)
  # Also the parts that no built-in game calls.
  target_sources(_native PRIVATE $<TARGET_OBJECTS:gridcade_${layer}>)
endforeach()
# By this name a game's library finds the extension that is running, wherever that is installed.
target_link_options(_native PRIVATE
  "$<$<PLATFORM_ID:Linux>:LINKER:-soname,gridcade_native.so,-Bsymbolic-functions>")

# No game needs batch.h, which includes Eigen, or platform_bytes.h, which needs a kernel's flags.
foreach(folder ${layers} agents/scripted)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/${folder}/ DESTINATION gridcade/include/${folder}
          COMPONENT python EXCLUDE_FROM_ALL FILES_MATCHING PATTERN *.h
          REGEX "/(batch|platform_bytes)\\.h$" EXCLUDE)
endforeach()
