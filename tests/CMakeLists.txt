find_package(GTest 1.11 CONFIG QUIET)
if(NOT GTest_FOUND)
  message(STATUS "GoogleTest 1.11 or later is not installed: leaving out the tests")
  return()
endif()
find_package(Threads REQUIRED)
include(GoogleTest)

if(MOECONF_SANITIZE STREQUAL "thread")
  # No other test starts a thread.
  set(test_sources threads_test.cpp program.cpp)
else()
  file(GLOB test_sources CONFIGURE_DEPENDS *.cpp)
  list(APPEND test_sources fuzz/targets.cpp fuzz/replay_test.cpp)
  # A made-up host lies in a folder, and is read as the program reads a real one.
  list(APPEND test_sources ../src/cli/local_machine.cpp)
  add_subdirectory(made_up_hardware)
endif()

add_executable(moeconf_tests ${test_sources})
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

if(NOT MOECONF_SANITIZE MATCHES "address")
  gtest_discover_tests(moeconf_tests DISCOVERY_MODE PRE_TEST)
  return()
endif()

# These are slow under ASan, and mostly start processes or repeat a search.
set(slow_tests
  ContainerImport.All* ContainerRun.* Forms.AMistake* Rollout.NoSeries* RolloutScript.*
  Compatibility.* Diff.NoEdit* LaunchValues.AnOption* LaunchValues.Hostile* LaunchValues.Layers* LaunchValues.TheForm*
  LosslessImport.Many* MindieMixed.StartScript* Property.ARandom* RandomImport.HandWritten* RenderThenCheck.*
  Rollout.EachChange* StartScript.* TriageSpec.CheckAccepts* VllmLaunch.*
  ShellAgainstBash.* ShellReader.RefusesA* ShellReader.StopsAScriptThatGrows*
  Fit.* Help.EachValue* Init.ACompleted* MindieImportData.* OutFolderProperty.* Property.EveryCandidate*
  RandomImport.Daemons* RandomImport.Many* RandomImport.Rendered* RandomImport.Servers* Report.TheExitStatus*
  Rules.Each*Example* VllmImport.AnEdit* VllmImport.Rendered* VllmPresets.GiveNo* VllmRecipes.Every*)
list(JOIN slow_tests ":" slow_filter)

# With a process for each test, a third of the time would go into starting ASan and loading the tables.
set(shards 16)
foreach(number RANGE 1 ${shards})
  math(EXPR index "${number} - 1")
  add_test(NAME Shard.${number} COMMAND moeconf_tests --gtest_brief=1 "--gtest_filter=-${slow_filter}")
  set_tests_properties(Shard.${number} PROPERTIES ENVIRONMENT "GTEST_TOTAL_SHARDS=${shards};GTEST_SHARD_INDEX=${index}")
endforeach()
