add_library(a2av_generators STATIC
  grid.cpp
  families/block_families.cpp families/expert_loads.cpp families/experts_family.cpp families/families.cpp families/imbalance.cpp
  families/node_families.cpp families/partner_families.cpp families/shape.cpp
  transforms/balance.cpp transforms/destinations.cpp transforms/halo.cpp transforms/overlay.cpp transforms/rescale.cpp transforms/skew.cpp
  transforms/sweep.cpp transforms/variants.cpp)
target_link_libraries(a2av_generators PUBLIC a2av_trace)
