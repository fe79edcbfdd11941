add_library(a2av_analysis STATIC
  compare/case_matching.cpp compare/comparison.cpp compare/differences.cpp compare/ranking.cpp
  compare/whole_job.cpp
  explain/outcomes.cpp
  hosts/rates.cpp
  series/scaling.cpp series/trend.cpp
  profile/application.cpp profile/breakdown.cpp profile/cost.cpp profile/distributions.cpp profile/findings.cpp
  profile/pattern_metrics.cpp profile/profile.cpp)
target_link_libraries(a2av_analysis PUBLIC a2av_statistics)
