# A test program whose built-in configs have more kinds of hardware than moeconf's own. Its table of configs is linked
# before the static library, so the linker never takes the library's own table. No source is compiled twice.
set(additions_root "${CMAKE_CURRENT_SOURCE_DIR}/configs")
file(GLOB_RECURSE additions CONFIGURE_DEPENDS RELATIVE "${additions_root}" configs/*.json)
list(TRANSFORM additions PREPEND "${additions_root}/" OUTPUT_VARIABLE addition_paths)

# `configs` and `config_paths` are the top-level lists of the built-in files.
set(all_configs ${configs} ${additions})
list(REMOVE_DUPLICATES all_configs)
set(merged_root "${CMAKE_CURRENT_BINARY_DIR}/configs")
set(merge_script "${CMAKE_CURRENT_SOURCE_DIR}/MergeConfigs.cmake")
set(embed_script "${PROJECT_SOURCE_DIR}/cmake/EmbedConfigs.cmake")

add_custom_command(
  OUTPUT embedded_files.cpp
  COMMAND "${CMAKE_COMMAND}" "-DBASE=${PROJECT_SOURCE_DIR}/configs" "-DADDITIONS=${additions_root}"
          "-DFILES=${all_configs}" "-DOUTPUT=${merged_root}" -P "${merge_script}"
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${merged_root}" "-DFILES=${all_configs}" -DOUTPUT=embedded_files.cpp
          -P "${embed_script}"
  DEPENDS ${config_paths} ${addition_paths} "${merge_script}" "${embed_script}"
  VERBATIM)

add_executable(moeconf_made_up_hardware_tests made_up_hardware_test.cpp embedded_files.cpp)
moeconf_target(moeconf_made_up_hardware_tests)
target_include_directories(moeconf_made_up_hardware_tests PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(moeconf_made_up_hardware_tests PRIVATE moeconf_library GTest::gtest_main)
target_compile_options(moeconf_made_up_hardware_tests PRIVATE -O0)
set_target_properties(moeconf_made_up_hardware_tests PROPERTIES UNITY_BUILD OFF)

gtest_discover_tests(moeconf_made_up_hardware_tests DISCOVERY_MODE PRE_TEST)
