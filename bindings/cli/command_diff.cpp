#include "command.h"

namespace zarrctl {

Command diff_command() {
  return {"diff", "Not built yet", "", {}, {"diff --help"}, [](const Arguments&, Output&) { return 1; }};
}

}  // namespace zarrctl
