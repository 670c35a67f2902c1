find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(tl-expected REQUIRED)

# Compiles each folder's sources as one unit, which parses the libraries' headers once. A name in
# an unnamed namespace must therefore be unique in its folder.
function(flotilla_unite_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${FLOTILLA_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "${target}/${folder}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# flotilla_library(NAME [SOURCES globs...] [EXCLUDE regex] [PUBLIC libs...] [PRIVATE libs...])
#
# Makes flotilla_NAME from the .cpp files below the current folder. Its include path holds only a
# link to its own top folder, so an include against the layering fails to compile.
function(flotilla_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCLUDE" "SOURCES;PUBLIC;PRIVATE")
  if(NOT arg_SOURCES)
    set(arg_SOURCES *.cpp)
  endif()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${arg_SOURCES})
  if(arg_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX ${arg_EXCLUDE})
  endif()

  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  string(REGEX MATCH "^[^/]+" folder ${folder})
  set(include_dir ${PROJECT_BINARY_DIR}/include/${folder})
  file(MAKE_DIRECTORY ${include_dir})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${include_dir}/${folder} SYMBOLIC)

  if(NOT sources)
    add_library(flotilla_${name} INTERFACE)
    target_include_directories(flotilla_${name} INTERFACE $<BUILD_INTERFACE:${include_dir}>)
    target_link_libraries(flotilla_${name} INTERFACE ${arg_PUBLIC})
    return()
  endif()
  add_library(flotilla_${name} STATIC ${sources})
  flotilla_unite_folders(flotilla_${name})
  target_include_directories(flotilla_${name} PUBLIC $<BUILD_INTERFACE:${include_dir}>)
  target_link_libraries(flotilla_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# Makes flotilla_NAME from the .proto files below the current folder. Each layer needs a
# `generated_dir` of its own, or it could include another's messages.
function(flotilla_protos name generated_dir)
  find_package(Protobuf REQUIRED)
  file(MAKE_DIRECTORY ${generated_dir})
  file(GLOB_RECURSE protos CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} *.proto)
  foreach(proto ${protos})
    string(REPLACE .proto .pb stem ${generated_dir}/${proto})
    add_custom_command(OUTPUT ${stem}.cc ${stem}.h DEPENDS ${PROJECT_SOURCE_DIR}/${proto}
      COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR} --cpp_out ${generated_dir} ${proto} VERBATIM)
    list(APPEND generated ${stem}.cc)
  endforeach()
  add_library(flotilla_${name} STATIC ${generated})
  target_include_directories(flotilla_${name} SYSTEM PUBLIC $<BUILD_INTERFACE:${generated_dir}>)
  target_link_libraries(flotilla_${name} PUBLIC protobuf::libprotobuf)
endfunction()

# Links every object of the given libraries: nothing refers to an entry that registers itself.
function(flotilla_link_whole target)
  set_property(TARGET ${target} APPEND PROPERTY FLOTILLA_WHOLE_LIBRARIES ${ARGN})
  foreach(library ${ARGN})
    get_target_property(type ${library} TYPE)
    if(type STREQUAL STATIC_LIBRARY)
      target_link_options(${target} PRIVATE
        "LINKER:--whole-archive,$<TARGET_FILE:${library}>,--no-whole-archive")
    endif()
    target_link_libraries(${target} PRIVATE ${library})
  endforeach()
endfunction()

# Adds each subfolder that has a CMakeLists.txt of its own.
function(flotilla_add_subfolders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list ${lists})
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()
