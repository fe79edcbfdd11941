#pragma once

#include "analysis/score/suite_results.hpp"
#include "core/base/error.hpp"
#include "core/base/outputs.hpp"
#include "tools/suite/runner.hpp"

namespace a2av::suite {

/// The folder has results that this run must not be mixed with.
class OtherResults : public Error {
 public:
  using Error::Error;
};

/// The output of one `suite run`. A run goes on with the launches that are there, if they are of the same
/// launch line and MPI settings. With `force` it starts again in a folder inside, which takes their place
/// when it is complete.
class RunFolder {
 public:
  /// Locks the folder, and changes nothing in it yet.
  RunFolder(const Kit& kit, const RunOptions& options, const Requirements& requirements);

  /// Where this run's launches go.
  [[nodiscard]] const std::string& path() const { return path_; }
  /// The launches to go on with, under the earlier requirements and the new ones together.
  [[nodiscard]] SuiteResults earlier() const;
  /// Throws unless `check`, a result of this run, has the MPI library and the settings of `launch`.
  void require_same_mpi(const Result& launch, const LinkCheck& check) const;

  void save_record();
  /// Moves in the result that lies at `name` in `draft`, a work folder inside the output.
  void add_result(const std::string& draft, const std::string& name);
  /// Call it when no launch is missing.
  void complete();

  Record record;

 private:
  void go_on_with(const Record& earlier);
  [[noreturn]] void refuse(std::string_view difference) const;

  std::string output_;
  FolderLock lock_;
  std::string path_;
  bool starts_again_ = false;
};

}  // namespace a2av::suite
