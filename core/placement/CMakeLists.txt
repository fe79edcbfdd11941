add_library(a2av_placement STATIC
  loads.cpp placement.cpp
  fabric/fabric.cpp fabric/gm.cpp fabric/ibnetdiscover.cpp link_table.cpp fabric/names.cpp fabric/network.cpp
  fabric/shapes.cpp fabric/slurm.cpp fabric/slurm_yaml.cpp fabric/switch_tree.cpp
  launchers/host_list.cpp launcher_files.cpp launchers/nodes.cpp
  policies/balanced.cpp policies/optimised.cpp policies/policies.cpp policies/proposal.cpp policies/refine.cpp)
target_link_libraries(a2av_placement PUBLIC a2av_trace PRIVATE a2av::yaml-cpp)
if(TARGET a2av::scotch)
  target_sources(a2av_placement PRIVATE policies/partition.cpp)
  target_link_libraries(a2av_placement PRIVATE a2av::scotch Threads::Threads)
else()
  target_sources(a2av_placement PRIVATE policies/partition_unavailable.cpp)
endif()
