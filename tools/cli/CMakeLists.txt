# The fuzzer reaches the page through it too.
add_library(a2av_assembly STATIC assembly.cpp)
target_link_libraries(a2av_assembly PUBLIC a2av_model a2av_report a2av_tuning)

add_executable(a2av
  calibrate.cpp calibration_text.cpp capture.cpp commands.cpp compare.cpp derive.cpp doctor.cpp doctor_trial.cpp export.cpp generate.cpp heatmap.cpp import.cpp info.cpp main.cpp
  modelling.cpp place.cpp proposal_text.cpp recipe.cpp replay.cpp report.cpp rescaling.cpp run.cpp simgrid_file.cpp simulate.cpp suite.cpp sweep.cpp trend.cpp tune.cpp)
target_link_libraries(a2av PRIVATE a2av_generators a2av_launching a2av_assembly a2av_planning a2av_suite)
target_compile_definitions(a2av PRIVATE A2AV_HAS_SCOTCH=$<TARGET_EXISTS:a2av::scotch> A2AV_HAS_DW=$<TARGET_EXISTS:a2av::dw>)
set_source_files_properties(doctor.cpp main.cpp PROPERTIES COMPILE_DEFINITIONS A2AV_VERSION="${PROJECT_VERSION}")
if(A2AV_WITH_MPI)
  add_dependencies(a2av a2av_capture_preload a2av_exchange_preload)
endif()
install(TARGETS a2av RUNTIME DESTINATION bin)
