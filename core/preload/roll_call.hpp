#pragma once

#include <string>

// Before the ranks may communicate, they must know that all of them have the preload: a rank without it would
// never answer, and its application could take a message that was meant for us.
//
// The ranks form a tree. A parent shows that it listens by a file in a shared folder. One rank of each
// host looks for those files on behalf of all. The rest is messages:
//
//   child   greeting         once it has seen the file
//   parent  acknowledgement  if it still listens
//   child   report           always; it says whether the child waits for the verdict
//   parent  verdict          if the child waits
//
// A rank waits without limit only for a message that its peer is bound to send. So a fault of the file system
// or a late rank can make the verdict "no", but cannot split it. A rank that has given up keeps its receives
// posted until MPI_Finalize, so a late message never reaches the application.

namespace a2av::preload {

struct Attendance {
  bool all_present = false;
  /// Only rank 0 knows these. The ranks below an absent one in the tree are not counted.
  int first_absent = 0;
  int absent = 0;
};

/// Call it just after MPI_Init. `launch` is a name that the ranks share with no other roll call.
Attendance call_roll(const std::string& shared_folder, const std::string& launch);

}  // namespace a2av::preload
