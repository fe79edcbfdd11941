#pragma once

#include <string>

#include "tools/launch/child.hpp"

namespace a2av::launch {

/// Adds the library to the preloads, sets `settings`, and arranges for all that to reach the ranks on other
/// hosts. Only the launcher's own options change. `library_folder` holds liba2av_capture.so.
Launch with_capture(Launch launch, const std::string& library_folder, const Environment& settings);

/// Sets `variables`, and arranges for them to reach the ranks on other hosts. Under Open MPI 4 that takes a
/// file, which is written in `shared_folder`.
Launch with_variables(Launch launch, const Environment& variables, const std::string& shared_folder);

/// Open MPI 4 reads the variables that it is to pass on from the files that this one lists.
inline constexpr const char* tune_files_variable = "OMPI_MCA_mca_base_envar_file_prefix";
/// Open MPI 5 has them in this one, as a list that should begin with "OMPI_*".
inline constexpr const char* pmix_list_variable = "PMIX_MCA_pmdl_ompi_include_envars";
/// Such a file. It is empty if all of `names` travel by themselves.
std::string tune_file_text(const std::vector<std::string>& names);

/// Every A2AV_* variable at its default. All are set, because Open MPI warns of one that it is to forward and
/// cannot find.
Environment default_capture_settings(const std::string& log_folder);

}  // namespace a2av::launch
