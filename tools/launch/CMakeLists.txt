add_library(a2av_launching STATIC
  child.cpp command_line.cpp forwarding.cpp guardian.cpp installation.cpp linked_mpi.cpp numbered_folder.cpp process_tree.cpp
  queue.cpp)
target_link_libraries(a2av_launching PUBLIC a2av_base a2av_result PRIVATE ${CMAKE_DL_LIBS})

if(A2AV_WITH_MPI)
  # Open MPI 4 reads from these which variables to pass on to remote ranks; see forwarding.cpp.
  foreach(file forward.conf forward-library-path.conf)
    configure_file(${file} "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/a2av/${file}" COPYONLY)
    install(FILES ${file} DESTINATION lib/a2av)
  endforeach()
endif()
