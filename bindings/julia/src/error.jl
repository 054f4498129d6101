# The exception for failures in the library.

"""
    ZarrError

A failure in the library. `message` names the store, the key and the cause. `status` is one of
`:invalid_argument`, `:not_found`, `:exists`, `:wrong_kind`, `:read_only`, `:denied`, `:io`, `:corrupt`,
`:unsupported`, `:out_of_range`, `:limit`, `:no_memory` and `:internal`. Later releases may add others.
"""
struct ZarrError <: Exception
    status::Symbol
    message::String
end

Base.showerror(io::IO, error::ZarrError) = print(io, "ZarrError: ", error.message)

"Returns `f()`, or `nothing` if the library does not find what `f` asks for."
function if_found(f)
    try
        return f()
    catch error
        error isa ZarrError && error.status === :not_found || rethrow()
        return nothing
    end
end
