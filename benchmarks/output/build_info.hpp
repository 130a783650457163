#pragma once

#include <map>
#include <string>

namespace lanewarp {

struct BuildInfo {
  std::string version;
  std::string commit;
  std::string compiler;
  std::string peer_compiler;  ///< the second one for `auto`, if any
  std::string cuda_compiler;
  std::string optimization;
  std::string flags;
  std::string cuda_flags;
  std::map<std::string, std::string> isa_flags;
  std::map<std::string, std::string> libraries;
  std::string python;   ///< the interpreter that the build found; never recorded
  std::string scripts;  ///< the Python package's folder in the source tree; never recorded
};

const BuildInfo& build_info();

}  // namespace lanewarp
