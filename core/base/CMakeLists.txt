add_library(a2av_base STATIC
  csv.cpp error.cpp files.cpp json.cpp json_stream.cpp machine.cpp options.cpp outputs.cpp parallel.cpp progress.cpp random.cpp
  table.cpp text.cpp text_table.cpp units.cpp work_folder.cpp)
target_link_libraries(a2av_base
  PUBLIC a2av_options ${A2AV_FMT} nlohmann_json::nlohmann_json
  PRIVATE Boost::program_options a2av::csv a2av::z)

# Capture links it too.
add_library(a2av_secrets STATIC secrets.cpp)
target_link_libraries(a2av_secrets PUBLIC a2av_options)
set_target_properties(a2av_secrets PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
target_link_libraries(a2av_base PUBLIC a2av_secrets)
