add_library(a2av_tuning STATIC
  candidates.cpp confirmation.cpp placement_candidate.cpp placing.cpp replays.cpp rows.cpp search.cpp settings.cpp settings_file.cpp tune.cpp
  tuning_json.cpp tuning_text.cpp)
target_link_libraries(a2av_tuning PUBLIC a2av_launching a2av_text PRIVATE a2av_exchange a2av_generators a2av_placement)
