# Each commands/NAME.c defines NAME_command; main.c reads their list from a generated header.
file(GLOB commands CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/commands commands/*.c)
list(TRANSFORM commands REPLACE "(.*)\\.c" "X(\\1)")
list(JOIN commands " " commands)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/command_list.h CONTENT "#define COMMANDS(X) ${commands}\n")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(rankscope ${sources})
target_link_libraries(rankscope report)
install(TARGETS rankscope RUNTIME DESTINATION bin)
