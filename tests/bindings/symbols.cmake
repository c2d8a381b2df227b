# Compares the names in LIBRARY that start with PATTERN with those in LIST. A name that disappears
# breaks programs that are already linked, and a new one is a promise to keep it.
cmake_minimum_required(VERSION 3.22)

if(LIBRARY MATCHES "\\.so")
  set(dynamic --dynamic)
endif()
execute_process(COMMAND ${NM} ${dynamic} --extern-only --defined-only ${LIBRARY}
                OUTPUT_VARIABLE table COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " T _?${PATTERN}[A-Za-z0-9_]*" exported "${table}")
list(TRANSFORM exported REPLACE "^ T _?" "")
file(STRINGS ${LIST} promised REGEX "^${PATTERN}")

foreach(name IN LISTS promised)
  if(NOT name IN_LIST exported)
    message(SEND_ERROR "${LIBRARY} no longer exports ${name}")
  endif()
endforeach()
foreach(name IN LISTS exported)
  if(NOT name IN_LIST promised)
    message(SEND_ERROR "${name} is exported; if it is meant to be kept for good, add it to ${LIST}")
  endif()
endforeach()
