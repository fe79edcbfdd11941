# What is installed beside the programs, and the archive.

install(DIRECTORY patterns model/machines scripts/slurm DESTINATION share/a2av)
install(FILES scripts/site/reframe_check.py DESTINATION share/a2av)
install(DIRECTORY scripts/site/spack DESTINATION share/a2av PATTERN __pycache__ EXCLUDE)
install(FILES scripts/site/modulefile.tcl DESTINATION share/a2av/modulefiles/a2av RENAME ${PROJECT_VERSION})
install(FILES scripts/completion.bash DESTINATION share/bash-completion/completions RENAME a2av)
install(DIRECTORY docs results DESTINATION share/a2av)
install(FILES README.md CHANGELOG.md DESTINATION share/a2av)

if(A2AV_PORTABLE AND A2AV_WITH_MPI)
  foreach(program a2av a2av-replay)
    # Hidden, so that an MPI's plug-ins keep their own C++ runtime and compressors.
    target_link_options(${program} PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL LINKER:--as-needed)
    set_target_properties(${program} PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
  endforeach()

  # MPICH's ABI is libmpi.so.12 everywhere but on Debian and Ubuntu. There, a stand-in leads to libmpich.so.12.
  # It is looked for after LD_LIBRARY_PATH, where a module puts its own.
  if(NOT A2AV_IS_OPEN_MPI AND MPI_mpich_LIBRARY)
    find_program(A2AV_PATCHELF patchelf)
    a2av_require("${A2AV_PATCHELF}" patchelf patchelf)
    file(CONFIGURE OUTPUT nothing.c CONTENT "")
    add_library(a2av_mpi_alias SHARED "${PROJECT_BINARY_DIR}/nothing.c")
    target_link_libraries(a2av_mpi_alias PRIVATE "${MPI_mpich_LIBRARY}")
    target_link_options(a2av_mpi_alias PRIVATE LINKER:--no-as-needed)
    set_target_properties(a2av_mpi_alias PROPERTIES OUTPUT_NAME mpi SUFFIX .so.12 BUILD_WITH_INSTALL_RPATH ON)
    install(TARGETS a2av_mpi_alias LIBRARY DESTINATION lib/a2av-debian)
    install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND \"${A2AV_PATCHELF}\"
      --replace-needed libmpich.so.12 libmpi.so.12 \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/bin/a2av-replay\")")
    set_target_properties(a2av-replay PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/a2av-debian")
    target_link_options(a2av-replay PRIVATE LINKER:--enable-new-dtags)
  endif()

  # The licences of what is linked in.
  foreach(package libboost-program-options-dev libbz2-dev libcsv-dev libdw-dev libfmt-dev liblzma-dev libscotch-dev
      libxxhash-dev libyaml-cpp-dev libzstd-dev nlohmann-json3-dev zlib1g-dev)
    file(REAL_PATH /usr/share/doc/${package}/copyright notice)
    install(FILES "${notice}" DESTINATION share/a2av/licences RENAME ${package}.txt OPTIONAL)
  endforeach()
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME a2av-${PROJECT_VERSION}-${A2AV_MPI_ABI}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
include(CPack)
