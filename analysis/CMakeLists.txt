add_library(a2av_analysis STATIC
  compare/case_matching.cpp compare/comparison.cpp compare/differences.cpp compare/whole_job.cpp
  explain/outcomes.cpp
  hosts/rates.cpp
  launches/conditions.cpp launches/platform.cpp launches/slowdowns.cpp
  profile/application.cpp profile/breakdown.cpp profile/cost.cpp profile/distributions.cpp profile/findings.cpp
  profile/pattern_metrics.cpp profile/profile.cpp profile/typical_step.cpp profile/waiting.cpp profile/waits.cpp
  score/manifest.cpp score/score.cpp score/suite_results.cpp
  series/combinations.cpp series/scaling.cpp series/trend.cpp
  statistics/cases.cpp statistics/cohort_estimates.cpp statistics/estimates.cpp statistics/largest_rank.cpp
  statistics/ranges.cpp statistics/ranking.cpp statistics/standing.cpp statistics/verdict.cpp)
target_link_libraries(a2av_analysis PUBLIC a2av_exchange a2av_generators a2av_result PRIVATE Boost::headers)

add_library(a2av_experiments STATIC
  experiments/condition.cpp experiments/design.cpp experiments/evened.cpp experiments/explain.cpp experiments/flags.cpp
  experiments/traffic_part.cpp experiments/workload.cpp)
target_link_libraries(a2av_experiments PUBLIC a2av_analysis a2av_placement)
