add_library(a2av_tuning STATIC
  candidates.cpp confirmation.cpp placement_candidate.cpp placing.cpp replays.cpp rows.cpp search.cpp settings.cpp settings_file.cpp tune.cpp)
target_link_libraries(a2av_tuning PUBLIC a2av_analysis a2av_launching PRIVATE a2av_exchange a2av_generators a2av_placement)
