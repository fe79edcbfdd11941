#%Module1.0
# For Environment Modules and Lmod. It finds a2av from its own place, so link to it and do not copy it.
module-whatis "Capture and replay MPI_Alltoallv"

# Normalising follows a link only where it is not the path's last part.
set root [file normalize [file join $ModulesCurrentModulefile .. .. .. .. ..]]
prepend-path PATH $root/bin
setenv A2AV_ROOT $root
