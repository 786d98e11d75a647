# Finds the games, and turns them into headers and source lists, so that no other file names them.
#
# A game has up to four parts: rules, expert, scene and level. For each game, GRIDCADE_<game>_<part>
# is the path at which that part's file would be. A game from outside the tree keeps them all in one
# folder, which is GRIDCADE_<game>_folder.

set(GRIDCADE_GENERATED ${PROJECT_BINARY_DIR}/generated)

set(GRIDCADE_KNOWN_GAMES ${GRIDCADE_OWN_GAMES})
foreach(game ${GRIDCADE_OWN_GAMES})
  set(GRIDCADE_${game}_rules ${PROJECT_SOURCE_DIR}/envs/${game}/${game}.h)
  set(GRIDCADE_${game}_expert ${PROJECT_SOURCE_DIR}/agents/scripted/experts/${game}.h)
  set(GRIDCADE_${game}_scene ${PROJECT_SOURCE_DIR}/render/scenes/${game}.h)
  set(GRIDCADE_${game}_level ${PROJECT_SOURCE_DIR}/envs/${game}/level.txt)
endforeach()

foreach(folder ${GRIDCADE_EXTRA_GAMES})
  file(REAL_PATH ${folder} folder BASE_DIRECTORY ${CMAKE_SOURCE_DIR} EXPAND_TILDE)
  if(NOT EXISTS ${folder}/game.h)
    message(FATAL_ERROR "GRIDCADE_EXTRA_GAMES names ${folder}, which has no game.h")
  endif()
  file(READ ${folder}/game.h text)
  if(NOT text MATCHES "(^|\n)namespace gridcade::([a-z][a-z0-9_]*)[ \r\n]*{")
    message(FATAL_ERROR "${folder}/game.h must put its Game in `namespace gridcade::NAME {`")
  endif()
  set(game ${CMAKE_MATCH_2})
  if(game IN_LIST GRIDCADE_KNOWN_GAMES)
    message(FATAL_ERROR "${folder} holds a game called ${game}, and there already is one")
  endif()
  list(APPEND GRIDCADE_KNOWN_GAMES ${game})
  set(GRIDCADE_${game}_folder ${folder})
  set(GRIDCADE_${game}_rules ${folder}/game.h)
  set(GRIDCADE_${game}_expert ${folder}/expert.h)
  set(GRIDCADE_${game}_scene ${folder}/scene.h)
  set(GRIDCADE_${game}_level ${folder}/level.txt)
  # So that a part that is added later is noticed.
  file(GLOB unused CONFIGURE_DEPENDS ${folder}/*.h ${folder}/level.txt)
endforeach()

if(NOT GRIDCADE_GAMES)
  set(GRIDCADE_GAMES ${GRIDCADE_KNOWN_GAMES})
endif()
foreach(game ${GRIDCADE_GAMES})
  if(NOT game IN_LIST GRIDCADE_KNOWN_GAMES)
    list(JOIN GRIDCADE_KNOWN_GAMES ", " known)
    message(FATAL_ERROR "GRIDCADE_GAMES names ${game}; the games are: ${known}")
  endif()
endforeach()

# Sets `result` to the files below the current folder that match the patterns, less those of the
# games that are not being built: the folder <game>, <game>.cc and <game>_test.cc.
function(gridcade_sources result)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
  foreach(game ${GRIDCADE_OWN_GAMES})
    if(NOT game IN_LIST GRIDCADE_GAMES)
      list(FILTER files EXCLUDE REGEX "(^|/)${game}(/|(_test)?\\.cc$)")
    endif()
  endforeach()
  set(${result} ${files} PARENT_SCOPE)
endfunction()

# Adds one part of every game to a library: writes `header`, which includes each game's header for
# that part and ends in any further arguments, and compiles the outside games' sources for it.
# Those are expert.cc, scene.cc, and for the rules every other .cc file.
function(gridcade_add_part target part header)
  set(text "#pragma once\n")
  foreach(game ${GRIDCADE_GAMES})
    if(EXISTS ${GRIDCADE_${game}_${part}})
      # The tree's own headers go by their short names, which also hold once they are installed.
      set(path ${GRIDCADE_${game}_${part}})
      if(NOT GRIDCADE_${game}_folder)
        file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${path})
      endif()
      string(APPEND text "#include \"${path}\"\n")
    endif()
    if(GRIDCADE_${game}_folder)
      file(GLOB files CONFIGURE_DEPENDS ${GRIDCADE_${game}_folder}/*.cc)
      if(part STREQUAL rules)
        list(FILTER files EXCLUDE REGEX "/(expert|scene)\\.cc$")
      else()
        list(FILTER files INCLUDE REGEX "/${part}\\.cc$")
      endif()
      target_sources(${target} PRIVATE ${files})
    endif()
  endforeach()
  string(APPEND text "${ARGN}")
  file(CONFIGURE OUTPUT ${GRIDCADE_GENERATED}/${header} CONTENT "@text@" @ONLY)
endfunction()

# Adds a game's entry in the registry to a library. If the header of its rules has a .cc file beside
# it, that is compiled as part of the entry.
function(gridcade_add_entry target game)
  set(rules ${GRIDCADE_${game}_rules})
  string(REGEX REPLACE "h$" "cc" source ${rules})
  if(EXISTS ${source})
    set(rules ${source})
    set_source_files_properties(${source} PROPERTIES HEADER_FILE_ONLY ON)
  endif()
  set(entry ${GRIDCADE_GENERATED}/entries/${game}.cc)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/game_entry.cc.in ${entry} @ONLY)
  target_sources(${target} PRIVATE ${entry})
  # Clang's flatten goes only one level deep. A browser would rather have the smaller code.
  if(CMAKE_CXX_COMPILER_ID MATCHES Clang AND NOT EMSCRIPTEN)
    set_source_files_properties(${entry} PROPERTIES COMPILE_OPTIONS
                                "$<$<CONFIG:Release>:-mllvm;-inline-threshold=3000>")
  endif()
endfunction()

# Writes envs/<game>/built_in_level.h, which holds the text of the game's level.txt.
function(gridcade_embed_level game)
  set(source ${GRIDCADE_${game}_level})
  if(EXISTS ${source})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    file(READ ${source} text)
    configure_file(${PROJECT_SOURCE_DIR}/cmake/built_in_level.h.in
                   ${GRIDCADE_GENERATED}/envs/${game}/built_in_level.h @ONLY)
  endif()
endfunction()
