#include "command.h"

namespace zarrctl {

Command tune_command() {
  return {"tune", "Not built yet", "", {}, {"tune --help"}, [](const Arguments&, Output&) { return 1; }};
}

}  // namespace zarrctl
