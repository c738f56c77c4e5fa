# Posigram for C and C++. docs/c.md shows its use. Cargo does the building.
cmake_minimum_required(VERSION 3.20)

file(STRINGS Cargo.toml version REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(posigram VERSION ${version} LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(POSIGRAM_RUST_TARGET "" CACHE STRING "Rust's name for the target; empty for this computer")
if(CMAKE_CROSSCOMPILING AND NOT POSIGRAM_RUST_TARGET)
  message(FATAL_ERROR "To cross-compile, set POSIGRAM_RUST_TARGET, as in thumbv6m-none-eabi")
endif()
find_program(POSIGRAM_CARGO cargo HINTS $ENV{HOME}/.cargo/bin REQUIRED NO_CMAKE_FIND_ROOT_PATH)

# A target with an operating system gets a shared library too.
set(static_file ${CMAKE_STATIC_LIBRARY_PREFIX}posigram${CMAKE_STATIC_LIBRARY_SUFFIX})
if(UNIX)
  set(profile hosted)
  set(crate_types staticlib,cdylib)
  set(shared_file libposigram${CMAKE_SHARED_LIBRARY_SUFFIX})
  set(system_libraries pthread ${CMAKE_DL_LIBS} m)
else()
  set(profile embedded)
  set(crate_types staticlib)
  set(shared_file)
  set(system_libraries)
endif()

# Cargo is always told the target. Its settings, such as CARGO_BUILD_TARGET, could else choose
# another, and move the libraries.
set(rust_target ${POSIGRAM_RUST_TARGET})
if(NOT rust_target)
  execute_process(COMMAND ${POSIGRAM_CARGO} -vV WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    OUTPUT_VARIABLE about_cargo COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "host: ([^\r\n]+)" _ "${about_cargo}")
  set(rust_target ${CMAKE_MATCH_1})
endif()

set(built ${PROJECT_BINARY_DIR}/cargo/${rust_target}/${profile})
set(posigram_libraries ${PROJECT_BINARY_DIR}/lib)
set(posigram_headers ${PROJECT_SOURCE_DIR}/include)
set(libraries ${static_file} ${shared_file})
list(TRANSFORM libraries PREPEND ${posigram_libraries}/)
list(TRANSFORM libraries REPLACE ".*/" "${built}/" OUTPUT_VARIABLE raw_libraries)

# Cargo's static library exports names of the C library, which seal.cmake hides in an ELF file.
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" OR rust_target MATCHES "-none")
  set(seal COMMAND ${CMAKE_COMMAND} -DRAW=${built}/${static_file}
    -DSEALED=${posigram_libraries}/${static_file} -DRUST_TARGET=${rust_target} -DLD=${CMAKE_LINKER}
    -DOBJCOPY=${CMAKE_OBJCOPY} -DAR=${CMAKE_AR} -P ${PROJECT_SOURCE_DIR}/bindings/cmake/seal.cmake)
endif()
file(MAKE_DIRECTORY ${posigram_libraries})

# Only Cargo knows what is up to date, so it always runs.
add_custom_target(posigram_rustc
  COMMAND ${POSIGRAM_CARGO} rustc --locked --package posigram-c --crate-type ${crate_types}
    --profile ${profile} --target ${rust_target} --target-dir ${PROJECT_BINARY_DIR}/cargo
  BYPRODUCTS ${raw_libraries}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMAND_EXPAND_LISTS USES_TERMINAL VERBATIM)
add_custom_command(OUTPUT ${libraries} DEPENDS posigram_rustc ${raw_libraries}
  COMMAND ${CMAKE_COMMAND} -E copy ${raw_libraries} ${posigram_libraries} ${seal}
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(posigram_cargo ALL DEPENDS ${libraries})

configure_file(bindings/cmake/posigramTargets.cmake.in posigramTargets.cmake @ONLY)
include(${PROJECT_BINARY_DIR}/posigramTargets.cmake)
add_dependencies(posigram::posigram posigram_cargo)
if(shared_file)
  add_dependencies(posigram::shared posigram_cargo)
endif()

# What is installed finds its parts from its own place, so it can be moved.
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/posigram)
file(RELATIVE_PATH libraries_to_headers
  ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(TRANSFORM system_libraries PREPEND -l OUTPUT_VARIABLE link_flags)
list(JOIN link_flags " " link_flags)
configure_file(bindings/cmake/posigram.pc.in posigram.pc @ONLY)
configure_file(bindings/cmake/posigramConfig.cmake.in install/posigramConfig.cmake @ONLY)
write_basic_package_version_file(install/posigramConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)

install(FILES ${libraries} TYPE LIB)
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/posigram.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ${PROJECT_BINARY_DIR}/posigramTargets.cmake DESTINATION ${config_folder})
install(DIRECTORY ${PROJECT_BINARY_DIR}/install/ DESTINATION ${config_folder})
