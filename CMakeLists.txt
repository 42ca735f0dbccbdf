cmake_minimum_required(VERSION 3.22)
project(moeconf VERSION 1.1.0 LANGUAGES CXX
        DESCRIPTION "Service configs for Mixture-of-Experts models on Ascend NPUs")

option(MOECONF_CLI "Build the program" ${PROJECT_IS_TOP_LEVEL})
option(MOECONF_TESTS "Build the tests, if GoogleTest is installed" ${PROJECT_IS_TOP_LEVEL})
option(MOECONF_STATIC "Link the program statically" OFF)
option(MOECONF_WERROR "Treat warnings as errors" OFF)
option(MOECONF_FUZZ "Build the libFuzzer targets (needs Clang)" OFF)
set(MOECONF_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  option(CMAKE_UNITY_BUILD "Compile each folder as one file" ON)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Unity.cmake)

function(moeconf_target target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(${target} PRIVATE "$<BUILD_INTERFACE:moeconf_headers>")
  # Tables leave trailing members at their defaults. Without fused multiply-add, every CPU prints the same figures.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wconversion -Wno-missing-field-initializers
    -ffp-contract=off -ffunction-sections -fdata-sections $<$<BOOL:${MOECONF_WERROR}>:-Werror>)
  # Position-independent code would otherwise never inline a function that has external linkage.
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # When it optimises, GCC 12 raises these falsely inside std::optional and std::string.
    target_compile_options(${target} PRIVATE "$<$<NOT:$<CONFIG:Debug>>:-Wno-maybe-uninitialized;-Wno-restrict>")
  endif()
  if(NOT CMAKE_UNITY_BUILD)
    # These take half of a small file's time. None of our own is among them, so that a missing #include still shows.
    target_precompile_headers(${target} PRIVATE <algorithm> <array> <cmath> <deque> <functional> <map> <memory>
      <optional> <set> <span> <string> <variant> <vector>)
  endif()
  if(MOECONF_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=${MOECONF_SANITIZE} -fno-sanitize-recover=all)
    target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
    target_link_options(${target} PUBLIC -fsanitize=${MOECONF_SANITIZE})
  endif()
endfunction()

file(GLOB_RECURSE configs CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/configs" configs/*.json configs/*.yaml
     configs/*.sh configs/*.txt)
list(FILTER configs EXCLUDE REGEX "^examples/")
list(TRANSFORM configs PREPEND "${PROJECT_SOURCE_DIR}/configs/" OUTPUT_VARIABLE config_paths)
add_custom_command(
  OUTPUT embedded_files.cpp
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}/configs" "-DFILES=${configs}" -DOUTPUT=embedded_files.cpp
          -P "${PROJECT_SOURCE_DIR}/cmake/EmbedConfigs.cmake"
  DEPENDS ${config_paths} cmake/EmbedConfigs.cmake
  VERBATIM)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
file(GLOB_RECURSE program_sources CONFIGURE_DEPENDS src/cli/*.cpp)
list(REMOVE_ITEM library_sources ${program_sources})

add_library(moeconf_library STATIC ${library_sources} embedded_files.cpp)
add_library(moeconf::moeconf ALIAS moeconf_library)
moeconf_target(moeconf_library)
moeconf_group_by_folder(moeconf_library)
set_target_properties(moeconf_library PROPERTIES OUTPUT_NAME moeconf EXPORT_NAME moeconf)
target_include_directories(moeconf_library PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_link_libraries(moeconf_library PRIVATE
  "$<BUILD_INTERFACE:${moeconf_yaml}>" "$<INSTALL_INTERFACE:moeconf::yaml>")

if(MOECONF_CLI)
  add_executable(moeconf ${program_sources})
  moeconf_target(moeconf)
  moeconf_group_by_folder(moeconf)
  target_compile_definitions(moeconf PRIVATE MOECONF_VERSION="${PROJECT_VERSION}")
  target_link_libraries(moeconf PRIVATE moeconf_library CLI11::CLI11)
  if(MOECONF_STATIC)
    # Segments aligned to 64 KiB load on Arm kernels of every page size.
    target_link_options(moeconf PRIVATE -static-pie -Wl,--gc-sections -Wl,-z,max-page-size=65536)
  endif()
endif()

if(MOECONF_TESTS AND MOECONF_CLI)
  enable_testing()
  add_subdirectory(tests)
endif()
if(MOECONF_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
endif()
