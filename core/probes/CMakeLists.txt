# It goes into the capture library too, so it uses no library but those that do.
add_library(a2av_probes STATIC buffer_probe.cpp cache_sizes.cpp caches.cpp canary.cpp mapping.cpp)
target_link_libraries(a2av_probes PUBLIC a2av_options PRIVATE a2av_in_process)
target_compile_options(a2av_probes PRIVATE -O2)
set_target_properties(a2av_probes PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
