add_library(a2av_base STATIC
  csv.cpp error.cpp files.cpp json.cpp json_stream.cpp machine.cpp options.cpp outputs.cpp parallel.cpp progress.cpp random.cpp
  table.cpp text.cpp text_table.cpp units.cpp work_folder.cpp)
target_link_libraries(a2av_base
  PUBLIC a2av_options ${A2AV_FMT} nlohmann_json::nlohmann_json
  PRIVATE Boost::program_options a2av::csv a2av::z)
