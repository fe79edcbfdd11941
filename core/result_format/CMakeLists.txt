add_library(a2av_result STATIC context.cpp folders.cpp obstacles.cpp output_folder.cpp reader.cpp result.cpp run_json.cpp writer.cpp)
target_link_libraries(a2av_result PUBLIC a2av_trace)
