"The C API, with statuses turned into exceptions. It is not part of the package's interface."
module C

using Libdl: Libdl
using ..LibZarr: ZarrError

include("library.jl")
include("calls.jl")
include("declarations.jl")

end
