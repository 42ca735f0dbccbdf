# The libraries, at the versions that Ubuntu 22.04 ships or later. tests/CMakeLists.txt finds GoogleTest.
find_package(fmt 8.1 CONFIG REQUIRED)
find_package(nlohmann_json 3.10 CONFIG REQUIRED)
find_package(yaml-cpp 0.7 CONFIG REQUIRED)
if(MOECONF_CLI)
  find_package(CLI11 2.1 CONFIG REQUIRED)
endif()

# yaml-cpp's target has a namespace from version 0.8 on.
if(TARGET yaml-cpp::yaml-cpp)
  set(moeconf_yaml_target yaml-cpp::yaml-cpp)
else()
  set(moeconf_yaml_target yaml-cpp)
endif()

# The headers of the libraries. Only yaml-cpp is also linked, so a cross build needs only its archive for the target.
# fmt's header-only target is not linked, because it would compile fmt's implementation in every file.
add_library(moeconf_headers INTERFACE)
target_link_libraries(moeconf_headers INTERFACE nlohmann_json::nlohmann_json)
target_include_directories(moeconf_headers SYSTEM INTERFACE
  "$<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>"
  "$<TARGET_PROPERTY:${moeconf_yaml_target},INTERFACE_INCLUDE_DIRECTORIES>")

# `moeconf_yaml` is what the library links. Debian's target for yaml-cpp is the shared library only.
if(MOECONF_STATIC)
  find_library(MOECONF_YAML_LIBRARY libyaml-cpp.a HINTS "${yaml-cpp_DIR}/../.." REQUIRED)
endif()
if(MOECONF_YAML_LIBRARY)
  set(moeconf_yaml "${MOECONF_YAML_LIBRARY}")
else()
  set(moeconf_yaml ${moeconf_yaml_target})
endif()
