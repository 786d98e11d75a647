# Fails if the object file OBJECT, which is compiled for one instruction set, has code that other
# files could come to share: a function without VARIANT in its name, or one that runs at start-up.
execute_process(COMMAND ${NM} --defined-only ${OBJECT} OUTPUT_VARIABLE symbols
                COMMAND_ERROR_IS_FATAL ANY)
if(NOT symbols MATCHES "k${VARIANT}(Kernels|Expand)")
  message(FATAL_ERROR "${OBJECT} doesn't have the kernels")
endif()
string(REGEX MATCHALL " [TW] [^\n]+|_GLOBAL__sub_I[^\n]+" shared "${symbols}")
# Clang's handler only calls std::terminate.
list(FILTER shared EXCLUDE REGEX "${VARIANT}|__clang_call_terminate")
if(shared)
  message(FATAL_ERROR "${OBJECT} shares code: ${shared}")
endif()
