add_library(a2av_generators STATIC
  balance.cpp block_families.cpp experts_family.cpp families.cpp grid.cpp imbalance.cpp node_families.cpp
  partner_families.cpp rescale.cpp shape.cpp skew.cpp sweep.cpp variants.cpp)
target_link_libraries(a2av_generators PUBLIC a2av_trace)
