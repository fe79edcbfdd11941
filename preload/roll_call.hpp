#pragma once

#include <string>
#include <vector>

namespace a2av::preload {

/// Tells the ranks of a launch, through a shared folder and without MPI, whether all of them have the
/// preload. Only then may they communicate: a rank without it would never answer.
///
/// Every rank gets the same answer, whoever is late. Each leaves a mark. Rank 0 creates the file `open`, and
/// renames it to `all` once it has seen every mark. A rank that tires of waiting removes its mark, and then
/// `open`. Either that or the rename fails, so `all` is the verdict.
class RollCall {
 public:
  /// Waits for the others. It gives up when none has come for `patience_s`.
  RollCall(const std::string& shared_folder, const std::string& launch, int rank, int ranks,
           double patience_s = 3);
  RollCall(const RollCall&) = delete;
  RollCall& operator=(const RollCall&) = delete;
  /// Removes the files. If all are present, it must wait until they all know that, as they do after a
  /// collective.
  ~RollCall();

  [[nodiscard]] bool all_present() const { return all_present_; }
  /// The ranks that did not come. Only rank 0 knows them.
  [[nodiscard]] const std::vector<int>& absent() const { return absent_; }

 private:
  void count_marks(int ranks, double patience_s);
  void await_verdict(double patience_s) const;
  [[nodiscard]] bool has(const char* name) const;
  [[nodiscard]] std::string path_of(const std::string& name) const { return folder_ + "/" + name; }

  std::string folder_;
  int rank_;
  bool all_present_ = false;
  std::vector<int> absent_;
};

}  // namespace a2av::preload
