#include "command.h"

namespace zarrctl {

Command plot_command() {
  return {"plot", "Not built yet", "", {}, {"plot --help"}, [](const Arguments&, Output&) { return 1; }};
}

}  // namespace zarrctl
