using Dates
using LibZarr
using Test

"The status of the ZarrError that `f` throws."
function status(f)
    try
        f()
    catch error
        error isa ZarrError && return error.status
        rethrow()
    end
    return :ok
end

in_memory(f; options...) = zarr_open(f, "memory://", "w"; options...)

const PARTS = split("stores attributes elements times indexing arrays blocks datasets streams ragged copies handles")

@testset "LibZarr" begin
    @testset "$part" for part in (isempty(ARGS) ? PARTS : ARGS)
        include("$part.jl")
    end
end
