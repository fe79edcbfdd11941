add_library(a2av_suite STATIC kit.cpp member_trace.cpp run_folder.cpp runner.cpp)
target_link_libraries(a2av_suite PUBLIC a2av_analysis a2av_generators a2av_launching)
