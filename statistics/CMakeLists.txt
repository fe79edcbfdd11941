add_library(a2av_statistics STATIC cases.cpp cohort_estimates.cpp estimates.cpp largest_rank.cpp standing.cpp verdict.cpp)
target_link_libraries(a2av_statistics PUBLIC a2av_result PRIVATE Boost::headers)
