# Links OBJECT and LIBRARY with nothing else, keeping only what Play reaches. Compilers may call the
# functions named here from any code, and any other that the rules need makes the link fail.
foreach(symbol memcpy memmove memset memcmp bcmp strlen __popcountdi2 __stack_chk_fail)
  list(APPEND provided -Wl,--defsym=${symbol}=Play)
endforeach()
execute_process(
  COMMAND ${COMPILER} -nostdlib -static -Wl,--gc-sections,--entry=Play ${provided}
          ${OBJECT} ${LIBRARY} -o ${OBJECT}.linked
  COMMAND_ERROR_IS_FATAL ANY)
