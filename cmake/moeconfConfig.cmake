# Loaded by find_package(moeconf). The static library needs yaml-cpp, whose own target's name differs by version.
# On Debian that target is also the shared library only, which a static program cannot use.
if(NOT TARGET moeconf::yaml)
  find_library(MOECONF_YAML_LIBRARY yaml-cpp)
  if(NOT MOECONF_YAML_LIBRARY)
    set(moeconf_FOUND FALSE)
    set(moeconf_NOT_FOUND_MESSAGE "moeconf needs yaml-cpp (libyaml-cpp-dev on Debian and Ubuntu)")
    return()
  endif()
  add_library(moeconf::yaml UNKNOWN IMPORTED)
  set_target_properties(moeconf::yaml PROPERTIES IMPORTED_LOCATION "${MOECONF_YAML_LIBRARY}")
endif()
include("${CMAKE_CURRENT_LIST_DIR}/moeconfTargets.cmake")
