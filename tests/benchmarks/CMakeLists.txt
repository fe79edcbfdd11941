find_package(benchmark REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/benchmarks")

add_executable(call_loop call_loop.cpp)
target_link_libraries(call_loop PRIVATE a2av_options MPI::MPI_CXX ${CMAKE_DL_LIBS})

add_executable(capture_benchmark capture_benchmark.cpp)
target_link_libraries(capture_benchmark PRIVATE a2av_recording a2av_trace benchmark::benchmark)
target_compile_definitions(capture_benchmark PRIVATE BUILD_DIR="${PROJECT_BINARY_DIR}" MPIEXEC="${MPIEXEC_EXECUTABLE}")
add_dependencies(capture_benchmark a2av call_loop)

add_executable(generate_benchmark generate_benchmark.cpp)
target_link_libraries(generate_benchmark PRIVATE a2av_generators benchmark::benchmark_main)

add_executable(place_benchmark place_benchmark.cpp)
target_link_libraries(place_benchmark PRIVATE a2av_placement benchmark::benchmark_main)

add_executable(scale_inputs scale_inputs.cpp)
target_link_libraries(scale_inputs PRIVATE a2av_recording a2av_trace)

add_executable(start_up_benchmark start_up_benchmark.cpp)
target_link_libraries(start_up_benchmark PRIVATE a2av_planning)

add_library(init_clock SHARED init_clock.cpp)
target_link_libraries(init_clock PUBLIC a2av_options MPI::MPI_CXX)
add_executable(init_time init_time.cpp)
target_link_libraries(init_time PRIVATE init_clock)

add_library(run_clock MODULE run_clock.cpp)
target_link_libraries(run_clock PRIVATE a2av_options MPI::MPI_CXX ${CMAKE_DL_LIBS})
