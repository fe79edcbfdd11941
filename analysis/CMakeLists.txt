add_library(a2av_analysis STATIC
  compare/case_matching.cpp compare/comparison.cpp compare/differences.cpp
  explain/outcomes.cpp
  hosts/rates.cpp
  series/scaling.cpp series/standing.cpp series/trend.cpp
  profile/cost.cpp profile/distributions.cpp profile/pattern_metrics.cpp profile/profile.cpp
  statistics/cases.cpp statistics/cohort_estimates.cpp statistics/estimates.cpp)
target_link_libraries(a2av_analysis PUBLIC a2av_result PRIVATE Boost::headers)
