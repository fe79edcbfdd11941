add_library(a2av_experiments STATIC
  condition.cpp design.cpp evened.cpp explain.cpp flags.cpp rest_result.cpp traffic_part.cpp workload.cpp)
target_link_libraries(a2av_experiments PUBLIC a2av_analysis a2av_exchange a2av_generators a2av_placement)
