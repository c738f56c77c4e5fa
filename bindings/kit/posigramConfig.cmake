# The kit's CMake package. It gives posigram::posigram, with the archive that cores.txt has for the
# project's flags, or the one that POSIGRAM_TARGET names.
if(TARGET posigram::posigram)
  return()
endif()

function(posigram_choose_target kit)
  get_directory_property(options COMPILE_OPTIONS)
  string(REPLACE ";" " " flags " ${CMAKE_C_FLAGS} ${CMAKE_CXX_FLAGS} ${options}")
  file(STRINGS "${kit}/cores.txt" rows REGEX "^[a-z]")
  foreach(row IN LISTS rows)
    string(REGEX MATCH "^[^ ]+" target "${row}")
    string(REGEX MATCHALL " -m[^ ]+" needed "${row}")
    foreach(flag IN LISTS needed)
      if(NOT flags MATCHES "${flag}")
        set(target "")
      endif()
    endforeach()
    if(target)
      set(POSIGRAM_TARGET ${target} PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

get_filename_component(posigram_kit "${CMAKE_CURRENT_LIST_DIR}/.." ABSOLUTE)
if(NOT POSIGRAM_TARGET)
  posigram_choose_target("${posigram_kit}")
endif()
if(NOT EXISTS "${posigram_kit}/lib/${POSIGRAM_TARGET}/libposigram.a")
  set(posigram_FOUND FALSE)
  set(posigram_NOT_FOUND_MESSAGE "The kit has no archive for this core. Give the flags of a row of \
${posigram_kit}/cores.txt before find_package, or set POSIGRAM_TARGET to a folder in its lib/.")
  return()
endif()

add_library(posigram::posigram STATIC IMPORTED GLOBAL)
set_target_properties(posigram::posigram PROPERTIES
  IMPORTED_LOCATION "${posigram_kit}/lib/${POSIGRAM_TARGET}/libposigram.a"
  INTERFACE_INCLUDE_DIRECTORIES "${posigram_kit}/include"
  INTERFACE_LINK_OPTIONS LINKER:--gc-sections)
