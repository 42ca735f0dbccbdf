find_package(GTest 1.11 CONFIG QUIET)
if(NOT GTest_FOUND)
  message(STATUS "GoogleTest 1.11 or later is not installed: leaving out the tests")
  return()
endif()
find_package(Threads REQUIRED)

file(GLOB test_sources CONFIGURE_DEPENDS *.cpp)
add_executable(moeconf_tests ${test_sources} fuzz/targets.cpp fuzz/replay_test.cpp)
moeconf_target(moeconf_tests)
target_link_libraries(moeconf_tests PRIVATE moeconf_library GTest::gtest_main Threads::Threads)
target_compile_definitions(moeconf_tests PRIVATE
  MOECONF_PROGRAM="$<TARGET_FILE:moeconf>" MOECONF_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# The tests' own code gains nothing from optimisation, and takes three times as long to compile with it.
target_compile_options(moeconf_tests PRIVATE -O0)
if(NOT CMAKE_UNITY_BUILD)
  target_precompile_headers(moeconf_tests PRIVATE <filesystem> <random> <gtest/gtest.h>)
endif()
add_dependencies(moeconf_tests moeconf)
set_target_properties(moeconf_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 10)

include(GoogleTest)
gtest_discover_tests(moeconf_tests DISCOVERY_MODE PRE_TEST)

add_subdirectory(made_up_hardware)
