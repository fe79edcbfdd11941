add_library(a2av_placement STATIC
  balanced.cpp host_list.cpp launcher_files.cpp link_table.cpp loads.cpp network.cpp nodes.cpp optimised.cpp
  placement.cpp policies.cpp proposal.cpp refine.cpp
  fabric/fabric.cpp fabric/gm.cpp fabric/ibnetdiscover.cpp fabric/names.cpp fabric/shapes.cpp fabric/slurm.cpp)
target_link_libraries(a2av_placement PUBLIC a2av_trace)
if(TARGET a2av::scotch)
  target_sources(a2av_placement PRIVATE partition.cpp)
  target_link_libraries(a2av_placement PRIVATE a2av::scotch Threads::Threads)
else()
  target_sources(a2av_placement PRIVATE partition_unavailable.cpp)
endif()
