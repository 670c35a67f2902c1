find_package(Protobuf REQUIRED)

set(generated_dir ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated_dir})
file(GLOB protos CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} *.proto)
foreach(proto ${protos})
  string(REPLACE .proto .pb stem ${generated_dir}/${proto})
  add_custom_command(OUTPUT ${stem}.cc ${stem}.h DEPENDS ${PROJECT_SOURCE_DIR}/${proto}
    COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR} --cpp_out ${generated_dir} ${proto} VERBATIM)
  list(APPEND generated ${stem}.cc)
endforeach()

add_library(flotilla_protos STATIC ${generated})
target_include_directories(flotilla_protos SYSTEM PUBLIC $<BUILD_INTERFACE:${generated_dir}>)
target_link_libraries(flotilla_protos PUBLIC protobuf::libprotobuf)

flotilla_library(messages PUBLIC flotilla_protos flotilla_water flotilla_level)
