# The catalogue and the schedules need no MPI.
add_library(a2av_exchange STATIC bruck.cpp call.cpp catalogue.cpp direct.cpp forwarding.cpp node.cpp)
target_link_libraries(a2av_exchange PUBLIC a2av_options)
set_target_properties(a2av_exchange PROPERTIES POSITION_INDEPENDENT_CODE ON)

if(A2AV_WITH_MPI)
  a2av_add_preload(a2av_exchange SOURCES substitute/library.cpp
    MODULE substitute MODULE_LIBRARIES a2av_exchange
    MODULE_SOURCES substitute/agreement.cpp substitute/alltoallv.cpp substitute/channel.cpp substitute/hooks.cpp
      substitute/watch.cpp)
endif()

if(TARGET MPI::MPI_CXX)
  add_library(a2av_exchange_mpi STATIC methods/communicator.cpp methods/components.cpp methods/exchange.cpp methods/layout.cpp
    methods/library.cpp methods/neighbor.cpp methods/open_mpi.cpp methods/packing.cpp methods/scheduled.cpp)
  target_link_libraries(a2av_exchange_mpi PUBLIC a2av_base a2av_exchange a2av_mpi_options MPI::MPI_CXX ${CMAKE_DL_LIBS})
endif()
